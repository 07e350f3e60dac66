"""Child runs, a run's own priority, rates for each value, signals that find their run, and finding runs.

A migration imports nothing from jobnet, whose code moves on while this must not.
"""

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"

Name = sa.Text().with_variant(sa.Text(collation="C"), "postgresql")
Serial = sa.BigInteger().with_variant(sa.Integer(), "sqlite")

_PIECES = """string_to_array(replace(replace(
    (coalesce(params, '') || coalesce(substr(schedule, nullif(strpos(schedule, '"params":'), 0)), '')) COLLATE "C",
    '{"', ',"'), '}', ',"'), ',"')"""
PARAM_TERMS = (
    f"(CASE WHEN cardinality({_PIECES}) > 100 THEN ARRAY['*'] "
    f"ELSE array_remove({_PIECES}, '')::varchar(100)[]::text[] END)"
)
HAS_PARAM_TERMS = "(params IS NOT NULL OR schedule IS NOT NULL) AND (ended_at IS NOT NULL OR not_before IS NOT NULL)"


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

    op.create_table(
        "jobnet_schedule_requests",
        sa.Column("id", Serial, primary_key=True, autoincrement=True),
        sa.Column("tenant", Name, nullable=False),
        sa.Column("filed_as", Name, nullable=False),
        sa.Column("name", Name, nullable=False),
        sa.Column("keys", sa.Text()),
        sa.Column("who", sa.Text(), nullable=False),
        sa.Column("comment", sa.Text()),
    )
    for index, columns in (("tenant", ["tenant", "id"]), ("name", ["tenant", "filed_as", "name", "id"])):
        op.create_index(f"jobnet_schedule_requests_by_{index}", "jobnet_schedule_requests", columns)

    failing = op.get_bind().execute(sa.text("SELECT tenant, jobnet, '' AS lock, scheduled_at FROM jobnet_failing"))
    rows = [dict(row) for row in failing.mappings()]
    op.drop_table("jobnet_failing")
    keys = (sa.Column(name, Name, primary_key=True) for name in ("tenant", "jobnet", "lock"))
    op.bulk_insert(
        op.create_table("jobnet_failing", *keys, sa.Column("scheduled_at", sa.BigInteger(), nullable=False)), rows
    )

    is_debounced = sa.text("debounce IS NOT NULL")
    op.create_index(
        "jobnet_runs_by_debounce",
        "jobnet_runs",
        ["tenant", "jobnet", "debounce", "id"],
        sqlite_where=is_debounced,
        postgresql_where=is_debounced,
    )
    if op.get_bind().dialect.name == "postgresql":
        op.create_index(
            "jobnet_runs_by_param",
            "jobnet_runs",
            [sa.text(PARAM_TERMS)],
            postgresql_using="gin",
            postgresql_where=sa.text(HAS_PARAM_TERMS),
            postgresql_with={"gin_pending_list_limit": 256},
        )
