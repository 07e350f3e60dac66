"""Alembic's entry point. `jobnet.store.schema` supplies the connection, and commits."""

from alembic import context

from jobnet.store.schema import VERSION_TABLE

context.configure(connection=context.config.attributes["connection"], version_table=VERSION_TABLE)
context.run_migrations()
