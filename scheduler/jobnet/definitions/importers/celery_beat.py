"""Turns each entry of Celery beat into a jobnet."""

import json
from collections.abc import Collection
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from itertools import groupby
from typing import Any
from zoneinfo import ZoneInfo

from celery import Celery
from celery.schedules import crontab, schedule

from jobnet.definitions.importers.beat_entries import Entry, configured_entries, django_setting, stored_entries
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
    app: Celery, *, now: datetime, database_url: str | None = None, timezone: str | None = None
) -> Draft:
    """`timezone` stands in for the machine's, which Celery uses if it has no zone and `enable_utc` is off."""
    app_zone = app.conf.timezone or ("UTC" if app.conf.enable_utc else machine_zone(timezone))
    draft = Draft(_HEADING, parse_zone(str(app_zone)).key)
    draft.notes += _app_notes(app, database_url)
    for entry in _merged(configured_entries(app), stored_entries(database_url) if database_url else []):
        origin = f"entry {entry.name!r}"
        try:
            if entry.fault:
                raise BadInput(entry.fault)
            trigger = _trigger(entry, draft.timezone, app.conf.beat_cron_starting_deadline, now)
            jobnet = {"overlap": "allow", "triggers": {"schedule": trigger}, "jobs": {"main": _job(entry)}}
            description = {"description": entry.description} if entry.description else {}
            draft.add(origin, entry.name, description | jobnet, notes=_entry_notes(entry, app))
        except BadInput as error:
            draft.leave_out(origin, str(error), [entry.name])
    return draft


def _merged(configured: list[Entry], stored: list[Entry]) -> list[Entry]:
    """At its start, beat writes `beat_schedule` over the rows of the same names, except for what only a row can say."""
    entries = {entry.name: entry for entry in stored}
    for entry in configured:
        row = entries.get(entry.name, entry)
        kept = ("description", "enabled", "one_off", "start_time", "expires", "last_run_at")
        entries[entry.name] = replace(entry, **{key: getattr(row, key) for key in kept})
    return list(entries.values())


def _app_notes(app: Celery, database_url: str | None) -> list[str]:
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
    if app.conf.task_routes:
        notes.append("task_routes is not carried: any node may run a task, unless its job names an `agent`")
    if app.conf.result_expires and str(app.conf.result_backend).startswith(("db+", "django-db", "file", "mongodb")):
        notes.append("beat runs celery.backend_cleanup daily by itself; if it is not listed here, add a jobnet for it")
    return notes


def _entry_notes(entry: Entry, app: Celery) -> list[str]:
    notes = []
    if entry.task not in app.tasks:
        notes.append(f"the app has no task {entry.task}; the worker's app must have it")
    if queue := entry.options.get("queue"):
        queue = getattr(queue, "name", queue)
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
        trigger = _once(max(timing, entry.start_time or timing), zone, now)
    elif standard and isinstance(timing, crontab):
        trigger = _calendar_trigger(timing)
        waits.append(cron_deadline)
        if entry.one_off:
            after = max(now, (entry.start_time or now) - timedelta.resolution)
            [first] = next_fire_times(trigger | {"timezone": zone.key}, after=after, count=1)
            trigger = _once(first, zone, now)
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


def _once(moment: datetime, zone: ZoneInfo, now: datetime) -> dict[str, Any]:
    if moment < now:
        raise BadInput(f"its one time, {_time(moment, zone)}, has passed")
    return {"at": _time(moment, zone)}


def _interval_trigger(entry: Entry, timing: Any, zone: ZoneInfo, now: datetime) -> dict[str, Any]:
    period: timedelta = timing.run_every
    if period <= timedelta():
        raise BadInput("its interval is not longer than zero")
    trigger: dict[str, Any] = {"every": _duration(period)}
    # Beat waits one interval before the first run, and `every` does not. That matters once the interval is long.
    begins = (entry.last_run_at or now).astimezone(UTC) + period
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
