"""The record of who did what."""

from __future__ import annotations

from typing import TYPE_CHECKING
from zoneinfo import ZoneInfo

from jobnet import store
from jobnet.client.arguments import Limit, Name
from jobnet.client.operation import operation
from jobnet.timing.instants import UTC, to_datetime
from jobnet.views import Record

if TYPE_CHECKING:
    from jobnet.client.context import Context


@operation("GET", "audit", "viewer")
def audit(context: Context, subject: Name | None = None, *, limit: Limit = 50) -> list[Record]:
    """Who did what, newest first; with `subject`, to that jobnet, run, node or signal only."""
    with context.database.read() as connection:
        return [record_of(each, UTC) for each in store.commands.page(connection, context.tenant, subject, limit)]


def record_of(command: store.commands.StoredCommand, zone: ZoneInfo) -> Record:
    return Record(
        to_datetime(command.at, zone),
        command.who,
        command.action,
        command.subject,
        command.comment,
        {name: value for name, value in command.options.items() if value and name != "version"},
        command.done,
        command.error,
    )
