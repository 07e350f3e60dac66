"""The list of runs, and the question before many are cancelled or rerun."""

from typing import Annotated, Literal

from fastapi import APIRouter, Depends, Response

from jobnet.client.arguments import Words
from jobnet.client.implementations.many_reruns import UNDONE
from jobnet.client.operations.run_commands import NAMED_RUNS
from jobnet.web.console.listing import PAGE
from jobnet.web.console.search import STATES, Found, Search
from jobnet.web.console.visit import Visiting

router = APIRouter()
Searching = Annotated[Search, Depends()]
_FIT_FOR = {"cancel": ("waiting", "running", "held"), "rerun": UNDONE}


@router.get("/t/{tenant}/runs")
def runs(visit: Visiting, search: Searching, before: Words = "", after: Words = "") -> Response:
    """Delayed runs would bury the history, so they are counted apart unless a filter asks for them."""
    found, has_delayed, edge, zone = Found([], None), False, None, visit.zone
    with visit.reading() as listing:
        with visit.trying():
            where = search.filter(listing, zone := search.zone(listing))._replace(oldest_first=bool(after))
            if not (where.states or where.since or where.until or where.business_date or search.error.strip()):
                has_delayed = bool(listing.briefs(where._replace(states=["delayed"]), 1))
                where = where._replace(hides_delayed_after=visit.now) if has_delayed else where
            if before or after:
                edge = listing.context.run(listing.connection, after or before, jobs=False)
                where = where._replace(start=(edge.scheduled_at, edge.id))
            found = search.find(listing, where, PAGE)
        ids = found.ids[::-1] if after else found.ids
        lines, tags = listing.lines(ids), listing.tags()
        listing.note_settled(lines, searches=False)
    first, last = (ids[0], ids[-1]) if ids else (before, after) if edge else ("", "")
    return visit.show(
        "runs.html",
        lines=lines,
        newer=found.goes_on if after else before and first,
        older=last if after else found.goes_on,
        has_delayed=has_delayed,
        search=search,
        tags=tags,
        zone=zone,
        STATES=STATES,
    )


@router.get("/t/{tenant}/many/{command}")
def many(visit: Visiting, command: Literal["cancel", "rerun"], search: Searching) -> Response:
    """The form names each run that is counted here, so it touches none that comes to match later."""
    found, fit = Found([], None), _FIT_FOR[command]
    with visit.reading() as listing:
        with visit.trying():
            where = search.filter(listing, search.zone(listing))
            where = where._replace(states=where.states or fit, live=command == "cancel")
            # Reruns go in the order of their dates. Cancels go newest first, so that none frees the way for another.
            found = search.find(listing, where._replace(oldest_first=command == "rerun"), NAMED_RUNS)
        lines = [line for line in listing.lines(found.ids) if line.state in fit]
        if command == "rerun":
            listing.note_settled(lines)
        denied = listing.out_of_bounds({line.jobnet for line in lines})
    reasons = ((line, line.settled.sentence if line.settled else denied.get(line.jobnet)) for line in lines)
    left_out = [(line, reason) for line, reason in reasons if reason]
    lines = [line for line in lines if not line.settled and line.jobnet not in denied]
    return visit.show(
        "many.html", command=command, lines=lines, left_out=left_out, more=bool(found.goes_on), search=search
    )
