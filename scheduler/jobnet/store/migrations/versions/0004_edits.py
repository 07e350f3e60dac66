"""Clients say what they have edited, a node says why it takes no work, and an override's trigger has a column.

A migration imports nothing from jobnet, whose code moves on while this must not.
"""

import json
from contextlib import suppress

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"

Name = sa.Text().with_variant(sa.Text(collation="C"), "postgresql")


def upgrade() -> None:
    op.create_table(
        "jobnet_edits",
        sa.Column("id", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), primary_key=True, autoincrement=True),
        *(sa.Column(name, Name, nullable=False) for name in ("what", "tenant", "subject")),
    )
    op.add_column("jobnet_nodes", sa.Column("problem", sa.Text()))
    op.add_column("jobnet_overrides", sa.Column("trigger", Name))
    connection, moved = op.get_bind(), []
    for key, text in connection.execute(sa.text("SELECT id, record FROM jobnet_overrides")).all():
        with suppress(ValueError, TypeError, KeyError, AttributeError):  # A broken record stays as it is.
            record = json.loads(text)
            moved.append({"id": key, "trigger": record.pop("trigger"), "record": json.dumps(record)})
    if moved:
        update = 'UPDATE jobnet_overrides SET "trigger" = :trigger, record = :record WHERE id = :id'
        connection.execute(sa.text(update), moved)
