"""The run-time schedules of a jobnet."""

from fastapi import APIRouter, Response

from jobnet.client.arguments import Name, Words
from jobnet.web.console.listing import PAGE
from jobnet.web.console.visit import Visiting

router = APIRouter()


@router.get("/t/{tenant}/jobnets/{name}/schedules")
def schedules(visit: Visiting, name: Name, after: Words = "") -> Response:
    found = []
    with visit.trying():
        found = visit.client.schedules(name, after=after.strip() or None, limit=PAGE + 1)
    with visit.reading() as listing:
        denied = listing.out_of_bounds([name])
    return visit.show(
        "schedules.html", name=name, denied=denied, schedules=found[:PAGE], more=len(found) > PAGE, after=after
    )
