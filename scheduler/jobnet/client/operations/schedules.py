"""Run-time schedules: triggers that programs add to a stored jobnet, and that `apply` leaves alone."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date, datetime, time, timedelta, tzinfo
from os import PathLike
from typing import Any, Unpack

from jobnet.client.arguments import InProcess, Limit, Name, Words
from jobnet.client.operation import Caller, on_client, operation
from jobnet.client.operations.pauses import Pause
from jobnet.definitions.python.keys import Trigger


@dataclass
class Schedule:
    jobnet: str
    name: str
    description: str
    next_at: datetime | None
    paused: bool
    error: str | None
    params: dict[str, Any]
    keys: dict[str, Any]
    """As `schedule` takes them."""
    pauses: list[Pause] = field(default_factory=list)
    """Those in force or to come: the tenant's, the jobnet's, and its own. Only `schedules` fills this."""


@on_client
def schedule(
    client: Caller,
    jobnet: str,
    name: str,
    *,
    comment: str | None = None,
    connection: object = None,
    **keys: Unpack[Trigger],
) -> Schedule:
    """Add or replace a trigger of that name on a stored jobnet, such as with `cron="0 7 * * *"` and `params`."""
    given = {key: value if key == "params" else _plain(value) for key, value in keys.items() if value is not None}
    found: Schedule = schedule_set.perform(client, jobnet, name, given, comment=comment, connection=connection)
    return found


def _plain(value: Any) -> Any:
    """As JSON can carry it."""
    if isinstance(value, Mapping):
        return {_plain(key): _plain(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(each) for each in value]
    if isinstance(value, timedelta):
        return f"{value.total_seconds():f}s"
    return str(value) if isinstance(value, date | time | tzinfo | PathLike) else value


@operation("PUT", "jobnets/{jobnet}/schedules/{name}", "operator", by_jobs=True, changes="named")
def schedule_set(
    jobnet: Name,
    name: Name,
    keys: dict[str, Any],
    *,
    comment: Words | None = None,
    connection: InProcess[object] = None,
) -> Schedule:
    """As `schedule`, with the trigger's keys as one mapping."""


@operation("DELETE", "jobnets/{jobnet}/schedules/{name}", "operator", by_jobs=True, changes="named")
def unschedule(jobnet: Name, name: Name, *, comment: Words | None = None, connection: InProcess[object] = None) -> None:
    """Remove a run-time schedule, with its pause, windows and coming overrides. The runs that it has made go on."""


@operation("GET", "jobnets/{jobnet}/schedules", "viewer", paged=("after", "name"))
def schedules(
    jobnet: Name,
    *,
    name: Name | None = None,
    containing: Words | None = None,
    after: Name | None = None,
    limit: Limit = 1000,
) -> list[Schedule]:
    """By name: all, the one called `name`, or those `containing` some text in their names, whatever its case.

    For the next page, pass the last name as `after`.
    """
