"""The record of who did what."""

from __future__ import annotations

from datetime import date
from typing import TYPE_CHECKING, Annotated
from zoneinfo import ZoneInfo

from pydantic import Field

from jobnet import store
from jobnet.client.arguments import Limit, Name, When
from jobnet.client.operation import operation
from jobnet.client.summaries import summary_of
from jobnet.timing.instants import UTC, parse_time, to_datetime
from jobnet.views import Record

if TYPE_CHECKING:
    from jobnet.client.context import Context


@operation("GET", "audit", "viewer", paged=("before", "id"))
def audit(
    context: Context,
    subject: Name | None = None,
    *,
    limit: Limit = 50,
    before: Annotated[int, Field(ge=1, lt=2**63)] | None = None,
    since: When | None = None,
    until: When | None = None,
) -> list[Record]:
    """Who did what, newest first; with `subject`, only to that run, node, signal, calendar, or jobnet and its runs.

    For the next page, pass the last record's id as `before`. A time with no offset is in UTC, as the records are.
    """
    begins, ends = (parse_time(str(each), UTC) if each else None for each in (since, until))
    with context.database.read() as connection:
        found = store.commands.page(connection, context.tenant, subject, limit, before, begins, ends)
    return [record_of(each, UTC) for each in found]


def record_of(command: store.commands.StoredCommand, zone: ZoneInfo) -> Record:
    options = {name: value for name, value in command.options.items() if value and name != "version"}
    return Record(
        to_datetime(command.at, zone),
        command.who,
        command.action,
        command.subject,
        command.comment,
        options,
        command.done,
        command.error,
        command.id,
        command.jobnet,
        date.fromisoformat(command.business_date) if command.business_date else None,
        summary_of(command.action, options),
    )
