"""Renames, firings that a calendar has moved, and what tells that a database has gone back.

A migration imports nothing from jobnet, whose code moves on while this must not.
"""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"

Name = sa.Text().with_variant(sa.Text(collation="C"), "postgresql")


def upgrade() -> None:
    for name in ("stamp", "recovered_to"):
        op.add_column("jobnet_cluster", sa.Column(name, sa.BigInteger(), nullable=False, server_default="0"))
    for name in ("fingerprint", "standstill", "recovery"):
        op.add_column("jobnet_cluster", sa.Column(name, sa.Text()))
    op.add_column("jobnet_cluster", sa.Column("renamed_at", sa.BigInteger()))
    op.execute("UPDATE jobnet_cluster SET stamp = coalesce(seen_at, 0)")
    op.create_table(
        "jobnet_takeovers",
        sa.Column("until", sa.BigInteger(), primary_key=True, autoincrement=False),
        sa.Column("since", sa.BigInteger(), nullable=False),
    )

    for index, name in (("was", "was"), ("filed", "filed_as")):
        op.add_column("jobnet_jobnets", sa.Column(name, Name))
        given = sa.text(f"{name} IS NOT NULL")
        op.create_index(
            f"jobnet_jobnets_{index}",
            "jobnet_jobnets",
            ["tenant", name],
            unique=name == "filed_as",
            sqlite_where=given,
            postgresql_where=given,
        )
    op.create_table(
        "jobnet_trigger_names",
        sa.Column("version", sa.BigInteger(), primary_key=True, autoincrement=False),
        sa.Column("stored", Name, primary_key=True),
        sa.Column("name", Name, nullable=False),
    )
    op.add_column("jobnet_triggers", sa.Column("jitter_from", sa.Text()))
    op.add_column("jobnet_versions", sa.Column("fired", sa.Text()))

    if op.get_bind().dialect.name == "postgresql":
        # A query finds a jobnet's stored name for itself, so the planner does not see it. Where one jobnet has nearly
        # all runs, it would take every other for as large, and look for its runs among all of the tenant's.
        op.execute("ALTER TABLE jobnet_runs ALTER COLUMN jobnet SET (n_distinct = 100)")
        if op.get_bind().execute(sa.text("SELECT 1 FROM jobnet_runs LIMIT 1")).first():
            op.execute("ANALYZE jobnet_runs (jobnet)")
