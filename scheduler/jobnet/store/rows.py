"""The engine's records as rows, and back."""

import json
from collections.abc import Sequence
from dataclasses import fields
from hashlib import blake2b
from operator import attrgetter
from sys import intern
from typing import Any

import msgspec
from sqlalchemy import Connection, Select, func, select

from jobnet.definitions.compiled import Hold
from jobnet.engine.messages import Event, Poisoned
from jobnet.engine.records import (
    Attempt,
    Cursor,
    Expansion,
    Gap,
    Item,
    JobRun,
    Origin,
    Phase,
    Reason,
    Redo,
    Run,
    RunState,
    Voice,
    Vote,
    Waiting,
)
from jobnet.engine.records.people import in_full
from jobnet.engine.timetable.cursors import Pause
from jobnet.store import filing, tables
from jobnet_worker import values

Values = dict[str, Any]
Row = Values | Run
"""A run that `run_row` has made leaves its defaults out of its JSON, and SQL fills them in."""

to_json = json.JSONEncoder(separators=(",", ":")).encode
"""For what holds users' values. The search for a parameter depends on this spelling."""

_STATES = {each.value: each for each in RunState}
_PHASES = {each.value: each for each in Phase}
_ORIGINS = {each.value: each for each in Origin}
KEY_LENGTH = 400
_EVENT = ("tenant", "topic", "at", "params", "business_date", "fires", "taken_at", "offered_to", "involved")
_RUN = Run.__struct_fields__[:-1]
RUN_DEFAULTS = {each.name: each.default for each in msgspec.structs.fields(Run) if isinstance(each.default, str | int)}
_PARAMS, _OVERRIDES = _RUN.index("params"), _RUN.index("overrides")
_JOB = [each for each in fields(JobRun) if each.name not in ("name", "phase", "outputs")]
_TRIGGER = [each.name for each in fields(Cursor) if each.name != "retired"]
_job_values, _trigger_values = attrgetter(*(each.name for each in _JOB)), attrgetter(*_TRIGGER)
# It leaves defaults out of its JSON, which is then half as long.
_JobRecord: Any = msgspec.defstruct(
    "JobRecord", [*((each.name, Any, each.default) for each in _JOB), ("name", Any, None)], omit_defaults=True, gc=False
)

TOPIC = func.coalesce(tables.subscriptions.c.whole_topic, tables.subscriptions.c.topic)
RUNS: Select[*tuple[Any, ...]] = select(*filing.columns(_RUN))

# A subquery is one lookup a row under any statistics, which a join is not.
_jobnets_version = (
    select(tables.jobnets.c.version)
    .where(tables.jobnets.c.tenant == tables.triggers.c.tenant, tables.jobnets.c.name == tables.triggers.c.jobnet)
    .correlate(tables.triggers)
    .scalar_subquery()
)
_current_version = func.coalesce(tables.triggers.c.version, _jobnets_version)
TRIGGERS: Select[*tuple[Any, ...]] = select(
    *(_current_version if name == "version" else tables.triggers.c[name] for name in _TRIGGER)
).select_from(tables.triggers)


def short_key(text: str) -> str:
    """Text that fits an index row of PostgreSQL, beside two names."""
    if len(text) <= KEY_LENGTH:
        return text
    return f"{text[: KEY_LENGTH - 33]}#{blake2b(text.encode(), digest_size=16).hexdigest()}"


def subscription_row(cursor: Cursor, topic: str) -> Values:
    whole = topic if len(topic) > KEY_LENGTH else None
    return {"trigger_id": cursor.id, "topic": short_key(topic), "tenant": cursor.tenant, "whole_topic": whole}


def event_row(event: Event) -> Values:
    return {"id": event.id, "record": to_json({name: getattr(event, name) for name in _EVENT})}


def values_of(row: Row) -> Values:
    return dict(zip(_RUN, msgspec.structs.astuple(row), strict=False)) if isinstance(row, Run) else row


def columns_of(row: Row) -> tuple[str, ...]:
    return _RUN if isinstance(row, Run) else tuple(row)


def record_json(record: Any) -> str:
    """For jobnet's own records, in which a user's value must be `values.verbatim`."""
    return msgspec.json.encode(record).decode()


def run_row(run: Run, filed_as: str) -> Row:
    params, overrides = to_json(run.params) if run.params else None, to_json(run.overrides) if run.overrides else None
    return msgspec.structs.replace(run, jobnet=filed_as, params=params, overrides=overrides, jobs=None)


def run_of(row: Sequence[Any], strict: bool = False) -> Run:
    run = Run(*row)
    try:
        run.params = dict(values.loads(row[_PARAMS])) if run.params else None
        run.overrides = dict(values.loads(row[_OVERRIDES])) if run.overrides else None
    except (ValueError, TypeError) as error:
        if run.ended_at is None and strict:
            raise Poisoned(run) from error
        run.params = run.overrides = None
    run.state, run.origin = _STATES[run.state], _ORIGINS[run.origin]
    if run.reason or run.waited_for:
        run.reason, run.waited_for = (Reason(each) if each else None for each in (run.reason, run.waited_for))
    # SQLite's driver gives 0 or 1.
    run.again, run.announced, run.hosted = run.again == 1, run.announced == 1, run.hosted == 1
    run.rerun, run.suspended, run.cancelling = run.rerun == 1, run.suspended == 1, run.cancelling == 1
    run.cancelled_twice, run.has_held = run.cancelled_twice == 1, run.has_held == 1
    # Many runs have the same.
    run.tenant, run.jobnet, run.business_date = intern(run.tenant), intern(run.jobnet), intern(run.business_date)
    if run.parent:
        shared = run.parent, run.who, run.involved, run.node
        run.parent, run.who, run.involved, run.node = (each and intern(each) for each in shared)
    run.signalled = run.signalled == 1
    return run


def job_row(run_id: str, job: JobRun) -> Values:
    record, name = _JobRecord(*_job_values(job)), job.name
    if len(name) > KEY_LENGTH:
        record.name, name = name, short_key(name)
    if job.retry_state or job.item:
        record.retry_state, record.item = (
            values.verbatim(job.retry_state),
            values.verbatim(job.item and tuple(job.item)),
        )
    outputs = values.dumps(job.outputs).decode() if job.outputs else None
    row: Values = {
        "run_id": run_id,
        "name": name,
        "phase": job.phase,
        "record": record_json(record),
        "outputs": outputs,
    }
    if job.item and job.is_item:
        row["fan_out"], row["expansion"], row["number"] = (
            short_key(job.item.fan_out),
            job.item.expansion,
            job.item.number,
        )
    elif job.item:
        row["fan_out"] = row["expansion"] = row["number"] = None
    return row


def job_of(name: str, phase: str, text: str, outputs: str | None = None) -> JobRun:
    record = dict(values.loads(text))
    record["attempts"] = tuple(map(_attempt_of, record.get("attempts", ())))
    if outputs:
        record["outputs"] = values.load_packed(outputs)
    if "item" in record:
        record["item"] = Item(intern(record["item"][0]), *record["item"][1:])
    if "expansion" in record:
        record["expansion"] = Expansion(**record["expansion"])
    if "match" in record:  # An older record has only this part of `waiting`.
        record["waiting"] = [record.pop("match")]
    if "waiting" in record:
        record["waiting"] = Waiting(tuple(record["waiting"][0]), *record["waiting"][1:])
    if "redo" in record:
        record["redo"] = Redo(*record["redo"])
    if "asks" in record:
        record["asks"] = tuple(Hold(*each) for each in record["asks"])
    if "votes" in record:
        record["votes"] = tuple(Vote(*each)._replace(groups=tuple(each[2])) for each in record["votes"])
    # Many runs have the same.
    if "detail" in record:
        record["detail"] = intern(record["detail"]) if phase == Phase.QUEUED else record["detail"]
    return JobRun(record.pop("name", name if "item" in record else intern(name)), _PHASES[phase], **record)


def voice_of(who: str, involved: str | None, member_of: str | None) -> Voice:
    """Of a command, from those three of its columns."""
    return Voice(in_full(involved, who), None if member_of is None else frozenset(json.loads(member_of)))


def attempt_row(run_id: str, job: str, number: int, attempt: Attempt) -> Values:
    return {"run_id": run_id, "job": short_key(job), "number": number, "record": record_json(attempt)}


def attempt_of(text: str) -> Attempt:
    return _attempt_of(values.loads(text))


def _attempt_of(record: Values) -> Attempt:
    attempt = Attempt(**record)
    if attempt.started_at == attempt.sent_at:
        attempt.started_at = attempt.sent_at  # One number in memory, not two.
    attempt.state = attempt.state and _PHASES[attempt.state]
    return attempt


def trigger_row(cursor: Cursor) -> Values:
    row = dict(zip(_TRIGGER, _trigger_values(cursor), strict=True))
    row["gaps"] = to_json(cursor.gaps) if cursor.gaps else None
    row["version"] = cursor.version if cursor.retired else None
    return row


def new_trigger_row(cursor: Cursor) -> Values:
    """As `trigger_row`, in half the time, since one `apply` may make a million."""
    return {
        "id": cursor.id,
        "tenant": cursor.tenant,
        "jobnet": cursor.jobnet,
        "key": cursor.key,
        "timing": cursor.timing,
        "since": cursor.since,
        "next_at": cursor.next_at,
        "due_at": cursor.due_at,
        "count": 0,
        "pauses": cursor.pauses,
        "error": cursor.error,
        "gaps": to_json(cursor.gaps) if cursor.gaps else None,
    }


def trigger_of(row: Sequence[Any]) -> Cursor:
    """A row that cannot be read comes back with its error, for the engine to set aside."""
    columns = dict(zip(_TRIGGER, row, strict=True))
    gaps = columns.pop("gaps")
    cursor = Cursor(**columns)
    try:
        cursor.gaps = tuple(map(Gap._make, json.loads(gaps))) if gaps else ()
        cursor.awaits_run = bool(cursor.awaits_run)
        cursor.retired = bool(cursor.pauses & Pause.RETIRED.value)
    except (ValueError, TypeError) as error:
        cursor.error = f"its stored record is broken: {error}"
    return cursor


def runs(connection: Connection, query: Select[*tuple[Any, ...]]) -> list[Run]:
    return list(map(run_of, connection.execute(query)))


def cursors(connection: Connection, query: Select[*tuple[Any, ...]]) -> list[Cursor]:
    return list(map(trigger_of, connection.execute(query)))
