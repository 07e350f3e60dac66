"""Which jobnet awaits which, on one business date."""

from fastapi import APIRouter, Response

from jobnet import store
from jobnet.client.arguments import Words
from jobnet.timing.instants import local_date, parse_date
from jobnet.web.console.dependencies import map_of
from jobnet.web.console.search import Search
from jobnet.web.console.visit import Visiting

router = APIRouter()


@router.get("/t/{tenant}/map")
def map_page(visit: Visiting, date: Words = "", q: Words = "") -> Response:
    with visit.reading() as listing:
        day, chosen = local_date(visit.now, visit.zone), None
        for first in store.jobnets.names(listing.connection, visit.client.tenant, 1):
            with visit.trying():
                day = listing.context.head(listing.connection, first).definition.business_date(visit.now)
        with visit.trying():
            day = parse_date(date.strip()) if date.strip() else day
            chosen = min(Search(q=q).jobnets(listing) or [], key=len, default=None)
        drawn = map_of(listing, day.isoformat(), chosen)
    earlier, later = (day.fromordinal(day.toordinal() + step) for step in (-1, 1))
    return visit.show("map.html", map=drawn, day=day, earlier=earlier, later=later, chosen=chosen, q=q)
