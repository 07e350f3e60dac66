"""Child runs, a run's own priority, rates for each value, and signals that find their run.

A migration imports nothing from jobnet, whose code moves on while this must not.
"""

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"

Name = sa.Text().with_variant(sa.Text(collation="C"), "postgresql")


def upgrade() -> None:
    op.add_column("jobnet_runs", sa.Column("parent", Name))
    op.add_column("jobnet_runs", sa.Column("priority", sa.Integer()))
    op.add_column("jobnet_runs", sa.Column("signalled", sa.Boolean()))
    op.add_column("jobnet_runs", sa.Column("settled", Name))
    has_parent = sa.text("parent IS NOT NULL")
    op.create_index(
        "jobnet_runs_by_parent",
        "jobnet_runs",
        ["parent", "scheduled_at", "id"],
        sqlite_where=has_parent,
        postgresql_where=has_parent,
    )
    op.add_column("jobnet_rate_uses", sa.Column("value", sa.Text()))
    op.create_table(
        "jobnet_signal_keys",
        sa.Column("digest", Name, primary_key=True),
        sa.Column("at", sa.BigInteger(), primary_key=True, autoincrement=False),
        sa.Column("signal", sa.BigInteger(), primary_key=True, autoincrement=False),
    )
    op.create_table(
        "jobnet_signal_uses",
        sa.Column("tenant", Name, primary_key=True),
        sa.Column("jobnet", Name, primary_key=True),
        sa.Column("signal", sa.BigInteger(), primary_key=True, autoincrement=False),
    )
    for table in ("jobnet_signal_keys", "jobnet_signal_uses"):
        op.create_index(f"{table}_signal", table, ["signal"])
