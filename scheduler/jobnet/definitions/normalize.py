"""From a jobnet's checked keys to its body: defaults merged, calendars inlined, and keys checked against each other.

A value of None stands for a mistake that has been reported already.
"""

from itertools import pairwise
from math import inf

from jobnet.definitions import flow, locks, only_on
from jobnet.definitions.day_checks import check_days
from jobnet.definitions.document_keys import JOBNET_KEYS
from jobnet.definitions.expects_checks import check_expects
from jobnet.definitions.includes import check_job_count, variants
from jobnet.definitions.job_keys import JOB_KEY_FITS, JOB_KEYS, JOB_KINDS, REQUEST_KEYS
from jobnet.definitions.names import check_distinct
from jobnet.definitions.problems import Place
from jobnet.definitions.schedules import business_day_of, period_of
from jobnet.definitions.scope import Keys, Kinds, Scope
from jobnet.definitions.trigger_keys import TRIGGER_DEFAULT_FITS, TRIGGER_KEY_FITS, TRIGGER_KEYS, TRIGGER_KINDS
from jobnet.errors import BadInput
from jobnet.timing.clock_changes import DAY_SECONDS
from jobnet.timing.daily import format_clock, parse_clock
from jobnet.timing.periods import BusinessDay
from jobnet.timing.since_success import Period
from jobnet_worker.work import variable_of

_TRIGGERS = Kinds("trigger", TRIGGER_KINDS, TRIGGER_KEYS, TRIGGER_KEY_FITS)
_JOBS = Kinds("job", JOB_KINDS, JOB_KEYS, JOB_KEY_FITS)
_FAN_OUT_KEYS = ("item", "max_parallel")
_NEED_NO_CHECK = frozenset(("cron", "quartz", "every", "at", "business_day", "events"))


def normalize_jobnet(written: Keys, scope: Scope, place: Place) -> Keys:
    defaults = scope.defaults.get("jobnet") or {}
    if defaults:
        scope.growth.add(defaults, place)
    merged = {"timezone": scope.zone, "day_starts": scope.day_starts, **defaults, **written}
    if merged["day_starts"] in (None, "00:00"):
        del merged["day_starts"]
    body = {key: merged[key] for key in JOBNET_KEYS if key in merged}
    _normalize_variant(body, {}, scope, place)
    plans = {name: dict(plan) for name, plan in (body.get("plans") or {}).items() if plan is not None}
    for name, plan in plans.items():
        _normalize_variant(plan, body, scope, place.at("plans", name))
        if {**body, **plan}.get("jobs", {}) == {}:
            place.report(f"the plan {name} has no jobs", "plans", name)
    if plans:
        body["plans"] = plans
        _check_periods(plans, body, place.at("plans"))
    if body.get("jobs", {}) == {} and (body.get("triggers") or body.get("plans", {}) == {}):
        place.report(f"the jobnet {place.path[-1]} has no jobs")
    if body.get("business_dates") == "in_order":
        _check_in_order(body, place)
    if body.get("expects"):
        check_expects(body, place)
    if body.get("lock"):
        _check_lock(body, place)
    if "deadline" in body or plans:
        _check_deadlines(body, place)
    return body


def _check_deadlines(body: Keys, place: Place) -> None:
    for path, keys in variants(body):
        in_force = {**body, **keys}
        if not (deadline := in_force.get("deadline")):
            continue
        at = deadline.get("at") if isinstance(deadline, dict) else deadline
        if at and "deadline" in keys and (day_starts := body.get("day_starts")):
            _check_business_times({"deadline": [at]}, "deadline", day_starts, place.at(*path))
        if "deadline" not in keys or not at or (isinstance(deadline, dict) and "calendar" in deadline):
            continue
        owners = [in_force] if path else [each for _, each in variants(body)]
        triggers = [trigger for each in owners for trigger in (each.get("triggers") or {}).values()]
        if all(trigger.keys() & {"events", "since_success"} for trigger in triggers):
            place.report(
                "with no trigger on the clock, a date that gets no run would pass unnoticed; say which dates need one,"
                f' as in deadline: {{at: "{at}", calendar: NAME}}',
                *path,
                "deadline",
            )


def _check_in_order(body: Keys, place: Place) -> None:
    for path, keys in variants(body):
        if keys.get("overlap") not in (None, "wait"):
            place.report(
                f"in_order runs every date in turn, so it does not go with overlap: {keys['overlap']}", *path, "overlap"
            )
        for name, trigger in (keys.get("triggers") or {}).items():
            if trigger.get("coalesce"):
                place.report(
                    "in_order runs every date in turn, so it does not go with coalesce", *path, "triggers", name
                )


def _check_lock(body: Keys, place: Place) -> None:
    owners = [each for _, keys in variants(body) for each in (keys, *(keys.get("triggers") or {}).values())]
    declared = {name for each in owners for name in each.get("params") or ()}.union(body.get("expects") or ())
    for name in locks.names_in(body["lock"]):
        if name not in declared:
            advice = place.hint(name, declared) or "; declare it under the jobnet's params"
            place.report(f"the lock names {name}, which is no parameter{advice}", "lock")


def _normalize_variant(keys: Keys, base: Keys, scope: Scope, place: Place) -> None:
    """Settle the triggers and jobs of a jobnet, or of a plan of the jobnet `base`."""
    zone = keys.get("timezone") or base.get("timezone") or "UTC"
    day_starts = keys.get("day_starts") or base.get("day_starts")
    if keys.get("triggers"):
        inside = place.at("triggers")
        keys["triggers"] = {
            name: trigger
            if _is_normal(trigger, scope) and not day_starts
            else normalize_trigger(trigger, zone, scope, inside.at(name), day_starts)
            for name, trigger in keys["triggers"].items()
        }
    if isinstance(deadline := keys.get("deadline"), dict) and deadline.get("calendar") is not None:
        calendar = scope.find_calendar(deadline["calendar"], place.at("deadline", "calendar"))
        keys["deadline"] = deadline | {"calendar": calendar}
        scope.growth.add(calendar, place)
    if keys.get("jobs"):
        keys["jobs"] = {
            name: _normalize_job(job, zone, day_starts, scope, place.at("jobs", name))
            for name, job in keys["jobs"].items()
        }
    in_force = {**base, **keys}
    if in_force.get("jobs") and ("jobs" in keys or "serial" in keys):
        _check_flow(in_force["jobs"], bool(in_force.get("serial")), place.at("jobs"))
    _check_shell_variables(in_force, keys, place)
    if params := in_force.get("params"):
        for group in ("triggers", "jobs"):
            for name, each in (in_force.get(group) or {}).items():
                try:
                    if each and each.get("params"):
                        check_distinct({**params, **each["params"]})
                except BadInput as error:
                    place.report(error, group, name, "params")


def _check_shell_variables(in_force: Keys, written: Keys, place: Place) -> None:
    """A shell reads only the ASCII start of such a name, and would go on with a wrong value."""
    for name, job in (written.get("jobs") or {}).items():
        line = job.get("run")
        if not isinstance(line, str) or line.isascii():
            continue
        owners = (in_force, job, *(in_force.get("triggers") or {}).values())
        declared = {param for each in owners for param in each.get("params") or ()}.union(in_force.get("expects") or ())
        for param in sorted(each for each in declared if not each.isascii()):
            variable = variable_of(param)
            if f"${variable}" in line or f"${{{variable}" in line:
                place.report(
                    f"a shell cannot read ${variable}; give the parameter {param} an ASCII name", "jobs", name, "run"
                )


def _is_normal(trigger: Keys | None, scope: Scope) -> bool:
    """Most triggers of a large file are one key, which nothing can contradict."""
    return trigger is not None and len(trigger) == 1 and trigger.keys() <= _NEED_NO_CHECK and not scope.defaults


def normalize_trigger(
    written: Keys | None, zone: str, scope: Scope, place: Place, day_starts: str | None = None
) -> Keys:
    merged = None if written is None else _TRIGGERS.merge(written, scope, place)
    if written is None or merged is None:
        return {}
    kind, fits = merged[0], TRIGGER_DEFAULT_FITS
    keys = {key: value for key, value in merged[1].items() if key in written or kind in fits.get(key, (kind,))}
    if keys.get("calendar") is not None:
        keys["calendar"] = scope.find_calendar(keys["calendar"], place.at("calendar"))
        scope.growth.add(keys["calendar"], place)
    check_days(kind, keys, written, place)
    if keys.get("begins") and keys.get("ends"):
        _check_period(keys, business_day_of(keys.get("timezone") or zone, day_starts), place)
    if day_starts and kind != "since_success":
        _check_business_times(keys, kind if kind == "business_day" else "time", day_starts, place)
    if kind == "nth_business_day" and "time" not in keys:
        place.report('nth_business_day needs a time, such as time: "09:00"', kind)
    elif kind == "since_success" and keys[kind]:
        _normalize_since_success(keys, written, place)
    return keys


def _check_business_times(keys: Keys, key: str, day_starts: str, place: Place) -> None:
    for time in keys.get(key) or ():
        if time < day_starts:
            overnight = format_clock(parse_clock(time) + DAY_SECONDS)
            place.report(f"the business day starts at {day_starts}, so write {time} as {overnight}", key)


def _normalize_since_success(keys: Keys, written: Keys, place: Place) -> None:
    if Period.parse(keys["since_success"]).within_a_day:
        if "exclude" not in keys:
            place.report(
                "since_success in minutes or hours needs exclude: the hours in which it must not run, or [] for none",
                "since_success",
            )
        if keys.pop("time", None) and "time" in written:
            place.report("time needs a since_success period of days or longer", "time")
    elif (times := keys.get("time")) and (len(times) > 1 or times[0] >= "24"):
        place.report("since_success takes one time, from 00:00 to 23:59", "time")


def _check_period(keys: Keys, day: BusinessDay, place: Place) -> tuple[float, float]:
    begins, ends = period_of(keys, day)[:2]
    if begins is not None and ends is not None and ends <= begins:
        place.report(f"ends ({keys['ends']}) is not after begins ({keys['begins']})", "ends")
    return -inf if begins is None else begins, inf if ends is None else ends


def _check_periods(plans: dict[str, Keys], body: Keys, place: Place) -> None:
    def day_of(plan: Keys) -> BusinessDay:
        return business_day_of(plan.get("timezone") or body["timezone"] or "UTC", body.get("day_starts"))

    periods = sorted(
        (*_check_period(plan, day_of(plan), place.at(name)), name)
        for name, plan in plans.items()
        if plan.get("begins", "") is not None and plan.get("ends", "") is not None
    )
    for (_, ends, earlier), (begins, _, later) in pairwise(periods):
        if begins < ends:
            cause = f"the plans {earlier} and {later} overlap (a bare date in ends includes that day)"
            place.report(cause, later, "begins")


def _normalize_job(written: Keys | None, zone: str, day_starts: str | None, scope: Scope, place: Place) -> Keys:
    merged = None if written is None else _JOBS.merge(written, scope, place)
    if written is None or merged is None:
        return {"after": written.get("after")} if written else {}
    kind, keys = merged
    if "for_each" not in keys and keys.keys() & _FAN_OUT_KEYS:
        keys = {key: value for key, value in keys.items() if key not in _FAN_OUT_KEYS}
        for key in _FAN_OUT_KEYS:
            if key in written:
                place.report(f"{key} needs for_each", key)
    if keys.get("only_on"):
        rules = only_on.normalize_rules(
            keys["only_on"],
            day_starts,
            scope,
            place.at("only_on"),
            lambda rule, scope, place: normalize_trigger(rule, zone, scope, place, day_starts),
        )
        keys = keys | {"only_on": rules}
    if keys.get("always"):
        for key in ("when", "recovers"):
            if written.get(key):
                place.report(f"{key} does not go with always, which runs the job whatever came before", key)
    if written.get("retry_on") and "retries" not in keys:
        place.report("retry_on needs retries, which says how often", "retry_on")
    if "shell" in keys and isinstance(keys.get("run"), list):
        keys = {key: value for key, value in keys.items() if key != "shell"}
        if "shell" in written:
            place.report("shell does not go with a list under run, which is executed without one", "shell")
    if "$" in str((keys.get("env") or {}).get("PATH")) and not keys.get("expand_env"):
        place.report("PATH holds a $, which is not expanded; add expand_env: true to this job or to defaults", "env")
    if kind == "http" and keys["http"] is not None:
        request = _request(keys, written, place)
        keys = {key: value for key, value in keys.items() if key not in REQUEST_KEYS} | {"http": request}
    for resource in keys.get("uses") or ():
        if resource not in scope.resources:
            advice = place.hint(resource, scope.resources) or "; declare it under resources"
            place.report(f"there is no resource {resource}{advice}", "uses")
    return keys


def _request(keys: Keys, written: Keys, place: Place) -> Keys:
    inside = keys["http"] if isinstance(keys["http"], dict) else {"url": keys["http"]}
    for key in REQUEST_KEYS:
        if key in inside and key in written:
            place.report(f"{key} is given both inside http and beside it", key)
    request = {key: keys[key] for key in REQUEST_KEYS if key in keys} | inside
    if "body" in request and "json" in request:
        place.report("a request takes body or json, not both", "http")
    request.setdefault("method", "POST" if "body" in request or "json" in request else "GET")
    return {key: request[key] for key in ("url", *REQUEST_KEYS) if key in request}


def _check_flow(jobs: dict[str, Keys], serial: bool, place: Place) -> None:
    try:
        check_job_count(len(jobs))
    except BadInput as error:
        return place.report(error)
    after = flow.predecessors(jobs, serial)
    for name, earlier in after.items():
        for missing in [each for each in earlier if each not in jobs]:
            key, verb = ("recovers", "recover") if missing == jobs[name].get("recovers") else ("after", "follow")
            place.report(f"there is no job {missing} for {name} to {verb}{place.hint(missing, jobs)}", name, key)
            after[name] = tuple(each for each in earlier if each in jobs)
    after = flow.with_recoveries(jobs, after)
    for cycle in flow.cycles(after) if any(after.values()) else ():
        shown = cycle if len(cycle) <= 10 else [*cycle[:5], "...", *cycle[-4:]]
        cause = f"the jobs form a cycle: {' after '.join([*shown, cycle[0]])}"
        if any(jobs[name].get("recovers") for name in cycle):
            cause += " (a job's followers wait for the one that recovers it)"
        place.report(cause + (" (serial chains them as written)" if serial else ""), cycle[0], "after")
    return None
