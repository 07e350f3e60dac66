"""A jobnet's next runs: its delayed runs and its coming firings, in one list with the same marks."""

from typing import NamedTuple

from jobnet import store
from jobnet.client import Client
from jobnet.client.implementations.date_marks import mark
from jobnet.client.operations.jobnets import JobnetSummary, Upcoming
from jobnet.engine.records import Run
from jobnet.timing.instants import parse_date
from jobnet.views import moment
from jobnet.web.console.listing import Line, Listing

FIRINGS_LISTED = 6
DELAYED_LISTED = 5


class NextRun(NamedTuple):
    marked: Upcoming
    line: Line | None = None
    """Of a run that is stored already."""


def delayed_runs(listing: Listing, jobnet: str) -> list[NextRun]:
    coming = listing.all._replace(jobnets=[jobnet], since=listing.now + 1, oldest_first=True)
    ids = [run.id for run in listing.briefs(coming, DELAYED_LISTED) if run.ended_at is None]
    lines = {line.id: line for line in listing.lines(ids)}
    return [
        NextRun(_marked(listing, run, lines[run.id]), lines[run.id]) for run in listing.runs(ids) if run.id in lines
    ]


def with_firings(client: Client, jobnet: JobnetSummary, delayed: list[NextRun]) -> list[NextRun]:
    """Returns the delayed runs among the coming firings, the soonest first."""
    firings = client.next(jobnet.name, count=FIRINGS_LISTED, skipped=True) if jobnet.jobs else []
    return sorted([*delayed, *map(NextRun, firings)], key=lambda each: each.marked.at.timestamp())


def _marked(listing: Listing, run: Run, line: Line) -> Upcoming:
    connection, day = listing.connection, run.business_date
    marked = Upcoming(
        run.jobnet, run.trigger or "", line.scheduled_at, parse_date(day), moved_from=moment(run.moved_from)
    )
    overrides = store.overrides.of_triggers(connection, run.jobnet_key, day, [marked.trigger])
    mark(marked, overrides, store.dates.ledger(connection).on(run.queue_key, day), line.each_date_once)
    return marked
