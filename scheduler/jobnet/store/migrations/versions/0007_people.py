"""Who has had a hand in a run, tags, and single sign-on.

A migration imports nothing from jobnet, whose code moves on while this must not.
"""

import json
from collections import defaultdict

import sqlalchemy as sa
from alembic import op

revision = "0007"
down_revision = "0006"

Name = sa.Text().with_variant(sa.Text(collation="C"), "postgresql")


def upgrade() -> None:
    for table in ("jobnet_runs", "jobnet_triggers", "jobnet_unpaired_events", "jobnet_commands"):
        op.add_column(table, sa.Column("involved", sa.Text()))
    op.add_column("jobnet_runs", sa.Column("steered", sa.Integer()))
    op.add_column("jobnet_commands", sa.Column("member_of", sa.Text()))
    op.add_column("jobnet_jobnets", sa.Column("tags", Name))
    op.add_column("jobnet_tokens", sa.Column("expires_at", sa.BigInteger()))
    for column in ("member_of", "tags", "subject"):
        op.add_column("jobnet_tokens", sa.Column(column, sa.Text()))
    op.add_column("jobnet_tokens", sa.Column("sign_on", Name))
    op.create_table(
        "jobnet_grants",
        sa.Column("tenant", Name, primary_key=True),
        sa.Column("name", Name, primary_key=True),
        sa.Column("role", Name, nullable=False),
        sa.Column("tags", sa.Text()),
    )
    _note_who_set_schedules()


def _note_who_set_schedules() -> None:
    """As far as the audit tells, since they must not approve what their schedules start."""
    connection = op.get_bind()
    names: dict[tuple[str, str, str], dict[str, None]] = defaultdict(dict)
    told = sa.text(
        "SELECT tenant, subject, action, who, options FROM jobnet_commands "
        "WHERE action IN ('schedule set', 'schedule delete') ORDER BY id"
    )
    for tenant, jobnet, action, who, options in connection.execute(told):
        schedule = tenant, jobnet, json.loads(options).get("trigger")
        if action == "schedule set":
            names[schedule][who] = None
        else:
            names.pop(schedule, None)
    rows = [
        {"tenant": tenant, "jobnet": jobnet, "key": key, "involved": json.dumps([[each, None] for each in people])}
        for (tenant, jobnet, key), people in names.items()
    ]
    if rows:
        statement = (
            "UPDATE jobnet_triggers SET involved = :involved "
            "WHERE tenant = :tenant AND jobnet = :jobnet AND key = :key AND schedule IS NOT NULL"
        )
        connection.execute(sa.text(statement), rows)
