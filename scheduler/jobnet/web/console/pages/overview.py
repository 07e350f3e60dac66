"""What needs a person, in one tenant or in each."""

from fastapi import APIRouter, Request, Response
from fastapi.responses import RedirectResponse

from jobnet import store
from jobnet.client.arguments import Words
from jobnet.timing.instants import DAY
from jobnet.web import access
from jobnet.web.console.account import home_of
from jobnet.web.console.listing import PAGE
from jobnet.web.console.rendering import address, render
from jobnet.web.console.signing_in import SignedIn
from jobnet.web.console.visit import Visiting

router = APIRouter()
DELAYED_LISTED = 5
PAUSED_LISTED = 5


@router.get("/")
def home(request: Request, session: SignedIn, after: Words = "") -> Response:
    if session.token.subject:
        return home_of(request, session)
    if session.token.tenant:
        return RedirectResponse(address(session.token.tenant), 303)
    client = access.client_of(request)
    with client.backend.database.read() as connection:
        now = client.backend.database.now(connection)
        tenants = store.listing.tenants_in_trouble(connection, now - DAY, after, PAGE)
        standstill = store.standstill.found(client.backend.database, connection)
    if len(tenants) <= 1 and not after:
        return RedirectResponse(address(tenants[0].name if tenants else client.tenant), 303)
    paused = {each.name for each in client.tenants() if each.paused}
    shown = {"tenants": tenants, "paused": paused, "full": len(tenants) == PAGE}
    return render("tenants.html", 200, None, session=session, standstill=standstill, **shown)


@router.get("/t/{tenant}/")
def overview(visit: Visiting) -> Response:
    client = visit.client
    with visit.reading() as listing:
        groups = {state: listing.group(state) for state in ("error", "held", "late", "missed", "running", "waiting")}
        barred = {
            line.id: listing.barred(line.id, [job.name for job in line.jobs if job.state == "held"])
            for line in groups["held"].lines
        }
        coming = listing.all._replace(states=["waiting"], since=visit.now + 1, oldest_first=True)
        delayed = listing.lines([run.id for run in listing.briefs(coming, DELAYED_LISTED)])
        has_deadlines = bool(store.deadlines.jobnets_of(listing.connection, client.tenant))
        paused = store.pausing.paused_jobnets(listing.connection, client.tenant, visit.now, PAUSED_LISTED + 1)
        denied = listing.out_of_bounds({*paused, *(line.jobnet for each in groups.values() for line in each.lines)})
    return visit.show(
        "overview.html",
        groups=groups,
        denied=denied,
        barred=barred,
        delayed=delayed,
        paused=[client.jobnet(name) for name in paused[:PAUSED_LISTED]],
        more_paused=len(paused) > PAUSED_LISTED,
        has_deadlines=has_deadlines,
        status=client.status(),
        nodes=client.nodes(),
        share=next(iter(client.acting(client.tenant, confined=True).tenants()), None),
    )
