"""Turns a stored body into the form that the engine reads. The body is trusted: the reader made it."""

import json
from collections.abc import Mapping
from dataclasses import fields, replace
from functools import lru_cache
from typing import Any, cast, get_args

from jobnet.definitions import flow, locks
from jobnet.definitions.compiled import (
    DEFAULT_SETTLE,
    EACH,
    Action,
    Condition,
    Deadline,
    Definition,
    FanOut,
    Hold,
    Job,
    JobKind,
    Plan,
    Trigger,
    TriggerKind,
    with_items,
)
from jobnet.definitions.distinct import with_those_above
from jobnet.definitions.exit_codes import codes_of
from jobnet.definitions.expects import expects_of
from jobnet.definitions.includes import events_of
from jobnet.definitions.params import Params
from jobnet.definitions.schedules import business_day_of, calendar_of, period_of, schedule_of
from jobnet.timing.daily import format_clock, parse_clock
from jobnet.timing.instants import SECOND, Duration, parse_duration
from jobnet.timing.periods import ALWAYS, Period
from jobnet.timing.schedule import Fired, Schedule
from jobnet_worker.work import KINDS, Work, work_of

_TRIGGER_KINDS = frozenset(get_args(TriggerKind))
_JOB_KINDS: tuple[JobKind, ...] = get_args(JobKind)
_WORK_KEYS = {kind: [each.name for each in fields(record)] for kind, record in KINDS.items()} | {"http": ["http"]}
"""The keys of a job that go to the worker. A body holds the fields of a request together, under `http`."""
_FLOW_KEYS = (
    *("after", "when", "only_on", "always", "recovers", "for_each"),
    *("hold", "offset", "delay", "restart", "reschedule"),
)
_NOTICES = frozenset(("error", "missed", "late", "at_risk"))


def compile_body(body: dict[str, Any], fired: Mapping[str, Fired] = {}) -> Definition:
    """`fired` is by trigger key."""
    included = body.get("included", {})
    own = _plan(body, ALWAYS, _unfold(body, included))
    plans: list[Plan] = []
    triggers, replacing = {}, []
    for name, changes in body.get("plans", {}).items():
        keys = {**body, **changes}
        period = period_of(changes, business_day_of(keys["timezone"], keys.get("day_starts")), name)
        # A 25:00 firing can be in one plan by its date and in the next by its time. The first that is written has it.
        rivals = tuple(each.period for each in plans if _may_share_a_night(each.period, period))
        same_jobs = "jobs" not in changes and "serial" not in changes
        plans.append(_plan(keys, period, (own.jobs, own.order) if same_jobs else _unfold(keys, included)))
        if "triggers" in changes or keys["timezone"] != body["timezone"]:
            replacing.append(period)
            for each, trigger in keys.get("triggers", {}).items():
                triggers[f"{name}/{each}"] = _trigger(each, trigger, keys, period, rivals)
    replaced_by = tuple(replacing)
    own_triggers = {
        name: _trigger(name, trigger, body, None, replaced_by) for name, trigger in body.get("triggers", {}).items()
    }
    triggers = own_triggers | triggers
    for key in fired.keys() & triggers.keys():
        triggers[key] = replace(triggers[key], schedule=triggers[key].schedule.without(fired[key]))
    return Definition(
        body.get("description", ""),
        own,
        tuple(plans),
        with_those_above(triggers),
        body.get("business_dates", "any"),
        locks.names_in(body["lock"]) if "lock" in body else (),
        body.get("was"),
        expects_of(body),
    )


def _may_share_a_night(one: Period, other: Period) -> bool:
    return any(a.last and not b.first and b.begins is not None for a, b in ((one, other), (other, one)))


def _plan(keys: Mapping[str, Any], period: Period, unfolded: tuple[dict[str, Job], tuple[str, ...]]) -> Plan:
    late, notify = keys.get("late", {}), keys.get("notify", {})
    day = business_day_of(keys["timezone"], keys.get("day_starts"))
    return Plan(
        name=period.plan,
        period=period,
        day=day,
        zone=day.zone,
        overlap=keys.get("overlap", "wait"),
        max_runs=keys.get("max_runs"),
        priority=keys.get("priority", 0),
        agent=keys.get("agent"),
        params=keys.get("params", {}),
        late_start=_duration(late, "start"),
        late_end=_duration(late, "end"),
        deadline=_deadline(keys["deadline"]) if "deadline" in keys else None,
        notify_to=tuple(notify.get("to", ())),
        notify_when=frozenset(notify["when"]) if "when" in notify else _NOTICES,
        notify_lines=notify.get("output"),
        jobs=unfolded[0],
        order=unfolded[1],
        guards=tuple(name for name, job in unfolded[0].items() if _may_ask(job)),
    )


def _may_ask(job: Job) -> bool:
    return any(each.hold or each.submits for each in with_items([job]))


def _hold(written: bool | Mapping[str, Any]) -> Hold | None:
    if isinstance(written, bool):
        return Hold() if written else None
    return Hold(written["by"], written.get("count", 1))


def _deadline(written: str | Mapping[str, Any]) -> Deadline:
    keys: Mapping[str, Any] = {"at": written} if isinstance(written, str) else written
    return Deadline(parse_clock(keys["at"], hours=48), calendar_of(keys["calendar"]) if "calendar" in keys else None)


def _trigger(
    name: str, keys: Mapping[str, Any], jobnet: Mapping[str, Any], plan: Period | None, replaced_by: tuple[Period, ...]
) -> Trigger:
    schedule, timing = schedule_of(keys, jobnet["timezone"], jobnet.get("day_starts"), plan, replaced_by)
    (kind,) = _TRIGGER_KINDS.intersection(keys)
    start_within, events = keys.get("start_within"), keys.get("events")
    return Trigger(
        name=name,
        kind=kind,
        timing=timing,
        schedule=schedule.without(keys["fired"]) if "fired" in keys else schedule,
        params=keys.get("params", {}),
        start_within=start_within if start_within in (None, "next", "forever") else parse_duration(start_within),
        coalesce=keys.get("coalesce", False),
        catch_up=keys.get("catch_up", True),
        jitter=parse_duration(keys["jitter"]) if "jitter" in keys else 0,
        count=keys.get("count"),
        conditions=tuple(_condition(each, False) for each in events.get("all") or events["any"]) if events else (),
        needs_all=bool(events and "all" in events),
        was=keys.get("was"),
    )


@lru_cache(maxsize=4096)
def compile_schedule(name: str, text: str, day_starts: int) -> Trigger:
    """A run-time schedule, from its keys as JSON. It has a zone of its own, and no plan rests it."""
    keys = json.loads(text)
    jobnet = {"timezone": keys["timezone"], "day_starts": format_clock(day_starts) if day_starts else None}
    return _trigger(name, keys, jobnet, None, ())


def _condition(keys: Mapping[str, Any], existing: bool) -> Condition:
    if "file" in keys:
        settle = parse_duration(keys["settle"]) if "settle" in keys else DEFAULT_SETTLE
        return Condition(
            "file", keys["file"], keys.get("agent"), settle=settle, existing=keys.get("existing", existing)
        )
    if "signal" in keys:
        return Condition("signal", keys["signal"], match=tuple(keys.get("match", ())))
    return Condition(
        "jobnet", keys["jobnet"], if_due=bool(keys.get("if_due")), within=_duration(keys, "within"), job=keys.get("job")
    )


def _unfold(keys: Mapping[str, Any], included: Mapping[str, Any]) -> tuple[dict[str, Job], tuple[str, ...]]:
    jobs: dict[str, Job] = {}
    order = _add_jobs(jobs, keys, included, None, {})
    return jobs, tuple(order)


def _add_jobs(
    jobs: dict[str, Job],
    jobnet: Mapping[str, Any],
    included: Mapping[str, Any],
    parent: Job | None,
    imposed: Params,
) -> list[str]:
    """Add one jobnet's jobs as written, and return them in the order of the flow. It recurses only for includes."""
    prefix = f"{parent.name}/" if parent else ""
    written = jobnet.get("jobs", {})
    after = flow.predecessors(written, jobnet.get("serial", False))
    waits_for = flow.with_recoveries(written, after)
    followers, recovered_by = flow.followers(waits_for), flow.recoverers(written)
    expects = {**(parent.expects if parent else {}), **expects_of(jobnet)}
    nested: dict[str, list[str]] = {}
    for name, keys in written.items():
        kind = next(kind for kind in _JOB_KINDS if kind in keys)
        inner = included[keys["include"]] if kind == "include" and "for_each" not in keys else None
        follows = tuple([prefix + each for each in after[name]])
        jobs[prefix + name] = job = Job(
            name=prefix + name,
            kind=kind,
            pattern=prefix + name,
            rank=len(jobs),
            after=follows,
            waits_for=follows if waits_for is after else tuple([prefix + each for each in waits_for[name]]),
            followers=tuple([prefix + each for each in followers[name]]),
            parent=parent.name if parent else None,
            children=tuple(f"{prefix}{name}/{each}" for each in inner["jobs"]) if inner else (),
            when=_actions(**keys.get("when", {})),
            only_on=_days(keys["only_on"], jobnet) if "only_on" in keys else (),
            always=keys.get("always", False),
            spared=keys.get("always", False) or bool(parent and parent.spared),
            recovers=prefix + keys["recovers"] if "recovers" in keys else None,
            recovers_when=keys.get("when", {}).get("error", "activate"),
            recovered_by=tuple([prefix + each for each in recovered_by.get(name, ())]),
            fan_out=None,
            params=keys.get("params", {}) | imposed,
            expects=expects,
            work=_work(kind, keys) if kind in KINDS else None,
            awaits=tuple(_condition(each, True) for each in events_of(keys)) if kind == "wait_for" else (),
            submits=keys.get("submit"),
            priority=keys.get("priority"),
            agent=keys.get("agent", parent.agent if parent else None),
            uses=tuple(keys.get("uses", ())),
            queueless=keys.get("queueless", False),
            timeout=_duration(keys, "timeout"),
            idle_timeout=_duration(keys, "idle_timeout"),
            api=keys.get("api", False),
            grace=parse_duration(keys["grace"]) if "grace" in keys else 5 * SECOND,
            retries=keys.get("retries", 0),
            retry_delay=parse_duration(keys["retry_delay"]) if "retry_delay" in keys else 10 * SECOND,
            backoff=keys.get("backoff", 1.0),
            max_retry_delay=_duration(keys, "max_retry_delay"),
            retry_on=frozenset(_codes(keys["retry_on"])) if "retry_on" in keys else None,
            idempotent=keys.get("idempotent", False),
            hold=_hold(keys.get("hold", False)),
            offset=_duration(keys, "offset") or 0,
            delay=_duration(keys, "delay") or 0,
            restart=keys.get("restart", True),
            reschedule=keys.get("reschedule", True),
        )
        if "for_each" in keys:
            jobs[job.name] = replace(job, fan_out=_fan_out(job, keys, included, imposed))
        elif inner:
            nested[name] = _add_jobs(jobs, inner, included, job, inner.get("params", {}) | job.params)
    return [each for name in flow.in_order(waits_for) for each in (prefix + name, *nested.get(name, ()))]


def _days(rules: list[dict[str, Any]], jobnet: Mapping[str, Any]) -> tuple[Schedule, ...]:
    return tuple(schedule_of(rule, jobnet["timezone"], jobnet.get("day_starts"))[0] for rule in rules)


def _fan_out(job: Job, keys: Mapping[str, Any], included: Mapping[str, Any], imposed: Params) -> FanOut:
    """The job itself keeps the keys that say whether and when it starts. Its items get the rest."""
    jobs: dict[str, Job] = {}
    of_an_item = {key: value for key, value in keys.items() if key not in _FLOW_KEYS}
    order = _add_jobs(jobs, {"jobs": {EACH: of_an_item}}, included, job, imposed)
    return FanOut(
        keys["for_each"], keys.get("item", "item"), keys.get("max_parallel"), tuple(map(jobs.__getitem__, order))
    )


def _work(kind: JobKind, keys: Mapping[str, Any]) -> Work:
    work = {key: keys[key] for key in _WORK_KEYS[kind] if key in keys}
    if "warn_codes" in work:
        work["warn_codes"] = _codes(work["warn_codes"])
    return work_of(work)


def _codes(written: list[int | str]) -> list[int]:
    return sorted({code for each in written for code in codes_of(each)})


@lru_cache(maxsize=1024)
def _actions(**written: str) -> dict[str, Action]:
    finished, error = written.get("finished", "activate"), written.get("error", "error")
    defaults = {"finished": finished, "warning": finished, "error": error, "unknown": error, "passed": "pass"}
    widest_first = sorted((key for key in written if key[0].isdigit()), key=lambda key: -len(codes_of(key)))
    by_code = {str(code): written[key] for key in widest_first for code in codes_of(key)}
    return cast(dict[str, Action], defaults | written | by_code)


def _duration(keys: Mapping[str, Any], key: str) -> Duration | None:
    return parse_duration(keys[key]) if key in keys else None
