"""The versions of a jobnet's definition."""

from fastapi import APIRouter, Response

from jobnet.client.arguments import Name
from jobnet.web.console.listing import PAGE
from jobnet.web.console.visit import Page, Visiting

router = APIRouter()


@router.get("/t/{tenant}/jobnets/{name}/versions")
def versions(visit: Visiting, name: Name, version: int = 0, base: int = 0, page: Page = 0) -> Response:
    """What `version` changed, against `base` or the one before it."""
    latest, differences = visit.client.history(name, limit=1)[0].version, []
    history = visit.client.history(name, limit=PAGE + 1, before=max(1, latest + 1 - page * PAGE))
    version = version or latest
    with visit.trying():
        differences = visit.client.diff(name, from_version=base or None, to=version)
    return visit.show(
        "versions.html",
        name=name,
        versions=history[:PAGE],
        latest=latest,
        page=page,
        more=len(history) > PAGE,
        chosen=version,
        base=base or version - 1,
        differences=differences,
    )
