"""The filters of the list of runs, as people type them."""

from __future__ import annotations

from dataclasses import asdict, dataclass
from typing import NamedTuple, get_args
from zoneinfo import ZoneInfo

from jobnet import store
from jobnet.client.arguments import Words
from jobnet.client.operations.runs import RunState
from jobnet.definitions.compiled import Definition
from jobnet.definitions.names import check_name, hint
from jobnet.definitions.params import text_of
from jobnet.errors import BadInput
from jobnet.store.listing import Filter
from jobnet.timing.instants import parse_bound, parse_date
from jobnet.web.console.listing import Listing

STATES = (*get_args(RunState), "late", "delayed")
JOBNETS_MATCHED = 5000
RUNS_SEARCHED = 20_000
"""For a parameter, which no index has. The next page goes on from there."""
RUNS_COMPARED = 600


class Found(NamedTuple):
    ids: list[str]
    goes_on: str | None
    """The run beyond which there may be more."""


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

    @property
    def query(self) -> dict[str, str]:
        return {name: value for name, value in asdict(self).items() if value.strip()}

    def filter(self, listing: Listing, zone: ZoneInfo) -> Filter:
        if self.state not in ("", *STATES):
            raise BadInput(f"There is no state {self.state}{hint(self.state, STATES)}.")
        since, until, day = self.since.strip(), self.until.strip(), self.date.strip()
        return listing.all._replace(
            jobnets=self.jobnets(listing),
            states=[self.state] if self.state else [],
            since=parse_bound(since, zone, listing.now) if since else None,
            until=parse_bound(until, zone, listing.now, end=True) if until else None,
            business_date=parse_date(day).isoformat() if day else None,
        )

    def jobnets(self, listing: Listing) -> list[str] | None:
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
        if not self.param.strip():
            ids = [run.id for run in listing.briefs(where, limit + 1)]
            return Found(ids[:limit], ids[limit - 1] if len(ids) > limit else None)
        name, equals, value = (part.strip() for part in self.param.partition("="))
        if not equals or not name:
            raise BadInput("Write a parameter with its value, such as region=west.")
        connection = listing.connection
        edge = store.listing.horizon(connection, where, RUNS_SEARCHED)
        where = where._replace(stop=edge)
        versions = store.listing.versions(connection, where)
        listing.context.catalog.prefetch(connection, versions)
        defaulting = [each for each in versions if _gives(listing.context.definition(connection, each), name, value)]
        likely = store.listing.may_have(name, value, defaulting)
        compared = [run.id for run in store.listing.briefs(connection, where, RUNS_COMPARED, likely)]
        ids = [run.id for run in listing.runs(compared) if listing.params_of(run).get(name) == value]
        if len(ids) > limit:
            return Found(ids[:limit], ids[limit - 1])
        return Found(ids, compared[-1] if len(compared) == RUNS_COMPARED else edge[1] if edge else None)


def _gives(definition: Definition | None, name: str, value: str) -> bool:
    if definition is None:
        return False
    defaults = [plan.params for plan in (definition.own, *definition.plans)]
    defaults += (trigger.params for trigger in definition.triggers.values())
    return any(name in each and text_of(each[name]) == value for each in defaults)
