"""The console's pages."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from typing import Annotated, Any, Literal, get_args

from fastapi import APIRouter, Depends, Query, Request, Response
from fastapi.responses import PlainTextResponse, RedirectResponse

from jobnet import store
from jobnet.client.arguments import Name, Words
from jobnet.client.operations.runs import Output, RunState
from jobnet.definitions.names import check_name
from jobnet.errors import BadInput, Busy, NotFound
from jobnet.timing.instants import DAY, local_date, parse_date, parse_zone, to_datetime, to_instant
from jobnet.views import JobInFull, RunInFull
from jobnet.web import access
from jobnet.web.console import timeline
from jobnet.web.console.actions import DONE
from jobnet.web.console.graph import graph_of
from jobnet.web.console.listing import PAGE, Listing
from jobnet.web.console.month import Month
from jobnet.web.console.rendering import address, render
from jobnet.web.console.signing_in import SignedIn
from jobnet.web.console.usage import charts_of

router = APIRouter()

NODES_IN_A_PAGE = 20
OUTPUT_SHOWN = 64_000
FORECAST_SECONDS = 5
Page = Annotated[int, Query(ge=0, le=100_000)]
_URGENCY = ("unknown", "error", "held", "running", "queued", "warning")


class Visit:
    """One look at a tenant's page."""

    def __init__(self, request: Request, session: SignedIn, tenant: str) -> None:
        self.client = access.acting(request, session.token, tenant, "viewer")
        self._request, self._session = request, session
        with self.reading() as (listing, connection):
            self.now, self._has_leader = listing.now, listing.has_leader
            self.zone = self.client.context.usual_zone(connection)

    @contextmanager
    def reading(self) -> Iterator[tuple[Listing, "store.Connection"]]:
        with self.client.backend.database.read() as connection:
            yield Listing(self.client.context, connection), connection

    def show(self, template: str, **values: Any) -> Response:
        return render(
            template,
            session=self._session,
            tenant=self.client.tenant,
            to=partial(address, self.client.tenant),
            may=partial(access.allows, self._session.token),
            now=to_datetime(self.now, self.zone),
            has_leader=self._has_leader,
            done=DONE.get(self._request.query_params.get("done", "")),
            **values,
        )


Visiting = Annotated[Visit, Depends()]


@router.get("/")
def home(request: Request, session: SignedIn, after: Words = "") -> Response:
    if session.token.tenant:
        return RedirectResponse(address(session.token.tenant), 303)
    client = access.client_of(request)
    with client.backend.database.read() as connection:
        now = client.backend.database.now(connection)
        tenants = store.listing.tenants_in_trouble(connection, now - DAY, after, PAGE)
    if len(tenants) <= 1 and not after:
        return RedirectResponse(address(tenants[0].name if tenants else client.tenant), 303)
    return render("tenants.html", session=session, tenants=tenants, full=len(tenants) == PAGE)


@router.get("/t/{tenant}/")
def overview(visit: Visiting) -> Response:
    with visit.reading() as (listing, _):
        groups = {state: listing.group(state) for state in ("error", "held", "late", "missed", "running", "waiting")}
        last_words = listing.last_words(groups["error"].lines)
    client = visit.client
    return visit.show(
        "overview.html",
        groups=groups,
        last_words=last_words,
        status=client.status(),
        nodes=client.nodes(),
        share=next(iter(client.acting(client.tenant, confined=True).tenants()), None),
    )


@router.get("/t/{tenant}/timeline")
def timeline_page(
    visit: Visiting,
    by: Literal["jobnet", "node"] = "jobnet",
    span: Literal["1h", "6h", "24h", "7d"] = "24h",
    shift: Annotated[int, Query(ge=-10_000, le=1000)] = 0,
    jobnet: Words = "",
    zone: Words = "",
    forecast: bool = False,
) -> Response:
    """The forecast comes in a second request, so that the past never waits for it."""
    length, chosen = timeline.SPANS[span], _name(jobnet)
    begins = visit.now - length * 2 // 3 + shift * length // 2
    axis = timeline.Axis(begins, begins + length, parse_zone(zone) if zone else visit.zone)
    with visit.reading() as (listing, _):
        stretches, complete = timeline.past(listing, axis, chosen)
    notes, reached = [], visit.now
    if complete > axis.begins:
        notes.append(f"Runs due before {axis.label(complete)} are left out. Choose a shorter span or one jobnet.")
    if forecast and axis.ends > visit.now:
        visit.client.limits = replace(visit.client.limits, forecast_seconds=FORECAST_SECONDS)
        try:
            outlook = visit.client.outlook(chosen, until=to_datetime(axis.ends), limit=timeline.FORECAST_RUNS)
        except (BadInput, Busy) as refusal:
            notes.append(f"No forecast: {refusal}")
        else:
            stretches += timeline.coming(outlook, {each.run for each in stretches})
            notes, reached = notes + outlook.notes[:10], to_instant(outlook.until)
    rows, left_out = timeline.rows_of(stretches, axis, by == "node")
    if left_out:
        notes.append(f"{left_out:,} more rows are left out, those without trouble first.")
    return visit.show(
        "timeline.html",
        rows=rows,
        axis=axis,
        present=visit.now,
        known=(complete, max(reached, visit.now) if forecast else axis.ends),
        notes=notes,
        view={"by": by, "span": span, "shift": shift, "jobnet": jobnet, "zone": zone},
        forecast=forecast,
        SPANS=timeline.SPANS,
        TROUBLE=timeline.TROUBLE,
    )


@router.get("/t/{tenant}/jobnets")
def jobnets(visit: Visiting, q: Words = "", after: Name | None = None) -> Response:
    found = visit.client.list(containing=q.strip(), after=after, limit=PAGE + 1)
    return visit.show("jobnets.html", jobnets=found[:PAGE], more=len(found) > PAGE, q=q, after=after)


@router.get("/t/{tenant}/jobnets/{name}")
def jobnet_page(visit: Visiting, name: Name, month: Words = "", at: Words = "") -> Response:
    client = visit.client
    try:
        jobnet = client.jobnet(name)
    except NotFound:
        # A deleted jobnet keeps its history. This refuses one that never was.
        client.runs(name, limit=1)
        return RedirectResponse(address(client.tenant, "runs", jobnet=name), 303)
    zone = parse_zone(jobnet.timezone)
    first = parse_date(f"{month}-01") if month else local_date(visit.now, zone).replace(day=1)
    calendar = Month(first, zone, visit.now)
    with visit.reading() as (listing, connection):
        calendar.fill(client, connection, name)
        history = listing.page(name, size=15)
    coming = client.next(name, count=6) if jobnet.jobs else []
    try:
        why = client.why(name, at).sentences if at else []
    except BadInput as refusal:
        why = [str(refusal)]
    return visit.show("jobnet.html", jobnet=jobnet, coming=coming, month=calendar, history=history, at=at, why=why)


@router.get("/t/{tenant}/runs")
def runs(
    visit: Visiting, jobnet: Words = "", state: RunState | Literal["", "late"] = "", before: Name | None = None
) -> Response:
    with visit.reading() as (listing, _):
        found = listing.page(_name(jobnet), state, before, PAGE + 1)
    return visit.show(
        "runs.html",
        lines=found[:PAGE],
        more=len(found) > PAGE,
        jobnet=jobnet,
        state=state,
        before=before,
        STATES=(*get_args(RunState), "late"),
    )


@router.get("/t/{tenant}/runs/{run_id}")
def run_page(
    visit: Visiting,
    run_id: Name,
    job: Words = "",
    attempt: int = 0,
    state: Words = "",
    page: Page = 0,
    done: Words = "",
) -> Response:
    run = visit.client.show(run_id, items=PAGE)
    if job not in run.jobs and done:
        job = ""  # The command was a rerun with a version in which the job has another name.
    if job and job not in run.jobs:
        raise NotFound(f"Run {run_id} has no job {job}.")
    chosen = job or _most_telling(run)
    outputs = visit.client.logs(run_id, chosen) if chosen and run.jobs[chosen].node else []
    output = _attempt(outputs, attempt)
    with visit.reading() as (listing, _):
        outdated = any(line.outdated for line in listing.lines([run_id]))
    listed = [name for name, each in run.jobs.items() if state in ("", each.state)]
    return visit.show(
        "run.html",
        run=run,
        outdated=outdated,
        chosen=chosen,
        graph=graph_of(run.jobs, chosen) if chosen else None,
        output=output,
        text=output.text[-OUTPUT_SHOWN:] if output else "",
        cut=bool(output and len(output.text) > OUTPUT_SHOWN),
        counts=Counter(each.state for each in run.jobs.values()),
        troubled=[name for name, each in run.jobs.items() if _needs_a_person(each)],
        listed=listed[page * PAGE : (page + 1) * PAGE],
        more=len(listed) > (page + 1) * PAGE,
        view={"job": job, "state": state, "page": page},
    )


@router.get("/t/{tenant}/runs/{run_id}/output")
def whole_output(visit: Visiting, run_id: Name, job: Words, attempt: int = 0) -> Response:
    output = _attempt(visit.client.logs(run_id, job), attempt)
    return PlainTextResponse(output.text if output else "")


@router.get("/t/{tenant}/nodes")
def nodes(visit: Visiting, page: Page = 0) -> Response:
    found = visit.client.nodes()[page * NODES_IN_A_PAGE :]
    with visit.reading() as (_, connection):
        charts = charts_of(connection, found[:NODES_IN_A_PAGE], visit.now)
    return visit.show("nodes.html", charts=charts, page=page, more=len(found) > NODES_IN_A_PAGE)


def _name(typed: str) -> str | None:
    return check_name(typed.strip(), "jobnet") if typed.strip() else None


def _attempt(outputs: list[Output], number: int) -> Output | None:
    """By default, the last."""
    return next((each for each in outputs if each.attempt == number), outputs[-1] if outputs else None)


def _needs_a_person(job: JobInFull) -> bool:
    return job.state == "held" or (job.state in ("error", "unknown") and bool(job.history) and job.kind != "include")


def _most_telling(run: RunInFull) -> str | None:
    def rank(name: str) -> tuple[bool, int, bool, float]:
        job = run.jobs[name]
        urgency = _URGENCY.index(job.state) if job.state in _URGENCY else len(_URGENCY)
        latest = -job.started_at.timestamp() if job.started_at else 0
        return not _needs_a_person(job), urgency, job.kind == "include", latest

    return min(run.jobs, key=rank, default=None)
