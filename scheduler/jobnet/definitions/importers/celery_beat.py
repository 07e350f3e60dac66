"""Turns each entry of Celery beat into triggers and a job."""

import json
from collections.abc import Collection
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from itertools import groupby
from typing import Any, cast
from zoneinfo import ZoneInfo

from celery import Celery
from celery.schedules import crontab, schedule

from jobnet.definitions.importers.beat_entries import (
    Entry,
    configured_entries,
    django_setting,
    last_runs,
    stored_entries,
)
from jobnet.definitions.importers.beat_groups import Converted
from jobnet.definitions.importers.beat_jobnets import add_jobnets
from jobnet.definitions.importers.draft import Draft
from jobnet.definitions.importers.zones import machine_zone
from jobnet.definitions.preview import next_fire_times
from jobnet.errors import BadInput
from jobnet.timing.instants import parse_zone

_HEADING = [
    "Imported from Celery beat. As under beat, runs may overlap and an outage is made up for by one run.",
    "The tasks need their app: pass --app to `jobnet up` or `jobnet worker`.",
]
_WEEKDAYS = ("sun", "mon", "tue", "wed", "thu", "fri", "sat")
_DAY, _HOUR, _MINUTE = timedelta(days=1), timedelta(hours=1), timedelta(minutes=1)


def import_celery_beat(
    app: Celery,
    *,
    now: datetime,
    database_url: str | None = None,
    timezone: str | None = None,
    send: bool = False,
    grouped: bool = False,
) -> Draft:
    """`timezone` stands in for the machine's, which Celery uses if it has no zone and `enable_utc` is off.

    With `send`, every task goes to the app's own workers, and not only those that a jobnet worker could not run.
    With `grouped`, entries that differ only in their arguments and times become run-time schedules of one jobnet.
    """
    app_zone = app.conf.timezone or ("UTC" if app.conf.enable_utc else machine_zone(timezone))
    draft = Draft(_HEADING, parse_zone(str(app_zone)).key)
    draft.notes += _app_notes(app, database_url, send)
    ran = {} if database_url else last_runs(app)
    configured = [replace(entry, last_run_at=ran.get(entry.name)) for entry in configured_entries(app)]
    converted: list[Converted | tuple[str, str]] = []
    for entry in _merged(configured, stored_entries(database_url) if database_url else []):
        try:
            if entry.fault:
                raise BadInput(entry.fault)
            triggers = _triggers(entry, draft.timezone, app.conf.beat_cron_starting_deadline, now)
            job = _job(entry) | _sending(entry, app, send)
            notes = _entry_notes(entry, app, "send" in job and not send, "send" in job)
            if _is_overdue(entry, draft.timezone, app.conf.beat_cron_starting_deadline, now):
                notes.append("it is overdue, so it runs as soon as it is applied, as it would under beat")
            converted.append(Converted(entry, triggers, job, notes))
        except BadInput as error:
            converted.append((entry.name, str(error)))
    add_jobnets(draft, converted, app, grouped)
    return draft


def _merged(configured: list[Entry], stored: list[Entry]) -> list[Entry]:
    """At its start, beat writes `beat_schedule` over the rows of the same names, except for what only a row can say."""
    entries = {entry.name: entry for entry in stored}
    for entry in configured:
        row = entries.get(entry.name, entry)
        kept = ("description", "enabled", "one_off", "start_time", "expires", "last_run_at", "changed_at")
        entries[entry.name] = replace(entry, **{key: getattr(row, key) for key in kept})
    return list(entries.values())


def _app_notes(app: Celery, database_url: str | None, send: bool) -> list[str]:
    notes = []
    scheduler = str(app.conf.beat_scheduler)
    if "django_celery_beat" in scheduler or "django_celery_beat" in django_setting("INSTALLED_APPS", ()):
        if not database_url:
            notes.append("django-celery-beat's tables were not read; give --database-url to import them")
        elif not django_setting("USE_TZ", True):
            notes.append(
                "USE_TZ is off, and stored times without a zone were read as UTC; check `at`, `begins`, `ends`"
            )
    elif not scheduler.startswith("celery.beat"):
        notes.append(f"entries kept by the scheduler {scheduler} were not read")
    if app.conf.task_routes and not send:
        notes.append("task_routes holds for jobs with `send`; any node may run the others, unless they name an `agent`")
    if app.conf.result_expires and str(app.conf.result_backend).startswith(("db+", "django-db", "file", "mongodb")):
        notes.append("beat runs celery.backend_cleanup daily by itself; if it is not listed here, add a jobnet for it")
    return notes


def _queue_of(entry: Entry) -> str | None:
    queue = entry.options.get("queue")
    return str(getattr(queue, "name", queue)) if queue else None


def _served_elsewhere(entry: Entry, app: Celery) -> str | None:
    """Why a plain `celery -A APP worker` would not run it."""
    if entry.task not in app.tasks:
        return f"the app has no task {entry.task}"
    served = {queue.name for queue in app.conf.task_queues or ()} or {app.conf.task_default_queue}
    queue = _queue_of(entry) or getattr(app.tasks[entry.task], "queue", None)
    if not queue:
        try:
            queue = app.amqp.router.route({}, entry.task, entry.args or (), entry.kwargs or {})["queue"].name
        except Exception as error:  # A router is the app's own code.
            raise BadInput(f"the app cannot route it ({type(error).__name__}: {error})") from None
    return None if queue in served else f"the app's workers do not serve the queue {queue} by default"


def _sending(entry: Entry, app: Celery, always: bool) -> dict[str, Any]:
    if not always and not _served_elsewhere(entry, app):
        return {}
    keys: dict[str, Any] = {"queue": queue} if (queue := _queue_of(entry)) else {}
    if getattr(app.tasks.get(entry.task), "ignore_result", app.conf.task_ignore_result):
        keys["wait"] = False
    return {"send": keys or True}


def _entry_notes(entry: Entry, app: Celery, explain: bool, sent: bool) -> list[str]:
    notes = []
    if explain:
        notes.append(
            f"{_served_elsewhere(entry, app)}, so it is sent to the app's broker; keep the workers that run it"
        )
    if not sent and (queue := _queue_of(entry)):
        notes.append(f"queue {queue} is not carried; to limit the nodes, give them a --group and name it as `agent`")
    carried = ("queue", "expires", "expire_seconds")
    if lost := [key for key, value in entry.options.items() if key not in carried and value not in (None, "", {})]:
        notes.append(f"these options are not carried: {', '.join(lost)}")
    if isinstance(entry.schedule, schedule) and entry.schedule.relative:
        notes.append("`relative` rounds only the first time here; the rest follow at the exact interval")
    return notes


def _job(entry: Entry) -> dict[str, Any]:
    try:
        arguments = {"args": list(entry.args or ()), "kwargs": dict(entry.kwargs or {})}
        arguments = json.loads(json.dumps(arguments, allow_nan=False))
    except (TypeError, ValueError) as error:
        raise BadInput(f"its arguments are not plain JSON ({error})") from None
    return {"task": entry.task} | {key: value for key, value in arguments.items() if value}


def _is_overdue(entry: Entry, file_zone: str, cron_deadline: float | None, now: datetime) -> bool:
    """Whether a beat that started now would send it at once."""
    ends = entry.options.get("expires") if isinstance(entry.options.get("expires"), datetime) else entry.expires
    if not entry.enabled or (entry.start_time and entry.start_time > now) or (ends and ends.astimezone(UTC) <= now):
        return False
    timing = entry.schedule
    if isinstance(timing, datetime):
        return timing <= now
    # django-celery-beat counts a row that has never run from its last change, or takes it as due at its start_time.
    last = entry.last_run_at or entry.start_time or entry.changed_at
    if last is None:
        return False
    if isinstance(timing, schedule):
        period: timedelta = cast(Any, timing).run_every
        return bool(entry.start_time and not entry.last_run_at) or last.astimezone(UTC) + period <= now
    if cron_deadline is not None:
        last = max(last, now - timedelta(seconds=cron_deadline))
    keys = _calendar_trigger(timing) | {"timezone": entry.timezone or file_zone}
    return any(due <= now for due in next_fire_times(keys, after=last, count=1))


def _triggers(entry: Entry, file_zone: str, cron_deadline: float | None, now: datetime) -> dict[str, dict[str, Any]]:
    trigger = _trigger(entry, file_zone, cron_deadline, now)
    if not _is_overdue(entry, file_zone, cron_deadline, now):
        return {"schedule": trigger}
    # Without `begins`, an interval first fires at `apply`, however long after the import that is.
    if "every" in trigger:
        return {"schedule": {key: value for key, value in trigger.items() if key != "begins"}}
    once = {"every": "1d", "count": 1} | {key: trigger[key] for key in ("timezone", "ends") if key in trigger}
    return {"schedule": once} if "at" in trigger else {"schedule": trigger, "overdue": once}


def _trigger(entry: Entry, file_zone: str, cron_deadline: float | None, now: datetime) -> dict[str, Any]:
    zone = parse_zone(entry.timezone or file_zone)
    expiry = entry.options.get("expires") or entry.options.get("expire_seconds")
    ends = expiry if isinstance(expiry, datetime) else entry.expires
    waits = [expiry.total_seconds() if isinstance(expiry, timedelta) else expiry]

    timing = entry.schedule
    # A subclass that decides for itself when it is due means something that its fields do not tell.
    standard = getattr(type(timing), "is_due", type(timing)).__module__.startswith(("celery.", "django_celery_beat."))
    trigger: dict[str, Any]
    if isinstance(timing, datetime):
        trigger = {"at": _time(max(timing, entry.start_time or timing), zone)}
        if timing < now and not entry.enabled:
            raise BadInput(f"it is disabled, and its one time, {trigger['at']}, has passed")
    elif standard and isinstance(timing, crontab):
        trigger = _calendar_trigger(timing)
        waits.append(cron_deadline)
        if entry.one_off:
            after = max(now, (entry.start_time or now) - timedelta.resolution)
            [first] = next_fire_times(trigger | {"timezone": zone.key}, after=after, count=1)
            trigger = {"at": _time(first, zone)}
        elif entry.start_time:
            trigger["begins"] = _time(entry.start_time, zone)
    elif standard and isinstance(timing, schedule):
        trigger = _interval_trigger(entry, timing, zone, now)
    else:
        raise BadInput(f"no trigger equals a {type(timing).__name__} schedule")

    if zone.key != file_zone:
        trigger["timezone"] = zone.key
    if ends:
        trigger["ends"] = _time(ends, zone)
    if seconds := [wait for wait in waits if isinstance(wait, int | float)]:
        trigger["start_within"] = _duration(timedelta(seconds=max(1, round(min(seconds)))))
        if "cron" in trigger or "datetime" in trigger:
            trigger["coalesce"] = True
    if not entry.enabled:
        trigger["enabled"] = False
    return trigger


def _interval_trigger(entry: Entry, timing: Any, zone: ZoneInfo, now: datetime) -> dict[str, Any]:
    period: timedelta = timing.run_every
    if period <= timedelta():
        raise BadInput("its interval is not longer than zero")
    trigger: dict[str, Any] = {"every": _duration(period)}
    # Beat waits one interval before the first run, and `every` does not. That matters once the interval is long.
    begins = (entry.last_run_at or entry.changed_at or now).astimezone(UTC) + period
    if entry.start_time and (not entry.last_run_at or begins < entry.start_time):
        begins = entry.start_time
    if timing.relative:
        rounded = (("hour", _DAY), ("minute", _HOUR), ("second", _MINUTE))
        zeros: dict[str, Any] = {field: 0 for field, unit in rounded if period >= unit}
        begins = begins.astimezone(zone).replace(**zeros)
    if period >= _HOUR or entry.start_time or timing.relative:
        trigger["begins"] = _time(begins, zone)
    if entry.one_off:
        trigger["count"] = 1
    return trigger


def _calendar_trigger(timing: Any) -> dict[str, Any]:
    """Written from the expanded fields, as Celery also takes sets, and ranges that wrap around."""
    days, weekdays = sorted(timing.day_of_month), sorted(timing.day_of_week)
    if len(days) == 31 or len(weekdays) == 7:
        fields = (
            _field(timing.minute, range(60)),
            _field(timing.hour, range(24)),
            _field(days, range(1, 32)),
            _field(timing.month_of_year, range(1, 13)),
            _field(weekdays, range(7)),
        )
        return {"cron": " ".join(fields)}
    # Celery wants both day fields to match. Cron takes either, and `datetime` does as Celery does.
    matching: dict[str, Any] = {"days": days, "weekdays": [_WEEKDAYS[day] for day in weekdays]}
    if len(timing.month_of_year) < 12:
        matching = {"months": sorted(timing.month_of_year)} | matching
    if len(timing.hour) < 24:
        matching["hours"] = sorted(timing.hour)
    return {"datetime": matching | {"minutes": sorted(timing.minute)}, "start_within": "next"}


def _field(values: Collection[int], possible: range) -> str:
    ordered = sorted(values)
    if len(ordered) == len(possible):
        return "*"
    if len(ordered) > 3 and ordered == list(possible[:: (step := ordered[1] - ordered[0])]):
        return f"*/{step}"
    runs = [[value for _, value in run] for _, run in groupby(enumerate(ordered), lambda pair: pair[1] - pair[0])]
    return ",".join(f"{run[0]}-{run[-1]}" if len(run) > 2 else ",".join(map(str, run)) for run in runs)


def _time(moment: datetime, zone: ZoneInfo) -> str:
    return (moment.astimezone(zone) if moment.tzinfo else moment).isoformat(timespec="seconds")


def _duration(length: timedelta) -> str:
    text = ""
    for letter, unit in (("d", _DAY), ("h", _HOUR), ("m", _MINUTE)):
        count, length = divmod(length, unit)
        text += f"{count}{letter}" if count else ""
    return text + (f"{length.total_seconds():f}".rstrip("0").rstrip(".") + "s" if length else "")
