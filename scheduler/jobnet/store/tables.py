"""The schema. Times are microseconds since the epoch, and columns marked JSON hold it as text."""

from collections.abc import Iterable
from typing import Any

from sqlalchemy import (
    BigInteger,
    Boolean,
    CheckConstraint,
    Column,
    Float,
    Index,
    Integer,
    MetaData,
    Table,
    Text,
    false,
    text,
)

from jobnet.engine.records import Origin, Phase, RunState

metadata = MetaData()

Name = Text().with_variant(Text(collation="C"), "postgresql")
"""Sorts as Python does, and faster than under a locale."""
Serial = BigInteger().with_variant(Integer(), "sqlite")
_GREATER = "CASE WHEN {new} > {old} THEN {new} ELSE {old} END"


def _key(name: str, kind: Any = Name) -> Column[Any]:
    return Column(name, kind, primary_key=True, autoincrement=kind is Serial)


def _required(name: str, kind: Any = Name) -> Column[Any]:
    return Column(name, kind, nullable=False)


def _partial(name: str, *columns: str, where: str, unique: bool = False) -> Index:
    return Index(name, *columns, unique=unique, sqlite_where=text(where), postgresql_where=text(where))


def _one_of(table: str, column: str, values: Iterable[str]) -> CheckConstraint:
    return CheckConstraint(f"{column} IN ({', '.join(repr(str(each)) for each in values)})", f"{table}_{column}")


cluster = Table(
    "jobnet_cluster",
    metadata,
    _key("id", Integer),
    _required("database_id"),
    # Each new leader raises it, and each of a leader's transactions starts by checking it.
    _required("epoch", BigInteger),
    # Raised by whoever holds the leader, which then reads `edits`.
    _required("revision", BigInteger),
    Column("leader", Text),
    Column("seen_at", BigInteger),
    _required("stats", Text),  # JSON
    # How many leaders in a row have been ended by a pass that failed, and the last one's error.
    Column("failures", Integer),
    Column("failure", Text),
    # About the time of the last pass, and always above that of the one before. Redis and the workers witness it.
    Column("stamp", BigInteger, nullable=False, server_default="0"),
    # A person has dealt with the loss of any stamp up to this one.
    Column("recovered_to", BigInteger, nullable=False, server_default="0"),
    # All JSON: what tells this database from a copy, why it stands still, and how it was last recovered.
    Column("fingerprint", Text),
    Column("standstill", Text),
    Column("recovery", Text),
    # When a rename last changed stored definitions, which processes cache.
    Column("renamed_at", BigInteger),
)

# No pass of this database has a stamp between the last of one term and the first of the next.
takeovers = Table("jobnet_takeovers", metadata, _key("until", BigInteger), _required("since", BigInteger))

edits = Table(
    "jobnet_edits", metadata, _key("id", Serial), _required("what"), _required("tenant"), _required("subject")
)

tenants = Table(
    "jobnet_tenants",
    metadata,
    _key("name"),
    _required("weight", Float),
    Column("max_runs", Integer),
    _required("resources", Text),  # JSON
    _required("paused", Boolean),
)

jobnets = Table(
    "jobnet_jobnets",
    metadata,
    _key("tenant"),
    _key("name"),
    _required("version", BigInteger),
    _required("number", Integer),
    # Whether it includes or submits another, so that an edit of that one may break it.
    _required("includes", Boolean),
    _required("paused", Boolean),
    _required("deleted", Boolean),
    Column("keep", BigInteger),
    # Runs that were scheduled before this may have been pruned.
    Column("pruned_until", BigInteger),
    # Those before this were pruned by a release that kept no record of their dates.
    Column("unrecorded_until", BigInteger),
    Column("was", Name),
    # The name that its runs and dates are stored under, if that is not its own. See `filing`.
    Column("filed_as", Name),
    # Those of its current definition, each between two spaces, as in " ledger night ".
    Column("tags", Name),
    _partial("jobnet_jobnets_including", "tenant", where="includes"),
    _partial("jobnet_jobnets_was", "tenant", "was", where="was IS NOT NULL"),
    _partial("jobnet_jobnets_filed", "tenant", "filed_as", where="filed_as IS NOT NULL", unique=True),
)

versions = Table(
    "jobnet_versions",
    metadata,
    _key("id", BigInteger),
    _required("tenant"),
    _required("jobnet"),
    _required("number", Integer),
    _required("body", Text),  # JSON
    _required("applied_at", BigInteger),
    _required("who", Text),
    Column("comment", Text),
    Column("deleted_at", BigInteger),
    # JSON: by trigger, the firings that were made before a change of calendar moved them.
    Column("fired", Text),
    Index("jobnet_versions_number", "tenant", "jobnet", "number", unique=True),
)

# For each version whose trigger has been renamed: the name that its runs have, and the one that they are shown with.
trigger_names = Table("jobnet_trigger_names", metadata, _key("version", BigInteger), _key("stored"), _required("name"))

# A jobnet's body holds a copy of each calendar that it names, which is replaced when the calendar changes.
calendars = Table("jobnet_calendars", metadata, _key("tenant"), _key("name"), _required("body", Text))  # JSON

calendar_uses = Table("jobnet_calendar_uses", metadata, _key("tenant"), _key("jobnet"), _key("calendar"))

triggers = Table(
    "jobnet_triggers",
    metadata,
    _key("id", BigInteger),
    _required("tenant"),
    _required("jobnet"),
    _required("key"),
    _required("timing"),
    # Set once it is retired. Until then it follows its jobnet's.
    Column("version", BigInteger),
    _required("since", BigInteger),
    Column("next_at", BigInteger),
    Column("due_at", BigInteger),
    Column("last_at", BigInteger),
    _required("count", BigInteger),
    _required("pauses", Integer),
    Column("error", Text),
    Column("gaps", Text),  # JSON
    Column("awaits_run", Boolean, nullable=False, server_default=false()),
    Column("misses", Integer, nullable=False, server_default="0"),
    Column("tally", Name),
    Column("schedule", Text),  # JSON
    Column("lock", Name),
    Column("files_since", BigInteger),
    Column("jitter_from", Text),
    Column("involved", Text),  # JSON
    _partial("jobnet_triggers_by_lock", "tenant", "jobnet", "lock", "due_at", where="lock IS NOT NULL"),
    Index("jobnet_triggers_jobnet", "tenant", "jobnet", "key"),
    _partial("jobnet_triggers_declared", "tenant", "jobnet", where="schedule IS NULL"),
    _partial("jobnet_triggers_scheduled", "tenant", "jobnet", "due_at", where="schedule IS NOT NULL"),
    _partial("jobnet_triggers_due", "due_at", "tenant", "jobnet", "key", where="due_at IS NOT NULL"),
    _partial("jobnet_triggers_due_by_tenant", "tenant", "due_at", where="due_at IS NOT NULL"),
    _partial("jobnet_triggers_broken", "tenant", where="error IS NOT NULL"),
)

# Each run-time schedule that was retimed or deleted after one of its times, whose date stays due. Never pruned.
former_schedules = Table(
    "jobnet_former_schedules",
    metadata,
    _key("id", BigInteger),
    _required("tenant"),
    _required("jobnet"),
    _required("key"),
    Column("lock", Name),
    _required("schedule", Text),  # JSON
    _required("since", BigInteger),
    _required("until", BigInteger),
    Index("jobnet_former_schedules_by_time", "tenant", "jobnet", "until"),
    Index("jobnet_former_schedules_by_lock", "tenant", "jobnet", "lock", "until"),
)

# Each `schedule` and `unschedule` that a caller has committed with its own work, until it is carried out.
schedule_requests = Table(
    "jobnet_schedule_requests",
    metadata,
    _key("id", Serial),
    _required("tenant"),
    # Of its jobnet. A rename leaves that alone, and so cannot miss a row that is not yet committed.
    _required("filed_as"),
    _required("name"),
    Column("keys", Text),  # JSON, or null to remove the schedule
    _required("who", Text),
    Column("comment", Text),
    Index("jobnet_schedule_requests_by_tenant", "tenant", "id"),
    Index("jobnet_schedule_requests_by_name", "tenant", "filed_as", "name", "id"),
)

subscriptions = Table(
    "jobnet_subscriptions",
    metadata,
    _key("trigger_id", BigInteger),
    _key("topic"),
    _required("tenant"),
    # Set if `topic` had to be shortened to fit an index.
    Column("whole_topic", Text),
    Index("jobnet_subscriptions_topic", "tenant", "topic", "trigger_id"),
)

# An event has a row only while passes are still delivering it.
events = Table("jobnet_events", metadata, _key("id"), _required("record", Text))  # JSON

set_aside = Table(
    "jobnet_set_aside",
    metadata,
    _key("kind"),
    _key("id"),
    Column("tenant", Name),
    _required("error", Text),
    _required("at", BigInteger),
)

unpaired_events = Table(
    "jobnet_unpaired_events",
    metadata,
    _key("trigger_id", BigInteger),
    _key("number", BigInteger),
    _required("topic", Text),
    _required("at", BigInteger),
    Column("business_date", Name),
    _required("params", Text),  # JSON
    Column("involved", Text),  # JSON
)

known_files = Table(
    "jobnet_known_files",
    metadata,
    _key("trigger_id", BigInteger),
    _key("digest"),
    _required("topic", Text),
    _required("node"),
    Column("gone_at", BigInteger),
)

spent = Table("jobnet_spent", metadata, _key("tenant"), _key("jobnet"), _key("job"))

UNREAD = "state = 'new' AND not_before IS NULL"
DELAYED = "state = 'new' AND not_before IS NOT NULL"
DEBOUNCED = "debounce IS NOT NULL AND started_at IS NULL AND ended_at IS NULL"
"""Queries spell these as their partial indexes do, which a bound value would not match."""

HAS_HELD = "state = 'running' AND has_held"
"""A run that goes on beside a held job."""
IS_FAILING = "ended_at IS NULL AND failed_job IS NOT NULL"
"""A live run with a failed or unknown job. A query matches a partial index only if it is spelled alike."""

_PIECES = """string_to_array(replace(replace(
    (coalesce(params, '') || coalesce(substr(schedule, nullif(strpos(schedule, '"params":'), 0)), '')) COLLATE "C",
    '{"', ',"'), '}', ',"'), ',"')"""
PARAM_TERMS = (
    f"(CASE WHEN cardinality({_PIECES}) > 100 THEN ARRAY['*'] "
    f"ELSE array_remove({_PIECES}, '')::varchar(100)[]::text[] END)"
)
HAS_PARAM_TERMS = "(params IS NOT NULL OR schedule IS NOT NULL) AND (ended_at IS NOT NULL OR not_before IS NOT NULL)"
"""What PostgreSQL's index of parameters holds, and of which runs. `param_search` explains both."""

runs = Table(
    "jobnet_runs",
    metadata,
    _key("id"),
    _required("tenant"),
    _required("jobnet"),
    _required("version", BigInteger),
    _required("scheduled_at", BigInteger),
    _required("business_date"),
    Column("params", Text),  # JSON
    # It stays as it was stored, since `trigger_names` goes by it and the version.
    Column("trigger", Name, info={"put": "CASE WHEN excluded.version = jobnet_runs.version THEN {old} ELSE {new} END"}),
    Column("trigger_id", BigInteger),
    Column("key", Name),
    # A submission is its own inbox row, in state `new` until a pass takes it.
    _required("state"),
    Column("reason", Name),
    Column("detail", Text),
    Column("not_before", BigInteger),
    Column("start_deadline", BigInteger),
    Column("started_at", BigInteger),
    Column("ended_at", BigInteger),
    Column("node", Name),
    _required("hosted", Boolean),
    _required("rerun", Boolean),
    _required("suspended", Boolean),
    _required("cancelling", Boolean),
    Column("late", Name),
    _required("stands_for", BigInteger),
    Column("waited_for", Name),
    Column("plan_by_time", Boolean, nullable=False, server_default=false()),
    Column("who", Text),
    Column("traceparent", Text),
    Column("cancelled_twice", Boolean),
    Column("overrides", Text),  # JSON
    Column("has_held", Boolean),
    Column("failed_job", Text),
    _required("origin"),
    Column("lock", Name),
    Column("again", Boolean),
    Column("announced", Boolean),
    Column("backfill", Name),
    Column("max_parallel", Integer),
    Column("start_deadline_left", BigInteger),
    Column("debounce", Name),
    Column("moved_from", BigInteger),
    Column("schedule", Text),  # JSON
    Column("parent", Name),
    Column("priority", Integer),
    Column("signalled", Boolean),
    Column("settled", Name),
    Column("involved", Text),  # JSON
    Column("steered", Integer),
    _one_of("jobnet_runs", "origin", Origin),
    _one_of("jobnet_runs", "state", RunState),
    CheckConstraint("(ended_at IS NULL) = (state IN ('new', 'waiting', 'running', 'held'))", "jobnet_runs_ended"),
    _partial("jobnet_runs_once", "tenant", "jobnet", "key", where="key IS NOT NULL", unique=True),
    _partial("jobnet_runs_new", "id", where=UNREAD),
    _partial("jobnet_runs_new_by_tenant", "tenant", "id", where=UNREAD),
    _partial("jobnet_runs_delayed", "not_before", "id", where=DELAYED),
    _partial("jobnet_runs_delayed_by_tenant", "tenant", "not_before", "id", where=DELAYED),
    _partial("jobnet_runs_debounced", "tenant", "jobnet", "debounce", where=DEBOUNCED),
    _partial("jobnet_runs_by_debounce", "tenant", "jobnet", "debounce", "id", where="debounce IS NOT NULL"),
    Index(
        "jobnet_runs_by_param",
        text(PARAM_TERMS),
        postgresql_using="gin",
        postgresql_where=text(HAS_PARAM_TERMS),
        # Whoever fills this buffer, in kB, merges it into the index. That is mostly the leader, so it is kept short.
        postgresql_with={"gin_pending_list_limit": 256},
    ).ddl_if(dialect="postgresql"),
    _partial("jobnet_runs_by_lock", "tenant", "jobnet", "lock", "scheduled_at", "id", where="lock IS NOT NULL"),
    _partial("jobnet_runs_by_parent", "parent", "scheduled_at", "id", where="parent IS NOT NULL"),
    Index("jobnet_runs_by_date", "tenant", "jobnet", "business_date", "scheduled_at"),
    _partial("jobnet_runs_with_held", "tenant", "scheduled_at", "id", where=HAS_HELD),
    _partial("jobnet_runs_failing", "tenant", "scheduled_at", "id", where=IS_FAILING),
    _partial("jobnet_runs_late", "tenant", "scheduled_at", "id", where="late IS NOT NULL"),
    Index("jobnet_runs_by_tenant", "tenant", "scheduled_at", "id"),
    Index("jobnet_runs_by_jobnet", "tenant", "jobnet", "scheduled_at", "id"),
    Index("jobnet_runs_by_state", "state", "tenant", "scheduled_at", "id"),
)

# What became of each business date. The row with no lock value is that of the whole jobnet.
dates = Table(
    "jobnet_dates",
    metadata,
    _key("tenant"),
    _key("jobnet"),
    _key("lock"),
    _key("business_date"),
    _required("entries", Text),  # JSON
    _required("complete", Boolean),
    _required("unsettled", Boolean),
    Column("success_at", BigInteger),
    _partial("jobnet_dates_unsettled", "tenant", "jobnet", "lock", "business_date", where="unsettled"),
)

# One thing that an operator has changed about a business date.
overrides = Table(
    "jobnet_overrides",
    metadata,
    _key("id"),
    _required("tenant"),
    _required("jobnet"),
    _required("business_date"),
    Column("due_at", BigInteger),
    _required("record", Text),  # JSON: the rest of an Override
    Column("trigger", Name),
    Index("jobnet_overrides_by_jobnet", "tenant", "jobnet", "business_date"),
    Index("jobnet_overrides_by_date", "business_date"),
    _partial("jobnet_overrides_due", "due_at", where="due_at IS NOT NULL"),
)

# Maintenance windows. One without a jobnet is the whole tenant's.
windows = Table(
    "jobnet_windows",
    metadata,
    _key("id"),
    _required("tenant"),
    Column("jobnet", Name),
    Column("trigger", Name),
    _required("begins", BigInteger),
    Column("ends", BigInteger),
    _required("catch_up", Boolean),
    _required("who", Text),
    _required("given_at", BigInteger),
    Column("comment", Text),
    Index("jobnet_windows_by_jobnet", "tenant", "jobnet"),
)

# One for each jobnet that has a `deadline`: its first business date that is not yet judged.
deadline_cursors = Table(
    "jobnet_deadline_cursors",
    metadata,
    _key("tenant"),
    _key("jobnet"),
    _required("business_date"),
    _required("look_at", BigInteger),
    Index("jobnet_deadline_cursors_due", "look_at"),
    Index("jobnet_deadline_cursors_due_by_tenant", "tenant", "look_at"),
)

# Each deadline that was met or missed. Never pruned.
deadlines = Table(
    "jobnet_deadlines",
    metadata,
    _key("tenant"),
    _key("jobnet"),
    _key("business_date"),
    _required("due_at", BigInteger),
    _required("missed", Boolean),
    Column("succeeded_at", BigInteger),
    Column("run_id", Name),
    Index("jobnet_deadlines_by_time", "tenant", "due_at"),
)

# Each deadline that has had its `at_risk` alert. The leader never writes it, and so never waits for the watch.
deadline_warnings = Table(
    "jobnet_deadline_warnings",
    metadata,
    _key("tenant"),
    _key("jobnet"),
    _key("business_date"),
    Column("eased", Boolean, nullable=False, server_default=false()),
)

# Each start of a job that still counts against a rate.
rate_uses = Table(
    "jobnet_rate_uses",
    metadata,
    _key("until", BigInteger),
    _key("attempt"),
    _key("resource"),
    _required("tenant"),
    Column("value", Text),
)

# How a job finds the command of a signal that came before its wait: by a digest of each parameter, or of its run.
signal_keys = Table(
    "jobnet_signal_keys",
    metadata,
    _key("digest"),
    _key("at", BigInteger),
    _key("signal", BigInteger),
    Index("jobnet_signal_keys_signal", "signal"),
)

# The jobnets in which such a signal has ended a wait.
signal_uses = Table(
    "jobnet_signal_uses",
    metadata,
    _key("tenant"),
    _key("jobnet"),
    _key("signal", BigInteger),
    Index("jobnet_signal_uses_signal", "signal"),
)

# A job that nothing has happened to has no row.
jobs = Table(
    "jobnet_jobs",
    metadata,
    _key("run_id"),
    _key("name"),
    _required("phase"),
    _required("record", Text),  # JSON: the rest of a JobRun, with its latest attempts
    # JSON. They may hold long lists, which a list of runs does not read.
    Column("outputs", Text),
    _one_of("jobnet_jobs", "phase", Phase),
)

# The jobs of items, apart from the others, since a run may have so many that nothing reads them all.
items = Table(
    "jobnet_items",
    metadata,
    _key("run_id"),
    _key("name"),
    _required("phase"),
    _required("record", Text),  # JSON
    Column("outputs", Text),  # JSON
    # These three are set for an item's own job, and not for those that it includes.
    Column("fan_out", Name),
    Column("expansion", Integer),
    Column("number", Integer),
    _one_of("jobnet_items", "phase", Phase),
)

# Those that have left their job's record.
attempts = Table(
    "jobnet_attempts", metadata, _key("run_id"), _key("job"), _key("number", Integer), _required("record", Text)
)

outputs = Table(
    "jobnet_outputs",
    metadata,
    _key("run_id"),
    _key("attempt"),
    _required("text", Text),
    _required("size", BigInteger),
)

# Runs that are deleted, and whose jobs, attempts and outputs have yet to follow.
pruned = Table("jobnet_pruned", metadata, _key("run_id"))

blockers = Table(
    "jobnet_blockers",
    metadata,
    _key("tenant"),
    _key("jobnet"),
    _key("lock"),
    _required("reason"),
    _required("detail", Text),
)

# Both the inbox and the record of who did what. What a client carries out itself is stored as done.
commands = Table(
    "jobnet_commands",
    metadata,
    _key("id", Serial),
    _required("tenant"),
    _required("action"),
    _required("subject"),
    _required("at", BigInteger),
    _required("who", Text),
    Column("comment", Text),
    _required("options", Text),  # JSON
    Column("business_date", Name),
    Column("key", Name),
    Column("done_at", BigInteger),
    Column("error", Text),
    # That of the run that is its subject. With the business date, it says what the run was once that is pruned.
    Column("jobnet", Name),
    Column("involved", Text),  # JSON
    # JSON: the groups of its token or sign-in. A command on the database itself has null.
    Column("member_of", Text),
    _partial("jobnet_commands_jobnet", "tenant", "jobnet", "id", where="jobnet IS NOT NULL"),
    _partial("jobnet_commands_inbox", "id", where="done_at IS NULL"),
    _partial("jobnet_commands_inbox_by_tenant", "tenant", "id", where="done_at IS NULL"),
    _partial("jobnet_commands_once", "tenant", "action", "subject", "key", where="key IS NOT NULL", unique=True),
    Index("jobnet_commands_by_tenant", "tenant", "id"),
    Index("jobnet_commands_subject", "tenant", "subject", "id"),
)

nodes = Table(
    "jobnet_nodes",
    metadata,
    _key("name"),
    _required("state"),
    _required("incarnation"),
    _required("flags", Text),  # JSON
    _required("since", BigInteger),
    _required("hosted", Integer),
    _required("running", Integer),
    _required("queued", Integer),
    # Why it cannot start jobs.
    Column("problem", Text),
)

node_settings = Table(
    "jobnet_node_settings",
    metadata,
    _key("name"),
    _required("flags", Text),  # JSON, laid over the worker's own
    _required("drained", Boolean),
)

usage = Table(
    "jobnet_usage",
    metadata,
    _key("at", BigInteger),
    _key("node"),
    # A new leader knows nothing of the step's earlier peak.
    Column("jobs", Integer, nullable=False, info={"tally": _GREATER}),
    Column("cap", Integer, nullable=False, info={"tally": "{new}"}),
)

tokens = Table(
    "jobnet_tokens",
    metadata,
    _key("id"),
    _required("digest"),
    _required("name", Text),
    Column("tenant", Name),
    _required("role"),
    _required("created_at", BigInteger),
    Column("revoked_at", BigInteger),
    Column("expires_at", BigInteger),
    # Both JSON: the holder's groups, and the tags that the token is limited to, if it is.
    Column("member_of", Text),
    Column("tags", Text),
    # For a person who has signed on: the provider's subject, and the row of the sign-on in which this was made.
    Column("subject", Text),
    Column("sign_on", Name),
    Index("jobnet_tokens_digest", "digest", unique=True),
)

# The console's. A session acts as its token.
sessions = Table("jobnet_sessions", metadata, _key("digest"), _required("token_id"), _required("until", BigInteger))

# `name` is the group's, and `tags` is JSON.
grants = Table("jobnet_grants", metadata, _key("tenant"), _key("name"), _required("role"), Column("tags", Text))

channels = Table("jobnet_channels", metadata, _key("tenant"), _key("name"), _required("url", Text))

# An alert's row lasts until it is delivered.
alerts = Table(
    "jobnet_alerts",
    metadata,
    _key("id", Serial),
    _required("tenant"),
    _required("channel"),
    _required("jobnet"),
    _required("run_id"),
    _required("what"),
    Column("detail", Text),
    _required("at", BigInteger),
    # Empty for the whole channel. Otherwise the one recipient that did not take it when the others did.
    Column("recipient", Name, nullable=False, server_default=""),
    # The attempt whose output goes with it, and how many of its last lines.
    Column("attempt", Name),
    Column("lines", Integer),
    Index("jobnet_alerts_channel", "tenant", "channel", "recipient", "id"),
)

# The jobnets and lock values whose next success sends a `recovered` alert, each with the time of its failed run.
failing = Table(
    "jobnet_failing", metadata, _key("tenant"), _key("jobnet"), _key("lock"), _required("scheduled_at", BigInteger)
)

# How many of a jobnet's runs have ended in a state, and the latest of them. `tally` says how `bulk` merges a column.
outcomes = Table(
    "jobnet_outcomes",
    metadata,
    _key("tenant"),
    _key("jobnet"),
    _key("state"),
    Column("count", BigInteger, nullable=False, info={"tally": "{old} + {new}"}),
    Column("ended_at", BigInteger, nullable=False, info={"tally": _GREATER}),
    Column("duration", BigInteger, info={"tally": "coalesce({new}, {old})"}),
)
