"""From the first release to the second. Each topic is one function, which `upgrade` calls.

A migration imports nothing from jobnet, whose code moves on while this must not.
"""

import json
from datetime import date, timedelta
from functools import cache
from hashlib import blake2b

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"

Name = sa.Text().with_variant(sa.Text(collation="C"), "postgresql")
Serial = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def upgrade() -> None:
    _rename_stats()
    _constrain_states()
    _bound_the_pass()
    _shorten_keys()
    _add_dates()
    _add_keyed_work()
    _add_overrides()
    _add_windows()
    _add_schedules()
    _keep_weekends()
    _extend_alerts()
    _add_outcomes()
    _add_traces()
    _add_deadlines()
    _add_calendars()
    _extend_audit()
    _add_retention()
    _unfold_memos()
    _follow_business_dates()
    _add_flow()
    _key_early_backfills()
    _add_sessions()


def _rename_stats() -> None:
    """The first release reads the old name as it takes over, so none of its schedulers can lead again."""
    op.alter_column("jobnet_cluster", "figures", new_column_name="stats")


def _keep_weekends() -> None:
    """A weekend follows its calendar's country. Stored ones are written out, so that no stored next time is wrong.

    A trigger's row holds a digest of its timing, which only the compiler can give. Importing that is safe: it has to
    open the release's bodies, and give them the same digests, for good.
    """
    from jobnet.definitions.compiler import compile_body

    connection = op.get_bind()
    candidates = sa.text("""SELECT id FROM jobnet_versions WHERE body LIKE '%"holidays"%'""")
    for version in connection.execute(candidates).scalars().all():
        query = sa.text("SELECT tenant, jobnet, body FROM jobnet_versions WHERE id = :id")
        tenant, jobnet, text = connection.execute(query, {"id": version}).one()
        try:
            body = json.loads(text)
            owners = [body, *body.get("included", {}).values()]
            owners += [plan for owner in owners for plan in owner.get("plans", {}).values()]
            calendars = [each.get("calendar", {}) for owner in owners for each in owner.get("triggers", {}).values()]
            moved = [each for each in calendars if "weekend" not in each and _has_own_weekend(each.get("holidays"))]
            if not moved:
                continue
            for calendar in moved:
                # In the reader's order of keys, so that a file with this weekend is `unchanged`.
                later = {key: calendar.pop(key) for key in list(calendar) if key not in ("holidays", "categories")}
                calendar |= {"weekend": ["sat", "sun"], **later}
            before, after = compile_body(json.loads(text)).triggers, compile_body(body).triggers
        except (ValueError, LookupError, TypeError, AttributeError):
            continue  # It was broken already, and the leader says so.
        text = json.dumps(body, separators=(",", ":"))
        connection.execute(sa.text("UPDATE jobnet_versions SET body = :b WHERE id = :id"), {"b": text, "id": version})
        retime = sa.text("UPDATE jobnet_triggers SET timing = :new WHERE tenant = :t AND jobnet = :j AND timing = :old")
        for key, trigger in before.items():
            connection.execute(retime, {"t": tenant, "j": jobnet, "old": trigger.timing, "new": after[key].timing})


@cache
def _has_own_weekend(place: str | None) -> bool:
    """Whether its days off have been other than Saturday and Sunday since 2020."""
    import holidays
    from holidays.registry import COUNTRIES, FINANCIAL

    if not place:
        return False
    code, _, region = (part.strip() for part in place.partition("-"))
    entities = {name.upper(): names[1] for names in (*FINANCIAL.values(), *COUNTRIES.values()) for name in names}
    entity = getattr(holidays, entities[code.replace(" ", "")])
    regions = {name.upper(): name for name in (*entity().subdivisions_aliases, *entity().subdivisions)}
    known = entity(subdiv=regions.get(region), years=range(2020, 2031), expand=False)
    days = (date(2020, 1, 1) + timedelta(offset) for offset in range(4018))
    return any(known.is_weekend(day) != (day.weekday() > 4) or day in known.weekend_workdays for day in days)


def _extend_alerts() -> None:
    op.add_column("jobnet_alerts", sa.Column("recipient", Name, nullable=False, server_default=""))
    op.add_column("jobnet_alerts", sa.Column("attempt", Name))
    op.add_column("jobnet_alerts", sa.Column("lines", sa.Integer()))
    op.drop_index("jobnet_alerts_channel")
    op.create_index("jobnet_alerts_channel", "jobnet_alerts", ["tenant", "channel", "recipient", "id"])
    op.create_table(
        "jobnet_failing",
        *(sa.Column(name, Name, primary_key=True) for name in ("tenant", "jobnet")),
        sa.Column("scheduled_at", sa.BigInteger(), nullable=False),
    )


def _add_outcomes() -> None:
    """The counts start at zero, but the last success is known."""
    op.create_table(
        "jobnet_outcomes",
        *(sa.Column(name, Name, primary_key=True) for name in ("tenant", "jobnet", "state")),
        sa.Column("count", sa.BigInteger(), nullable=False),
        sa.Column("ended_at", sa.BigInteger(), nullable=False),
        sa.Column("duration", sa.BigInteger()),
    )
    op.execute(
        "INSERT INTO jobnet_outcomes (tenant, jobnet, state, count, ended_at) "
        "SELECT tenant, jobnet, state, 0, max(ended_at) FROM jobnet_runs "
        "WHERE state IN ('finished', 'warning') AND ended_at IS NOT NULL GROUP BY tenant, jobnet, state"
    )


def _add_traces() -> None:
    op.add_column("jobnet_runs", sa.Column("traceparent", sa.Text()))


def _add_calendars() -> None:
    """Stored jobnets keep their own copies, so both tables start empty."""
    op.create_table(
        "jobnet_calendars",
        *(sa.Column(name, Name, primary_key=True) for name in ("tenant", "name")),
        sa.Column("body", sa.Text(), nullable=False),
    )
    op.create_table(
        "jobnet_calendar_uses", *(sa.Column(name, Name, primary_key=True) for name in ("tenant", "jobnet", "calendar"))
    )


def _extend_audit() -> None:
    """A command to a run names its jobnet and date, which it outlives. A version has the comment of its `apply`."""
    op.add_column("jobnet_commands", sa.Column("jobnet", Name))
    op.execute(
        "UPDATE jobnet_commands SET (jobnet, business_date) = "
        "(SELECT jobnet, business_date FROM jobnet_runs WHERE jobnet_runs.id = subject) "
        "WHERE action IN ('cancel', 'suspend', 'continue', 'rerun', 'release', 'mark')"
    )
    where = sa.text("jobnet IS NOT NULL")
    columns = ["tenant", "jobnet", "id"]
    op.create_index("jobnet_commands_jobnet", "jobnet_commands", columns, sqlite_where=where, postgresql_where=where)
    op.add_column("jobnet_versions", sa.Column("comment", sa.Text()))
    op.execute(
        "UPDATE jobnet_versions SET comment = c.comment FROM jobnet_commands c "
        "WHERE c.action = 'apply' AND c.comment IS NOT NULL "
        "AND c.tenant = jobnet_versions.tenant AND c.at = jobnet_versions.applied_at"
    )


def _add_retention() -> None:
    """How far history was pruned is known from the record of each `prune`, whose period only jobnet can read."""
    from jobnet.timing.instants import parse_duration

    op.create_table("jobnet_pruned", sa.Column("run_id", Name, primary_key=True))
    op.add_column("jobnet_jobnets", sa.Column("keep", sa.BigInteger()))
    op.add_column("jobnet_jobnets", sa.Column("pruned_until", sa.BigInteger()))
    connection, reached = op.get_bind(), dict[str, int]()
    prunes = sa.text("SELECT tenant, at, options FROM jobnet_commands WHERE action = 'prune'")
    for tenant, at, text in connection.execute(prunes).all():
        if (options := json.loads(text)).get("runs"):
            reached[tenant] = max(reached.get(tenant, 0), at - parse_duration(options["older_than"]))
    mark = sa.text(
        "UPDATE jobnet_jobnets SET pruned_until = :until WHERE tenant = :tenant AND name IN "
        "(SELECT jobnet FROM jobnet_versions WHERE tenant = :tenant AND applied_at < :until)"
    )
    for tenant, until in reached.items():
        connection.execute(mark, {"tenant": tenant, "until": until})


def _partial(name: str, table: str, *columns: str, where: str) -> None:
    op.create_index(name, table, list(columns), sqlite_where=sa.text(where), postgresql_where=sa.text(where))


def _constrain_states() -> None:
    op.add_column("jobnet_runs", sa.Column("origin", Name, nullable=False, server_default="submission"))
    op.execute(
        "UPDATE jobnet_runs SET origin = CASE WHEN trigger_id IS NULL THEN 'backfill' ELSE 'firing' END"
        ' WHERE "trigger" IS NOT NULL'
    )
    live = "'new', 'waiting', 'running', 'held'"
    with op.batch_alter_table("jobnet_runs") as runs:
        runs.alter_column("origin", server_default=None)
        runs.create_check_constraint("jobnet_runs_origin", "origin IN ('firing', 'submission', 'backfill')")
        ended = "'finished', 'warning', 'error', 'cancelled', 'skipped', 'missed'"
        runs.create_check_constraint("jobnet_runs_state", f"state IN ({live}, {ended})")
        runs.create_check_constraint("jobnet_runs_ended", f"(ended_at IS NULL) = (state IN ({live}))")
    with op.batch_alter_table("jobnet_jobs") as jobs:
        under_way = "'idle', 'timed', 'listening', 'held', 'queued', 'sent', 'running', 'nested'"
        ended = "'finished', 'warning', 'error', 'unknown', 'passed', 'cancelled'"
        jobs.create_check_constraint("jobnet_jobs_phase", f"phase IN ({under_way}, {ended})")


def _bound_the_pass() -> None:
    op.add_column("jobnet_cluster", sa.Column("failures", sa.Integer))
    op.add_column("jobnet_cluster", sa.Column("failure", sa.Text))
    op.create_table(
        "jobnet_events", sa.Column("id", Name, primary_key=True), sa.Column("record", sa.Text, nullable=False)
    )
    op.create_table(
        "jobnet_set_aside",
        sa.Column("kind", Name, primary_key=True),
        sa.Column("id", Name, primary_key=True),
        sa.Column("tenant", Name),
        sa.Column("error", sa.Text, nullable=False),
        sa.Column("at", sa.BigInteger, nullable=False),
    )
    _partial("jobnet_triggers_due_by_tenant", "jobnet_triggers", "tenant", "due_at", where="due_at IS NOT NULL")
    _partial("jobnet_commands_inbox_by_tenant", "jobnet_commands", "tenant", "id", where="done_at IS NULL")
    op.drop_index("jobnet_subscriptions_topic")
    op.create_index("jobnet_subscriptions_topic", "jobnet_subscriptions", ["tenant", "topic", "trigger_id"])


def _shorten_keys() -> None:
    """A key over 400 characters is cut, and ends in a digest of the whole."""
    op.add_column("jobnet_subscriptions", sa.Column("whole_topic", sa.Text))
    op.execute("UPDATE jobnet_subscriptions SET whole_topic = topic WHERE length(topic) > 400")
    connection = op.get_bind()
    for run_id, name, record in connection.execute(
        sa.text("SELECT run_id, name, record FROM jobnet_jobs WHERE length(name) > 400")
    ).all():
        named = {"record": json.dumps(json.loads(record) | {"name": name}), "run": run_id, "name": name}
        connection.execute(
            sa.text("UPDATE jobnet_jobs SET record = :record WHERE run_id = :run AND name = :name"), named
        )
    for table, column in (("jobnet_subscriptions", "topic"), ("jobnet_jobs", "name"), ("jobnet_spent", "job")):
        long = sa.text(f"SELECT DISTINCT {column} FROM {table} WHERE length({column}) > 400")
        for whole in connection.execute(long).scalars().all():
            short = f"{whole[:367]}#{blake2b(whole.encode(), digest_size=16).hexdigest()}"
            shorten = sa.text(f"UPDATE {table} SET {column} = :short WHERE {column} = :whole")
            connection.execute(shorten, {"short": short, "whole": whole})


def _unfold_memos() -> None:
    """A trigger's `memo` becomes columns, and a row for each unpaired event and known file."""
    op.add_column("jobnet_triggers", sa.Column("gaps", sa.Text()))
    op.add_column("jobnet_triggers", sa.Column("awaits_run", sa.Boolean(), nullable=False, server_default=sa.false()))
    op.add_column("jobnet_triggers", sa.Column("misses", sa.Integer(), nullable=False, server_default="0"))
    op.add_column("jobnet_triggers", sa.Column("tally", Name))
    unpaired = op.create_table(
        "jobnet_unpaired_events",
        *(sa.Column(name, sa.BigInteger(), primary_key=True, autoincrement=False) for name in ("trigger_id", "number")),
        sa.Column("topic", sa.Text(), nullable=False),
        sa.Column("at", sa.BigInteger(), nullable=False),
        sa.Column("business_date", Name),
        sa.Column("params", sa.Text(), nullable=False),
    )
    known = op.create_table(
        "jobnet_known_files",
        sa.Column("trigger_id", sa.BigInteger(), primary_key=True, autoincrement=False),
        sa.Column("digest", Name, primary_key=True),
        sa.Column("topic", sa.Text(), nullable=False),
        sa.Column("node", Name, nullable=False),
        sa.Column("gone_at", sa.BigInteger()),
    )
    connection, cursors, events, files = op.get_bind(), [], [], []
    memos = sa.text("SELECT id, memo FROM jobnet_triggers WHERE memo IS NOT NULL")
    for trigger_id, text in connection.execute(memos).all():
        try:
            memo = json.loads(text)
            held = [(topic, *each) for topic, queue in memo.get("pending", {}).items() for each in queue]
            events += [
                {"trigger_id": trigger_id, "number": number, "topic": topic}
                | {"at": at, "business_date": day, "params": json.dumps(params)}
                for number, (topic, at, day, params) in enumerate(sorted(held, key=lambda each: each[1]))
            ]
            files += [
                {"trigger_id": trigger_id, "topic": topic, "node": ""}
                | {"digest": blake2b(f"{topic}\n{mark}".encode(), digest_size=16).hexdigest()}
                for topic, marks in memo.get("files", {}).items()
                for mark in set(marks)
            ]
        except (ValueError, TypeError, AttributeError):
            memo = {"gaps": text}  # It was broken, and stays so until its jobnet is applied again.
        cursors.append(
            {"id": trigger_id, "gaps": json.dumps(memo["gaps"]) if memo.get("gaps") else None}
            | {"awaits": bool(memo.get("awaitsrun")), "misses": memo.get("missed", 0), "tally": memo.get("tally")}
        )
    fields = "gaps = :gaps, awaits_run = :awaits, misses = :misses, tally = :tally"
    if cursors:
        connection.execute(sa.text(f"UPDATE jobnet_triggers SET {fields} WHERE id = :id"), cursors)
    op.bulk_insert(unpaired, events)
    op.bulk_insert(known, files)
    with op.batch_alter_table("jobnet_triggers") as triggers:
        triggers.drop_column("memo")
        triggers.drop_column("business_date")


def _follow_business_dates() -> None:
    """A bare date in a period has become a business date. Stored runs keep their plans.

    A trigger that this may concern is pointed at the last leader's last pass, from where the engine finds its next
    firing by the new rule.
    """
    op.add_column("jobnet_runs", sa.Column("plan_by_time", sa.Boolean(), nullable=False, server_default=sa.false()))
    has_plans = """body LIKE '%"plans"%'"""
    op.execute(
        "UPDATE jobnet_runs SET plan_by_time = true"
        f" WHERE version IN (SELECT id FROM jobnet_versions WHERE {has_plans})"
    )
    connection = op.get_bind()
    seen_at = connection.execute(sa.text("SELECT seen_at FROM jobnet_cluster")).scalar() or 0
    candidates = sa.text(
        "SELECT t.id, t.key, t.since, t.last_at, t.next_at, v.body FROM jobnet_triggers t"
        " JOIN jobnet_jobnets j ON j.tenant = t.tenant AND j.name = t.jobnet"
        " JOIN jobnet_versions v ON v.id = j.version"
        f""" WHERE t.version IS NULL AND t.error IS NULL AND ({has_plans} OR body LIKE '%business_day"%')"""
    )
    for trigger_id, key, since, last_at, next_at, text in connection.execute(candidates).all():
        try:
            body, (plan, _, name) = json.loads(text), key.rpartition("/")
            trigger = (body | (body["plans"][plan] if plan else {}))["triggers"][name]
        except (ValueError, LookupError, TypeError):
            continue
        overnight = max(trigger.get("business_day") or trigger.get("time") or [""]) >= "24"
        concerned = (overnight and ("plans" in body or trigger.keys() & {"begins", "ends"})) or (
            "plans" in body and any("timezone" in each for each in (trigger, *body["plans"].values()))
        )
        earliest = max(since, seen_at + 1, (last_at or 0) + 1)
        on_the_clock = not trigger.keys() & {"since_success", "events"} and ("every" not in trigger or next_at)
        if concerned and on_the_clock and (next_at is None or earliest < next_at):
            point = sa.text("UPDATE jobnet_triggers SET next_at = :at, due_at = :at WHERE id = :id")
            connection.execute(point, {"at": earliest, "id": trigger_id})


def _add_dates() -> None:
    for name in ("again", "announced"):
        op.add_column("jobnet_runs", sa.Column(name, sa.Boolean))
    op.add_column("jobnet_runs", sa.Column("backfill", Name))
    op.add_column("jobnet_runs", sa.Column("max_parallel", sa.Integer))
    op.add_column("jobnet_runs", sa.Column("deadline_left", sa.BigInteger))
    op.drop_index("jobnet_runs_succeeded")
    op.create_index("jobnet_runs_by_date", "jobnet_runs", ["tenant", "jobnet", "business_date", "scheduled_at"])
    op.create_table(
        "jobnet_dates",
        *(sa.Column(name, Name, primary_key=True) for name in ("tenant", "jobnet", "lock", "business_date", "run_id")),
        sa.Column("outcome", Name, nullable=False),
        sa.Column("ordered", sa.Boolean, nullable=False),
    )
    unsettled = "ordered AND outcome NOT IN ('succeeded', 'waived')"
    _partial("jobnet_dates_unsettled", "jobnet_dates", "tenant", "jobnet", "lock", "business_date", where=unsettled)
    _partial("jobnet_dates_waived", "jobnet_dates", "tenant", "jobnet", "business_date", where="outcome = 'waived'")


def _add_overrides() -> None:
    op.add_column("jobnet_runs", sa.Column("moved_from", sa.BigInteger))
    op.create_table(
        "jobnet_overrides",
        sa.Column("id", Name, primary_key=True),
        *(sa.Column(name, Name, nullable=False) for name in ("tenant", "jobnet", "business_date")),
        sa.Column("due_at", sa.BigInteger),
        sa.Column("record", sa.Text, nullable=False),
    )
    op.create_index("jobnet_overrides_by_jobnet", "jobnet_overrides", ["tenant", "jobnet", "business_date"])
    op.create_index("jobnet_overrides_by_date", "jobnet_overrides", ["business_date"])
    _partial("jobnet_overrides_due", "jobnet_overrides", "due_at", where="due_at IS NOT NULL")


def _add_windows() -> None:
    op.create_table(
        "jobnet_windows",
        sa.Column("id", Name, primary_key=True),
        sa.Column("tenant", Name, nullable=False),
        sa.Column("jobnet", Name),
        sa.Column("trigger", Name),
        sa.Column("begins", sa.BigInteger, nullable=False),
        sa.Column("ends", sa.BigInteger),
        sa.Column("catch_up", sa.Boolean, nullable=False),
        sa.Column("who", sa.Text, nullable=False),
        sa.Column("given_at", sa.BigInteger, nullable=False),
        sa.Column("comment", sa.Text),
    )
    op.create_index("jobnet_windows_by_jobnet", "jobnet_windows", ["tenant", "jobnet"])


def _add_schedules() -> None:
    for table in ("jobnet_runs", "jobnet_triggers"):
        op.add_column(table, sa.Column("schedule", sa.Text))
    op.drop_index("jobnet_triggers_jobnet")
    op.create_index("jobnet_triggers_jobnet", "jobnet_triggers", ["tenant", "jobnet", "key"])
    _partial("jobnet_triggers_declared", "jobnet_triggers", "tenant", "jobnet", where="schedule IS NULL")
    _partial("jobnet_triggers_scheduled", "jobnet_triggers", "tenant", "jobnet", "due_at", where="schedule IS NOT NULL")


def _add_deadlines() -> None:
    op.create_table(
        "jobnet_deadline_cursors",
        *(sa.Column(name, Name, primary_key=True) for name in ("tenant", "jobnet")),
        sa.Column("business_date", Name, nullable=False),
        sa.Column("look_at", sa.BigInteger, nullable=False),
    )
    op.create_index("jobnet_deadline_cursors_due", "jobnet_deadline_cursors", ["look_at"])
    op.create_index("jobnet_deadline_cursors_due_by_tenant", "jobnet_deadline_cursors", ["tenant", "look_at"])
    key = ("tenant", "jobnet", "business_date")
    op.create_table(
        "jobnet_deadlines",
        *(sa.Column(name, Name, primary_key=True) for name in key),
        sa.Column("due_at", sa.BigInteger, nullable=False),
        sa.Column("missed", sa.Boolean, nullable=False),
        sa.Column("succeeded_at", sa.BigInteger),
        sa.Column("run_id", Name),
    )
    op.create_index("jobnet_deadlines_by_time", "jobnet_deadlines", ["tenant", "due_at"])
    op.create_table("jobnet_deadline_warnings", *(sa.Column(name, Name, primary_key=True) for name in key))


def _add_keyed_work() -> None:
    for name in ("lock", "debounce"):
        op.add_column("jobnet_runs", sa.Column(name, Name))
    unread, delayed = "state = 'new' AND not_before IS NULL", "state = 'new' AND not_before IS NOT NULL"
    op.drop_index("jobnet_runs_new")
    _partial("jobnet_runs_new", "jobnet_runs", "id", where=unread)
    _partial("jobnet_runs_new_by_tenant", "jobnet_runs", "tenant", "id", where=unread)
    _partial("jobnet_runs_delayed", "jobnet_runs", "not_before", "id", where=delayed)
    _partial("jobnet_runs_delayed_by_tenant", "jobnet_runs", "tenant", "not_before", "id", where=delayed)
    debounced = "debounce IS NOT NULL AND started_at IS NULL AND ended_at IS NULL"
    _partial("jobnet_runs_debounced", "jobnet_runs", "tenant", "jobnet", "debounce", where=debounced)
    by_lock = "tenant", "jobnet", "lock", "scheduled_at", "id"
    _partial("jobnet_runs_by_lock", "jobnet_runs", *by_lock, where="lock IS NOT NULL")
    reasons = op.get_bind().execute(sa.text("SELECT tenant, jobnet, reason, detail FROM jobnet_blockers")).all()
    op.drop_table("jobnet_blockers")
    blockers = op.create_table(
        "jobnet_blockers",
        *(sa.Column(name, Name, primary_key=True) for name in ("tenant", "jobnet", "lock")),
        sa.Column("reason", Name, nullable=False),
        sa.Column("detail", sa.Text, nullable=False),
    )
    op.bulk_insert(blockers, [row._asdict() | {"lock": ""} for row in reasons])
    op.create_table(
        "jobnet_rate_uses",
        sa.Column("until", sa.BigInteger, primary_key=True, autoincrement=False),
        *(sa.Column(name, Name, primary_key=True) for name in ("attempt", "resource")),
        sa.Column("tenant", Name, nullable=False),
    )


def _add_flow() -> None:
    for name in ("cancelled_twice", "has_held"):
        op.add_column("jobnet_runs", sa.Column(name, sa.Boolean))
    for name in ("overrides", "failed_job"):
        op.add_column("jobnet_runs", sa.Column(name, sa.Text))
    order = "tenant", "scheduled_at", "id"
    _partial("jobnet_runs_with_held", "jobnet_runs", *order, where="state = 'running' AND has_held")
    _partial("jobnet_runs_failing", "jobnet_runs", *order, where="ended_at IS NULL AND failed_job IS NOT NULL")
    op.add_column("jobnet_jobs", sa.Column("outputs", sa.Text))
    phases = "idle timed listening held queued sent running nested finished warning error unknown passed cancelled"
    op.create_table(
        "jobnet_items",
        *(sa.Column(name, Name, primary_key=True) for name in ("run_id", "name")),
        sa.Column("phase", Name, nullable=False),
        sa.Column("record", sa.Text, nullable=False),
        sa.Column("outputs", sa.Text),
        sa.Column("fan_out", Name),
        *(sa.Column(name, sa.Integer) for name in ("expansion", "number")),
        sa.CheckConstraint(f"phase IN {tuple(phases.split())}", "jobnet_items_phase"),
    )
    op.create_table(
        "jobnet_attempts",
        *(sa.Column(name, Name, primary_key=True) for name in ("run_id", "job")),
        sa.Column("number", sa.Integer, primary_key=True, autoincrement=False),
        sa.Column("record", sa.Text, nullable=False),
    )


def _add_sessions() -> None:
    op.create_table(
        "jobnet_sessions",
        sa.Column("digest", Name, primary_key=True),
        sa.Column("token_id", Name, nullable=False),
        sa.Column("until", sa.BigInteger, nullable=False),
    )


def _key_early_backfills() -> None:
    """One that is ahead of its cursor gets its firing's key, so that the scheduler passes over that firing."""
    connection = op.get_bind()
    ahead = sa.text(
        "SELECT min(r.id), t.key, r.scheduled_at FROM jobnet_runs r JOIN jobnet_triggers t"
        " ON t.tenant = r.tenant AND t.jobnet = r.jobnet AND t.next_at <= r.scheduled_at"
        """ AND (t.key = r."trigger" OR substr(t.key, length(t.key) - length(r."trigger")) = '/' || r."trigger")"""
        " WHERE r.origin = 'backfill' AND (r.started_at IS NOT NULL OR r.ended_at IS NULL)"
        " GROUP BY r.tenant, r.jobnet, t.key, r.scheduled_at"
    )
    for run_id, key, at in connection.execute(ahead).all():
        keyed = {"key": f"firing:{key}:{at}", "id": run_id}
        connection.execute(sa.text("UPDATE jobnet_runs SET key = :key WHERE id = :id"), keyed)
