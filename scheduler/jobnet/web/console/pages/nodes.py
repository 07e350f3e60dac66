"""Nodes, with their use over the last day."""

from fastapi import APIRouter, Response

from jobnet.web.console.usage import charts_of
from jobnet.web.console.visit import Page, Visiting

router = APIRouter()
NODES_IN_A_PAGE = 20


@router.get("/t/{tenant}/nodes")
def nodes(visit: Visiting, page: Page = 0) -> Response:
    found = visit.client.nodes()[page * NODES_IN_A_PAGE :]
    with visit.reading() as listing:
        charts = charts_of(listing.connection, found[:NODES_IN_A_PAGE], visit.now)
    return visit.show("nodes.html", charts=charts, page=page, more=len(found) > NODES_IN_A_PAGE)
