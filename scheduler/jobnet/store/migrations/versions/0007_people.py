"""Who has had a hand in a run, tags, and single sign-on.

A migration imports nothing from jobnet, whose code moves on while this must not.
"""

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
