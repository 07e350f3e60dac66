"""Which jobnet awaits which, on one business date."""

from fastapi import APIRouter, Response

from jobnet.client.arguments import Words
from jobnet.timing.instants import parse_date
from jobnet.timing.periods import ONE_DAY
from jobnet.web.console.dependencies import definitions_of, map_of, opening_date
from jobnet.web.console.search import Search
from jobnet.web.console.visit import Visiting

router = APIRouter()


@router.get("/t/{tenant}/map")
def map_page(visit: Visiting, date: Words = "", q: Words = "") -> Response:
    with visit.reading() as listing:
        jobnets, day, chosen = definitions_of(listing), None, None
        with visit.trying():
            day = parse_date(date.strip()) if date.strip() else None
            chosen = min(Search(q=q).jobnets(listing) or [], key=len, default=None)
        day = day or opening_date(listing, jobnets)
        drawn = map_of(listing, jobnets, day, chosen)
    return visit.show("map.html", map=drawn, day=day, earlier=day - ONE_DAY, later=day + ONE_DAY, chosen=chosen, q=q)
