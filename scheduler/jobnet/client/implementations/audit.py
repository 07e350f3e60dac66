"""The record of who did what."""

from datetime import date
from zoneinfo import ZoneInfo

from jobnet import store
from jobnet.client.arguments import When
from jobnet.client.context import Context
from jobnet.client.summaries import summary_of
from jobnet.timing.instants import UTC, to_datetime
from jobnet.views import Record


def audit(
    context: Context, subject: str | None, *, limit: int, before: int | None, since: When | None, until: When | None
) -> list[Record]:
    with context.database.read() as connection:
        begins, ends = context.past_period(connection, UTC, since, until)

        def read(last: store.commands.StoredCommand | None, count: int) -> list[store.commands.StoredCommand]:
            edge = last.id if last else before
            return store.commands.page(connection, context.tenant, subject, count, edge, begins, ends)

        return context.page.fill(record_of(each, UTC) for some in context.page.steps(read, limit) for each in some)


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
