"""The filters of the list of runs, as people type them."""

from __future__ import annotations

from dataclasses import asdict, dataclass
from itertools import islice
from typing import NamedTuple, get_args
from zoneinfo import ZoneInfo

from jobnet import store
from jobnet.client.arguments import Words
from jobnet.client.implementations.tags import tagged
from jobnet.client.operations.runs import RunState
from jobnet.definitions.names import check_name, hint
from jobnet.errors import BadInput
from jobnet.store.listing import Filter
from jobnet.timing.instants import parse_bound, parse_date
from jobnet.web.console.listing import Listing

STATES = (*get_args(RunState), "late", "delayed", "unsettled")
"""The last stands for failures that are still open."""
JOBNETS_MATCHED = 5000
OPEN_FAILURES_LISTED = 10_000


class Found(NamedTuple):
    ids: list[str]
    goes_on: str | None
    """The run beyond which there are more."""


@dataclass
class Search:
    jobnet: Words = ""
    q: Words = ""
    """A part of a jobnet's name."""
    state: Words = ""
    date: Words = ""
    since: Words = ""
    until: Words = ""
    param: Words = ""
    parent: Words = ""
    tag: Words = ""
    error: Words = ""

    @property
    def query(self) -> dict[str, str]:
        return {name: value for name, value in asdict(self).items() if value.strip()}

    def zone(self, listing: Listing) -> ZoneInfo:
        """Returns the zone of its times, which is that in which the list shows them if it is of one jobnet."""
        names = self.jobnets(listing) or []
        context, connection = listing.context, listing.connection
        return context.zone_of(connection, names[0]) if len(names) == 1 else context.usual_zone(connection)

    def filter(self, listing: Listing, zone: ZoneInfo) -> Filter:
        if self.state not in ("", *STATES):
            raise BadInput(f"There is no state {self.state}{hint(self.state, STATES)}.")
        since, until, day = self.since.strip(), self.until.strip(), self.date.strip()
        return listing.all._replace(
            jobnets=self.jobnets(listing),
            states=["error" if self.state == "unsettled" else self.state] if self.state else [],
            ids=listing.open_failures(OPEN_FAILURES_LISTED) if self.state == "unsettled" else None,
            since=parse_bound(since, zone, listing.now) if since else None,
            until=parse_bound(until, zone, listing.now, end=True) if until else None,
            business_date=parse_date(day).isoformat() if day else None,
            parent=listing.context.run(listing.connection, self.parent, jobs=False).id if self.parent else None,
        )

    def jobnets(self, listing: Listing) -> list[str] | None:
        """Returns the jobnets that fit both the name and the tag, or None if neither is given."""
        named = self._named(listing)
        if not self.tag.strip():
            return named
        found = tagged(listing.context, listing.connection, check_name(self.tag.strip(), "tag"), even_deleted=True)
        return found if named is None else sorted({*found} & {*named})

    def _named(self, listing: Listing) -> list[str] | None:
        if self.jobnet.strip():
            name = listing.context.present_name(check_name(self.jobnet.strip(), "jobnet"))
            listing.context.zone_of(listing.connection, name)  # It refuses one that never was.
            return [name]
        if not (part := self.q.strip()):
            return None
        names = store.jobnets.names_containing(listing.connection, listing.all.tenant, part, even_deleted=True)
        if not names:
            raise listing.context.no_jobnet(listing.connection, part)
        if len(names) > JOBNETS_MATCHED:
            raise BadInput(f"{len(names):,} jobnets have {part} in their names. Type more of the name.")
        return names

    def find(self, listing: Listing, where: Filter, limit: int) -> Found:
        name, equals, value = (part.strip() for part in self.param.partition("="))
        if self.param.strip() and not (equals and name):
            raise BadInput("Write a parameter with its value, such as region=west.")
        found = listing.search.runs(where, {name: value} if name else {}, limit + 1, self.error)
        ids = [run.id for run in islice(found, limit + 1)]
        return Found(ids[:limit], ids[limit - 1] if len(ids) > limit else None)
