"""The record of who did what."""

from datetime import date
from functools import cache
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

        @cache
        def zone_of(jobnet: str | None) -> ZoneInfo:
            known = jobnet and store.jobnets.version_of(connection, context.tenant, jobnet, even_deleted=True)
            return context.zone_of(connection, jobnet) if jobnet and known else UTC

        jobnet = _jobnet_of(context, connection, subject) if subject and (since or until) else None
        begins, ends = context.past_period(connection, zone_of(jobnet), since, until)

        def read(last: store.commands.StoredCommand | None, count: int) -> list[store.commands.StoredCommand]:
            edge = last.id if last else before
            return store.commands.page(connection, context.tenant, subject, count, edge, begins, ends)

        found = (each for some in context.page.steps(read, limit) for each in some)
        return context.page.fill(record_of(each, zone_of(each.jobnet or each.subject)) for each in found)


def _jobnet_of(context: Context, connection: store.Connection, subject: str) -> str:
    """Returns the jobnet of a run, or else the subject itself. The records of a pruned run still name its jobnet."""
    latest = store.commands.page(connection, context.tenant, subject, 1)
    return next((each.jobnet for each in latest if each.jobnet), subject)


def record_of(command: store.commands.StoredCommand, zone: ZoneInfo) -> Record:
    options = {name: value for name, value in command.options.items() if value and name not in ("version", "revision")}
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
