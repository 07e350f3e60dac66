"""From the first release to the second. Each topic is one function, which `upgrade` calls.

A migration imports nothing from jobnet, whose code moves on while this must not.
"""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"

Name = sa.Text().with_variant(sa.Text(collation="C"), "postgresql")
Serial = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def upgrade() -> None:
    _rename_stats()


def _rename_stats() -> None:
    """The first release reads the old name as it takes over, so none of its schedulers can lead again."""
    op.alter_column("jobnet_cluster", "figures", new_column_name="stats")
