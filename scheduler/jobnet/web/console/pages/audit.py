"""Who did what, in a tenant or to one jobnet or run."""

from typing import Annotated

from fastapi import APIRouter, Query, Response

from jobnet.client.arguments import Name
from jobnet.web.console.listing import PAGE
from jobnet.web.console.visit import Visiting

router = APIRouter()


@router.get("/t/{tenant}/audit")
def audit(
    visit: Visiting,
    jobnet: Name | None = None,
    run: Name | None = None,
    before: Annotated[int | None, Query(ge=1, lt=2**63)] = None,
) -> Response:
    found = visit.client.audit(run or jobnet, limit=PAGE + 1, before=before)
    return visit.show("audit.html", found=found[:PAGE], more=len(found) > PAGE, jobnet=jobnet, run=run, before=before)
