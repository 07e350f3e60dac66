"""Jobnets: their list, and each one with its month."""

from fastapi import APIRouter, Response
from fastapi.responses import RedirectResponse

from jobnet import store
from jobnet.client.arguments import Name, Words
from jobnet.errors import NotFound
from jobnet.timing.instants import bare_date, local_date, parse_date, parse_zone
from jobnet.web.console.listing import PAGE
from jobnet.web.console.month import Month
from jobnet.web.console.next_runs import delayed_runs, with_firings
from jobnet.web.console.rendering import address
from jobnet.web.console.visit import Visiting

router = APIRouter()
RUNS_LISTED = 15
RECORDS_LISTED = 10


@router.get("/t/{tenant}/jobnets")
def jobnets(visit: Visiting, q: Words = "", tag: Words = "", after: Name | None = None) -> Response:
    """With a tag, the page has buttons for all the jobnets that have it, whichever of them it lists."""
    found, tag = [], tag.strip()
    with visit.trying():
        found = visit.client.list(containing=q.strip(), tag=tag or None, after=after, limit=PAGE + 1)
    with visit.reading() as listing:
        members = store.jobnets.with_tag(listing.connection, visit.client.tenant, tag) if found and tag else []
        tags, denied = listing.tags(), listing.out_of_bounds(members)
        today = local_date(visit.now, visit.zone)
        for first in members[:1]:
            with visit.trying():
                today = listing.context.head(listing.connection, first).definition.business_date(visit.now)
    return visit.show(
        "jobnets.html",
        jobnets=found[:PAGE],
        more=len(found) > PAGE,
        q=q,
        after=after,
        tag=tag,
        tags=tags,
        members=len(members),
        today=today,
        denied=denied,
    )


@router.get("/t/{tenant}/jobnets/{name}")
def jobnet_page(visit: Visiting, name: Name, month: Words = "", at: Words = "", trigger: Words = "") -> Response:
    client, at, trigger = visit.client, at.strip(), trigger.strip()
    try:
        jobnet = client.jobnet(name)
    except NotFound:
        # A deleted jobnet keeps its history. This refuses one that never was.
        client.runs(name, limit=1)
        return RedirectResponse(address(client.tenant, "runs", jobnet=name), 303)
    if jobnet.name != name:
        return RedirectResponse(
            address(client.tenant, "jobnets", jobnet.name, month=month, at=at, trigger=trigger), 303
        )
    zone, why, day = parse_zone(jobnet.timezone), list[str](), None
    with visit.trying():
        if at or trigger:
            why, day = client.why(name, at or None, trigger=trigger or None).sentences, bare_date(at)
    first = (day or local_date(visit.now, zone)).replace(day=1)
    with visit.trying():
        first = parse_date(f"{month}-01") if month else first
    calendar = Month(first, zone, visit.now)
    with visit.reading() as listing:
        calendar.fill(client, listing.connection, name, trigger or None)
        past = listing.all._replace(jobnets=[name], hides_delayed_after=visit.now)
        history = listing.lines([run.id for run in listing.briefs(past, RUNS_LISTED)])
        delayed = delayed_runs(listing, name)
        definition = listing.context.head(listing.connection, name).definition
        denied = listing.out_of_bounds([name])
    return visit.show(
        "jobnet.html",
        jobnet=jobnet,
        denied=denied,
        each_date_once=definition.business_dates != "any",
        coming=with_firings(client, jobnet, delayed),
        month=calendar,
        day=calendar.days.get(day) if day else None,
        history=history,
        records=client.audit(name, limit=RECORDS_LISTED),
        at=at,
        named_trigger=trigger,
        why=why,
    )
