"""The run-time schedules of a jobnet."""

from contextlib import suppress

from fastapi import APIRouter, Response

from jobnet.client.arguments import Name, Words
from jobnet.errors import BadInput
from jobnet.web.console.listing import PAGE
from jobnet.web.console.visit import Visiting

router = APIRouter()


@router.get("/t/{tenant}/jobnets/{name}/schedules")
def schedules(visit: Visiting, name: Name, q: Words = "", after: Words = "") -> Response:
    """A schedule that is called exactly `q` comes first, however many names hold that text."""
    found, exact, q = [], [], q.strip()
    with visit.trying():
        found = visit.client.schedules(name, containing=q or None, after=after.strip() or None, limit=PAGE + 1)
    if q and found and not after:
        with suppress(BadInput):  # The text may be no name.
            exact = visit.client.schedules(name, name=q)
    with visit.reading() as listing:
        denied = listing.out_of_bounds([name])
    return visit.show(
        "schedules.html",
        name=name,
        denied=denied,
        schedules=list({each.name: each for each in exact + found[:PAGE]}.values()),
        last=found[PAGE - 1].name if len(found) > PAGE else None,
        q=q,
        after=after,
    )
