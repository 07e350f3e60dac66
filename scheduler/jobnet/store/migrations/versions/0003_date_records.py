"""From the second release to the third: one record for each business date, and one format for jobs' rows.

A migration imports nothing from jobnet, whose code moves on while this must not.
"""

import heapq
import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from hashlib import blake2b
from itertools import groupby, islice
from typing import Any, NamedTuple

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"

Name = sa.Text().with_variant(sa.Text(collation="C"), "postgresql")
PAGE = 10_000
SUCCEEDED = ("finished", "warning")
to_json = json.JSONEncoder(separators=(",", ":")).encode


def upgrade() -> None:
    for name in ("deadline", "deadline_left"):
        _execute(f"ALTER TABLE jobnet_runs RENAME COLUMN {name} TO start_{name}")
    _rewrite_jobs()
    _note_deletions()
    _extend_schedules()
    _leave_files_of_past_pauses()
    _spell_every_lock_as_none()
    _record_dates()


def _execute(sql: str, values: Any = None) -> Any:
    return op.get_bind().execute(sa.text(sql), values)


def _write(sql: str, rows: Iterable[dict[str, Any]]) -> None:
    rest = iter(rows)
    while page := list(islice(rest, PAGE)):
        _execute(sql, page)


def _read(table: str, columns: str, order: str, where: str = "1 = 1") -> Iterator[Any]:
    """Yields rows a page at a time. `order` must name a unique key."""
    names, start, last = order.split(", "), "", dict[str, Any]()
    while page := _execute(
        f"SELECT {order}, {columns} FROM {table} WHERE ({where}){start} ORDER BY {order} LIMIT {PAGE}", last
    ).all():
        yield from page
        start = f" AND ({order}) > ({', '.join(f':{name}' for name in names)})"
        last = dict(zip(names, page[-1], strict=False))


def _partial(name: str, table: str, *columns: str, where: str) -> None:
    op.create_index(name, table, list(columns), sqlite_where=sa.text(where), postgresql_where=sa.text(where))


def _rewrite_jobs() -> None:
    """The first release kept outputs in a job's record, and did not store `tried`. Neither release stored `worked`."""
    keys = " OR ".join(f"""record LIKE '%"{key}":%'""" for key in ("outputs", "expansion", "again"))
    several = """record LIKE '%"state":"finished"%' OR record LIKE '%"state":"warning"%'"""
    old = f"""{keys} OR record NOT LIKE '%"tried":%' OR (phase NOT IN {SUCCEEDED} AND ({several}))"""
    for table in ("jobnet_jobs", "jobnet_items"):
        rows = _read(table, "phase, record, outputs", "run_id, name", old)
        sql = f"UPDATE {table} SET record = :record, outputs = :outputs WHERE run_id = :run_id AND name = :name"
        _write(sql, filter(None, map(_rewritten, rows)))


def _rewritten(row: Any) -> dict[str, Any] | None:
    try:
        record = json.loads(row.record)
        before, attempts, outputs = dict(record), record["attempts"], record.pop("outputs", None)
        if "again" in record:
            record["retry_state"] = record.pop("again")
        last = attempts[-1] if attempts else {}
        if last.get("state") == row.phase and record.get("at", 0) <= (last["ended_at"] or 0):
            record["tried"] = True
        # The outcome of a job's last try is in its phase, where a mark may have changed it.
        earlier = attempts[:-1] if record.get("tried") else attempts
        if any(each["node"] and each["state"] in SUCCEEDED for each in earlier) or (
            "expansion" in record and _has_worked_item(row)
        ):
            record["worked"] = True
    except (ValueError, TypeError, LookupError):
        return None  # It stays as broken as it was.
    values = {"record": to_json(record), "outputs": to_json(outputs) if outputs else row.outputs}
    return None if record == before else {"run_id": row.run_id, "name": row.name, **values}


def _has_worked_item(holder: Any) -> bool:
    within = "run_id = :run AND name > :start AND name < :stop AND name NOT LIKE '%/*'"
    sql = f"""SELECT 1 FROM jobnet_items WHERE {within} AND phase IN {SUCCEEDED} AND record NOT LIKE :wait LIMIT 1"""
    start = f"{holder.name}/"[:200]
    values = {"run": holder.run_id, "start": start, "stop": start + chr(0x10FFFF), "wait": '%"node":null%'}
    return _execute(sql, values).first() is not None


def _note_deletions() -> None:
    """Where the audit no longer has the time, the jobnet counts as deleted since the last leader's last pass."""
    op.add_column("jobnet_versions", sa.Column("deleted_at", sa.BigInteger))
    gone = "SELECT version FROM jobnet_jobnets WHERE deleted"
    _execute(f"UPDATE jobnet_versions SET deleted_at = (SELECT seen_at FROM jobnet_cluster) WHERE id IN ({gone})")
    in_force = "SELECT id FROM jobnet_versions WHERE tenant = :tenant AND jobnet = :subject AND applied_at < :at"
    deletions = _execute("SELECT tenant, subject, at FROM jobnet_commands WHERE action = 'delete'").all()
    sql = f"UPDATE jobnet_versions SET deleted_at = :at WHERE id = ({in_force} ORDER BY number DESC LIMIT 1)"
    _write(sql, (row._asdict() for row in deletions))


def _extend_schedules() -> None:
    op.add_column("jobnet_triggers", sa.Column("lock", Name))
    _partial(
        "jobnet_triggers_by_lock", "jobnet_triggers", "tenant", "jobnet", "lock", "due_at", where="lock IS NOT NULL"
    )
    op.create_table(
        "jobnet_former_schedules",
        sa.Column("id", sa.BigInteger, primary_key=True, autoincrement=False),
        *(sa.Column(name, Name, nullable=False) for name in ("tenant", "jobnet", "key")),
        sa.Column("lock", Name),
        sa.Column("schedule", sa.Text, nullable=False),
        *(sa.Column(name, sa.BigInteger, nullable=False) for name in ("since", "until")),
    )
    for name, lock in (("time", []), ("lock", ["lock"])):
        op.create_index(
            f"jobnet_former_schedules_by_{name}", "jobnet_former_schedules", ["tenant", "jobnet", *lock, "until"]
        )
    locked = """SELECT j.tenant, j.name, v.body FROM jobnet_jobnets j JOIN jobnet_versions v ON v.id = j.version"""
    bodies = {
        (tenant, name): json.loads(body)
        for tenant, name, body in _execute(f"""{locked} WHERE v.body LIKE '%"lock"%'""")
    }
    schedules = _read("jobnet_triggers", "tenant, jobnet, schedule", "id", "schedule IS NOT NULL")
    rows = (
        {
            "id": row.id,
            "lock": _lock_of(body["lock"], body.get("params", {}) | json.loads(row.schedule).get("params", {})),
        }
        for row in schedules
        if "lock" in (body := bodies.get((row.tenant, row.jobnet), {}))
    )
    _write("UPDATE jobnet_triggers SET lock = :lock WHERE id = :id", rows)


def _lock_of(template: str, params: dict[str, Any]) -> str:
    def word(value: Any) -> str:
        text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
        return text if re.fullmatch(r"[\w.@:/-]+", text) else json.dumps(text, ensure_ascii=False)

    names = sorted({name.strip() for name in re.findall(r"\{([^{}]*)\}", template)})
    text = " ".join(f"{name}={word(params.get(name, ''))}" for name in names)
    return text if len(text) <= 120 else f"{text[:88]}#{blake2b(text.encode(), digest_size=16).hexdigest()}"


def _leave_files_of_past_pauses() -> None:
    """Those were passed over, and may have been dealt with by hand. They must not fire now."""
    op.add_column("jobnet_triggers", sa.Column("files_since", sa.BigInteger))
    awaiting = "id IN (SELECT trigger_id FROM jobnet_subscriptions WHERE topic LIKE 'file:%')"
    # No release stored when its last file came, so an edit of its glob takes up from the upgrade.
    _execute(f"UPDATE jobnet_triggers SET last_at = (SELECT seen_at FROM jobnet_cluster) WHERE {awaiting}")
    rows = (
        {"id": row.id, "since": max((end for _, end in json.loads(row.gaps) if end is not None), default=None)}
        for row in _read("jobnet_triggers", "gaps", "id", f"gaps IS NOT NULL AND {awaiting}")
    )
    _write("UPDATE jobnet_triggers SET files_since = :since WHERE id = :id", rows)


def _spell_every_lock_as_none() -> None:
    spellings = {"old": '"lock":"*"', "new": '"lock":""'}
    _execute("UPDATE jobnet_overrides SET record = replace(record, :old, :new)", spellings)
    pending = "action = 'override' AND done_at IS NULL"
    _execute(
        f"UPDATE jobnet_commands SET options = replace(options, :old, :new) WHERE {pending}",
        {"old": ',"*"]', "new": ',""]'},
    )


class Entry(NamedTuple):
    source: str
    lock: str
    outcome: str
    at: int = 0
    scheduled_at: int = 0
    nominal_at: int = 0
    counts_from: int = 0
    trigger: str | None = None
    origin: str | None = None
    mode: str = "any"
    started: bool = False
    by_schedule: bool = False
    awaited: str | None = None


def _record_dates() -> None:
    """From the runs that are left, and from the former rows, which only `once`, `in_order` and waivers had."""
    op.add_column("jobnet_jobnets", sa.Column("unrecorded_until", sa.BigInteger))
    _execute("UPDATE jobnet_jobnets SET unrecorded_until = pruned_until WHERE pruned_until IS NOT NULL")
    _execute("CREATE TABLE jobnet_former_dates AS SELECT * FROM jobnet_dates")
    by_date = "tenant, jobnet, business_date"
    _execute(f"CREATE INDEX jobnet_former_dates_in_order ON jobnet_former_dates ({by_date}, lock, run_id)")
    op.drop_table("jobnet_dates")
    table = op.create_table(
        "jobnet_dates",
        *(sa.Column(name, Name, primary_key=True) for name in ("tenant", "jobnet", "lock", "business_date")),
        sa.Column("entries", sa.Text, nullable=False),
        *(sa.Column(name, sa.Boolean, nullable=False) for name in ("complete", "unsettled")),
        sa.Column("success_at", sa.BigInteger),
    )
    former = _read("jobnet_former_dates", "outcome, ordered", f"{by_date}, lock, run_id")
    columns = "lock, state, reason, origin, trigger, rerun, moved_from, not_before, started_at, ended_at, schedule"
    runs = _read("jobnet_runs", columns, f"{by_date}, scheduled_at, id")
    skips = set(_execute("SELECT id FROM jobnet_overrides").scalars())
    now = _execute("SELECT seen_at FROM jobnet_cluster").scalar() or 0
    records = (
        record
        for key, rows in groupby(heapq.merge(former, runs, key=lambda row: row[:3]), lambda row: row[:3])
        for record in _records(key, list(_entries(list(rows), skips, now)))
    )
    while page := list(islice(records, PAGE)):
        op.get_bind().execute(table.insert(), page)
    op.drop_table("jobnet_former_dates")
    _partial("jobnet_dates_unsettled", "jobnet_dates", "tenant", "jobnet", "lock", "business_date", where="unsettled")


def _entries(rows: list[Any], skips: set[str], now: int) -> Iterator[Entry]:
    """Yields those of one date. A pruned run counts as having ended `now`, so that it meets no deadline."""
    runs = {row.id: row for row in rows if "id" in row._fields}
    modes = {}
    for row in (each for each in rows if "run_id" in each._fields):
        lock, mode = "" if row.lock == "*" else row.lock, "in_order" if row.ordered else "once"
        if row.run_id in runs:
            modes[row.run_id, lock] = mode
        elif row.outcome == "waived" and (not row.run_id or row.run_id in skips or row.lock == "*"):
            yield Entry(row.run_id or f"waive {lock}".strip(), lock, "waived")
        elif row.lock != "*":
            outcome = {"waived": "skipped", "live": "failed"}.get(row.outcome, row.outcome)
            origin = "firing" if outcome == "skipped" else "submission"
            # A skip that is pruned stands for the last firing of its date.
            nominal_at = 2**62 if outcome == "skipped" else 0
            yield Entry(row.run_id, lock, outcome, now, nominal_at=nominal_at, origin=origin, mode=mode)
    for run in runs.values():
        mode = modes.get((run.id, run.lock or ""), "any")
        is_delayed = run.origin != "firing" and run.not_before is not None and run.started_at is None and mode == "any"
        if (run.state == "new" and run.origin != "firing") or run.reason == "done" or (is_delayed and run.ended_at):
            continue
        at, nominal_at = run.ended_at or run.scheduled_at, run.moved_from or run.scheduled_at
        times = at, run.scheduled_at, nominal_at, run.scheduled_at if run.rerun or run.origin == "backfill" else at
        outcome = run.id, run.lock or "", _outcome(run), *times
        yield Entry(*outcome, run.trigger, run.origin, mode, run.started_at is not None, run.schedule is not None)


def _outcome(run: Any) -> str:
    if run.ended_at is None:
        return "live"
    if run.state in SUCCEEDED:
        return "succeeded"
    if run.started_at is None:
        return "skipped" if run.reason == "operator" else "failed"
    jobs = _execute("SELECT phase, record FROM jobnet_jobs WHERE run_id = :id", {"id": run.id}).all()
    if any(phase == "unknown" or re.search(r'"unknown":[1-9]\d*,"declined"', record) for phase, record in jobs):
        return "unknown"
    worked = (
        '"worked":true' in record or (phase in SUCCEEDED and '"node":null' not in record) for phase, record in jobs
    )
    return "partly_done" if any(worked) else "failed"


def _records(key: tuple[str, str, str], entries: list[Entry]) -> Iterator[dict[str, Any]]:
    """Yields the record of the whole jobnet, and that of each lock value under `once` or `in_order`."""
    by_lock: dict[str, dict[str, Entry]] = defaultdict(dict)
    for each in entries:
        for lock in ("", each.lock) if each.mode != "any" or not each.origin else ("",):
            by_lock[lock][each.source] = each
    for lock, own in by_lock.items():
        kept = list(own.values()) if len(own) <= 32 else _telling(own.values())
        settled = {each.lock for each in kept if each.outcome in ("succeeded", "waived")}
        awaited = (each.lock for each in kept if each.mode == "in_order" and each.outcome != "skipped")
        yield {
            "tenant": key[0],
            "jobnet": key[1],
            "lock": lock,
            "business_date": key[2],
            "entries": to_json(kept),
            "complete": len(own) <= 32,
            "unsettled": "" not in settled and not all(each in settled if each else settled for each in awaited),
            "success_at": max((each.counts_from for each in kept if each.outcome == "succeeded"), default=None),
        }


def _telling(entries: Iterable[Entry]) -> list[Entry]:
    kinds: dict[object, list[Entry]] = defaultdict(list)
    for each in sorted(entries, key=lambda each: max(each.scheduled_at, each.nominal_at)):
        kinds[not each.lock, each.outcome, each.mode, each.origin].append(each)
    ends = (
        (kind[0], *kind[-2:], min(kind, key=lambda each: each.at), max(kind, key=lambda each: each.counts_from))
        for kind in kinds.values()
    )
    return sorted({each for some in ends for each in some})
