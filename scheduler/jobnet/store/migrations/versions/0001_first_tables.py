"""The first tables."""

import secrets

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None

Name = sa.Text().with_variant(sa.Text(collation="C"), "postgresql")
Serial = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def upgrade() -> None:
    op.create_table(
        "jobnet_alerts",
        sa.Column("id", Serial, autoincrement=True, nullable=False),
        sa.Column("tenant", Name, nullable=False),
        sa.Column("channel", Name, nullable=False),
        sa.Column("jobnet", Name, nullable=False),
        sa.Column("run_id", Name, nullable=False),
        sa.Column("what", Name, nullable=False),
        sa.Column("detail", sa.Text()),
        sa.Column("at", sa.BigInteger(), nullable=False),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_index("jobnet_alerts_channel", "jobnet_alerts", ["tenant", "channel", "id"])
    op.create_table(
        "jobnet_blockers",
        sa.Column("tenant", Name, autoincrement=False, nullable=False),
        sa.Column("jobnet", Name, autoincrement=False, nullable=False),
        sa.Column("reason", Name, nullable=False),
        sa.Column("detail", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("tenant", "jobnet"),
    )
    op.create_table(
        "jobnet_channels",
        sa.Column("tenant", Name, autoincrement=False, nullable=False),
        sa.Column("name", Name, autoincrement=False, nullable=False),
        sa.Column("url", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("tenant", "name"),
    )
    op.create_table(
        "jobnet_cluster",
        sa.Column("id", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("database_id", Name, nullable=False),
        sa.Column("epoch", sa.BigInteger(), nullable=False),
        sa.Column("revision", sa.BigInteger(), nullable=False),
        sa.Column("leader", sa.Text()),
        sa.Column("seen_at", sa.BigInteger()),
        sa.Column("figures", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_table(
        "jobnet_commands",
        sa.Column("id", Serial, autoincrement=True, nullable=False),
        sa.Column("tenant", Name, nullable=False),
        sa.Column("action", Name, nullable=False),
        sa.Column("subject", Name, nullable=False),
        sa.Column("at", sa.BigInteger(), nullable=False),
        sa.Column("who", sa.Text(), nullable=False),
        sa.Column("comment", sa.Text()),
        sa.Column("options", sa.Text(), nullable=False),
        sa.Column("business_date", Name),
        sa.Column("key", Name),
        sa.Column("done_at", sa.BigInteger()),
        sa.Column("error", sa.Text()),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_index("jobnet_commands_by_tenant", "jobnet_commands", ["tenant", "id"])
    op.create_index(
        "jobnet_commands_inbox",
        "jobnet_commands",
        ["id"],
        sqlite_where=sa.text("done_at IS NULL"),
        postgresql_where=sa.text("done_at IS NULL"),
    )
    op.create_index(
        "jobnet_commands_once",
        "jobnet_commands",
        ["tenant", "action", "subject", "key"],
        unique=True,
        sqlite_where=sa.text("key IS NOT NULL"),
        postgresql_where=sa.text("key IS NOT NULL"),
    )
    op.create_index("jobnet_commands_subject", "jobnet_commands", ["tenant", "subject", "id"])
    op.create_table(
        "jobnet_jobnets",
        sa.Column("tenant", Name, autoincrement=False, nullable=False),
        sa.Column("name", Name, autoincrement=False, nullable=False),
        sa.Column("version", sa.BigInteger(), nullable=False),
        sa.Column("number", sa.Integer(), nullable=False),
        sa.Column("includes", sa.Boolean(), nullable=False),
        sa.Column("paused", sa.Boolean(), nullable=False),
        sa.Column("deleted", sa.Boolean(), nullable=False),
        sa.PrimaryKeyConstraint("tenant", "name"),
    )
    op.create_index(
        "jobnet_jobnets_including",
        "jobnet_jobnets",
        ["tenant"],
        sqlite_where=sa.text("includes"),
        postgresql_where=sa.text("includes"),
    )
    op.create_table(
        "jobnet_jobs",
        sa.Column("run_id", Name, autoincrement=False, nullable=False),
        sa.Column("name", Name, autoincrement=False, nullable=False),
        sa.Column("phase", Name, nullable=False),
        sa.Column("record", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("run_id", "name"),
    )
    op.create_table(
        "jobnet_node_settings",
        sa.Column("name", Name, autoincrement=False, nullable=False),
        sa.Column("flags", sa.Text(), nullable=False),
        sa.Column("drained", sa.Boolean(), nullable=False),
        sa.PrimaryKeyConstraint("name"),
    )
    op.create_table(
        "jobnet_nodes",
        sa.Column("name", Name, autoincrement=False, nullable=False),
        sa.Column("state", Name, nullable=False),
        sa.Column("incarnation", Name, nullable=False),
        sa.Column("flags", sa.Text(), nullable=False),
        sa.Column("since", sa.BigInteger(), nullable=False),
        sa.Column("hosted", sa.Integer(), nullable=False),
        sa.Column("running", sa.Integer(), nullable=False),
        sa.Column("queued", sa.Integer(), nullable=False),
        sa.PrimaryKeyConstraint("name"),
    )
    op.create_table(
        "jobnet_outputs",
        sa.Column("run_id", Name, autoincrement=False, nullable=False),
        sa.Column("attempt", Name, autoincrement=False, nullable=False),
        sa.Column("text", sa.Text(), nullable=False),
        sa.Column("size", sa.BigInteger(), nullable=False),
        sa.PrimaryKeyConstraint("run_id", "attempt"),
    )
    op.create_table(
        "jobnet_runs",
        sa.Column("id", Name, autoincrement=False, nullable=False),
        sa.Column("tenant", Name, nullable=False),
        sa.Column("jobnet", Name, nullable=False),
        sa.Column("version", sa.BigInteger(), nullable=False),
        sa.Column("scheduled_at", sa.BigInteger(), nullable=False),
        sa.Column("business_date", Name, nullable=False),
        sa.Column("params", sa.Text()),
        sa.Column("trigger", Name),
        sa.Column("trigger_id", sa.BigInteger()),
        sa.Column("key", Name),
        sa.Column("state", Name, nullable=False),
        sa.Column("reason", Name),
        sa.Column("detail", sa.Text()),
        sa.Column("not_before", sa.BigInteger()),
        sa.Column("deadline", sa.BigInteger()),
        sa.Column("started_at", sa.BigInteger()),
        sa.Column("ended_at", sa.BigInteger()),
        sa.Column("node", Name),
        sa.Column("hosted", sa.Boolean(), nullable=False),
        sa.Column("rerun", sa.Boolean(), nullable=False),
        sa.Column("suspended", sa.Boolean(), nullable=False),
        sa.Column("cancelling", sa.Boolean(), nullable=False),
        sa.Column("late", Name),
        sa.Column("stands_for", sa.BigInteger(), nullable=False),
        sa.Column("waited_for", Name),
        sa.Column("who", sa.Text()),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_index("jobnet_runs_by_jobnet", "jobnet_runs", ["tenant", "jobnet", "scheduled_at", "id"])
    op.create_index("jobnet_runs_by_state", "jobnet_runs", ["state", "tenant", "scheduled_at", "id"])
    op.create_index("jobnet_runs_by_tenant", "jobnet_runs", ["tenant", "scheduled_at", "id"])
    op.create_index(
        "jobnet_runs_late",
        "jobnet_runs",
        ["tenant", "scheduled_at", "id"],
        sqlite_where=sa.text("late IS NOT NULL"),
        postgresql_where=sa.text("late IS NOT NULL"),
    )
    op.create_index(
        "jobnet_runs_new",
        "jobnet_runs",
        ["id"],
        sqlite_where=sa.text("state = 'new'"),
        postgresql_where=sa.text("state = 'new'"),
    )
    op.create_index(
        "jobnet_runs_once",
        "jobnet_runs",
        ["tenant", "jobnet", "key"],
        unique=True,
        sqlite_where=sa.text("key IS NOT NULL"),
        postgresql_where=sa.text("key IS NOT NULL"),
    )
    op.create_index(
        "jobnet_runs_succeeded",
        "jobnet_runs",
        ["tenant", "jobnet", "business_date"],
        sqlite_where=sa.text("state IN ('finished', 'warning')"),
        postgresql_where=sa.text("state IN ('finished', 'warning')"),
    )
    op.create_table(
        "jobnet_spent",
        sa.Column("tenant", Name, autoincrement=False, nullable=False),
        sa.Column("jobnet", Name, autoincrement=False, nullable=False),
        sa.Column("job", Name, autoincrement=False, nullable=False),
        sa.PrimaryKeyConstraint("tenant", "jobnet", "job"),
    )
    op.create_table(
        "jobnet_subscriptions",
        sa.Column("trigger_id", sa.BigInteger(), autoincrement=False, nullable=False),
        sa.Column("topic", Name, autoincrement=False, nullable=False),
        sa.Column("tenant", Name, nullable=False),
        sa.PrimaryKeyConstraint("trigger_id", "topic"),
    )
    op.create_index("jobnet_subscriptions_topic", "jobnet_subscriptions", ["tenant", "topic"])
    op.create_table(
        "jobnet_tenants",
        sa.Column("name", Name, autoincrement=False, nullable=False),
        sa.Column("weight", sa.Float(), nullable=False),
        sa.Column("max_runs", sa.Integer()),
        sa.Column("resources", sa.Text(), nullable=False),
        sa.Column("paused", sa.Boolean(), nullable=False),
        sa.PrimaryKeyConstraint("name"),
    )
    op.create_table(
        "jobnet_tokens",
        sa.Column("id", Name, autoincrement=False, nullable=False),
        sa.Column("digest", Name, nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("tenant", Name),
        sa.Column("role", Name, nullable=False),
        sa.Column("created_at", sa.BigInteger(), nullable=False),
        sa.Column("revoked_at", sa.BigInteger()),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_index("jobnet_tokens_digest", "jobnet_tokens", ["digest"], unique=True)
    op.create_table(
        "jobnet_triggers",
        sa.Column("id", sa.BigInteger(), autoincrement=False, nullable=False),
        sa.Column("tenant", Name, nullable=False),
        sa.Column("jobnet", Name, nullable=False),
        sa.Column("key", Name, nullable=False),
        sa.Column("timing", Name, nullable=False),
        sa.Column("version", sa.BigInteger()),
        sa.Column("since", sa.BigInteger(), nullable=False),
        sa.Column("next_at", sa.BigInteger()),
        sa.Column("due_at", sa.BigInteger()),
        sa.Column("business_date", Name),
        sa.Column("last_at", sa.BigInteger()),
        sa.Column("count", sa.BigInteger(), nullable=False),
        sa.Column("pauses", sa.Integer(), nullable=False),
        sa.Column("error", sa.Text()),
        sa.Column("memo", sa.Text()),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_index(
        "jobnet_triggers_broken",
        "jobnet_triggers",
        ["tenant"],
        sqlite_where=sa.text("error IS NOT NULL"),
        postgresql_where=sa.text("error IS NOT NULL"),
    )
    op.create_index(
        "jobnet_triggers_due",
        "jobnet_triggers",
        ["due_at", "tenant", "jobnet", "key"],
        sqlite_where=sa.text("due_at IS NOT NULL"),
        postgresql_where=sa.text("due_at IS NOT NULL"),
    )
    op.create_index("jobnet_triggers_jobnet", "jobnet_triggers", ["tenant", "jobnet"])
    op.create_table(
        "jobnet_usage",
        sa.Column("at", sa.BigInteger(), autoincrement=False, nullable=False),
        sa.Column("node", Name, autoincrement=False, nullable=False),
        sa.Column("jobs", sa.Integer(), nullable=False),
        sa.Column("cap", sa.Integer(), nullable=False),
        sa.PrimaryKeyConstraint("at", "node"),
    )
    op.create_table(
        "jobnet_versions",
        sa.Column("id", sa.BigInteger(), autoincrement=False, nullable=False),
        sa.Column("tenant", Name, nullable=False),
        sa.Column("jobnet", Name, nullable=False),
        sa.Column("number", sa.Integer(), nullable=False),
        sa.Column("body", sa.Text(), nullable=False),
        sa.Column("applied_at", sa.BigInteger(), nullable=False),
        sa.Column("who", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_index("jobnet_versions_number", "jobnet_versions", ["tenant", "jobnet", "number"], unique=True)
    first_row = "INSERT INTO jobnet_cluster (id, database_id, epoch, revision, figures) VALUES (1, :id, 0, 0, '{}')"
    op.execute(sa.text(first_row).bindparams(id=secrets.token_hex(16)))
