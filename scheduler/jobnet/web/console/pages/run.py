"""One run: its flow, its jobs' output, and what hangs on it."""

from collections import Counter
from contextlib import suppress

from fastapi import APIRouter, Response
from fastapi.responses import PlainTextResponse

from jobnet import store
from jobnet.client.arguments import Name, Words
from jobnet.client.implementations.run_reader import RunReader, Tried
from jobnet.client.operations.runs import Output
from jobnet.engine.records import SUCCEEDED, URGENT_FIRST
from jobnet.errors import NotFound
from jobnet.views import JobInFull, RunInFull
from jobnet.web.console.graph import graph_of
from jobnet.web.console.listing import PAGE
from jobnet.web.console.visit import Page, Visiting

router = APIRouter()
OUTPUT_SHOWN = 64_000
ATTEMPTS_LISTED = 20
BANNERS = 5


@router.get("/t/{tenant}/runs/{run_id}")
def run_page(
    visit: Visiting,
    run_id: Name,
    job: Words = "",
    attempt: int = 0,
    state: Words = "",
    page: Page = 0,
    items: Page = 0,
    error: Words = "",
) -> Response:
    """`page` is of the jobs, and `items` is the page of a `for_each` job's items, which `error` searches."""
    with visit.reading() as listing:
        reader, names = RunReader(listing.context, listing.connection, run_id), None
        # A rerun may have taken a version in which the job has another name, or a list that lacks the item.
        with suppress(NotFound):
            names = reader.choose_all((items + 1) * PAGE, job or None)
        if names is None:
            reader = RunReader(listing.context, listing.connection, run_id)
            names = reader.choose_all(PAGE, None)
        matching, matches = reader.choose_failed(error.strip(), (items + 1) * PAGE) if error.strip() else ([], 0)
        run, commands = reader.head(), reader.some_commands(PAGE + 1)
        run.jobs, run.commands = reader.views_of(list(map(reader.job, names))), commands[-PAGE:]
        found = reader.views_of(list(map(reader.job, matching[items * PAGE :])))
        job = job if job in run.jobs else ""
        chosen, output = job or _most_telling(run), None
        if chosen:
            # Only the job on show needs its outputs, and its earlier attempts.
            run.jobs |= reader.jobs_in_full([chosen])
            if run.jobs[chosen].node and (attempt or not run.jobs[chosen].superseded):
                output = _output(reader, list(reader.attempts([chosen])), attempt)
        [line] = listing.lines([run_id])
        listing.note_settled([line])
        children, denied = store.children.counts(listing.connection, run.id), listing.out_of_bounds([run.jobnet])
        fan_outs = {name: _fan_outs_of(run, name) for name in run.jobs}
        troubled = _troubled(run, {name: bool(holders) for name, holders in fan_outs.items()})
        bannered = list(troubled)[:BANNERS]
        barred = listing.barred(
            run.id, {name for name in (*bannered, chosen) if name and run.jobs[name].state == "held"}
        )
    flow = {name: each for name, each in run.jobs.items() if not fan_outs[name]}
    within = [chosen, *fan_outs[chosen]] if chosen else []
    opened = next((name for name in within if run.jobs[name].items), None)
    members = [name for name, each in run.jobs.items() if opened and each.parent == opened][items * PAGE :][:PAGE]
    count = sum((run.jobs[opened].items or {}).values()) if opened else 0
    if error.strip():
        run.jobs, members, count = found | run.jobs, list(found), matches
    listed = [name for name, each in flow.items() if state in ("", each.state)]
    return visit.show(
        "run.html",
        run=run,
        line=line,
        children=dict(children.most_common()),
        chosen=chosen,
        more_commands=len(commands) > PAGE,
        boxed=within[-1] if within else None,
        graph=graph_of(flow, within[-1]) if within else None,
        output=output,
        text=output.text[-OUTPUT_SHOWN:] if output else "",
        cut=bool(output and len(output.text) > OUTPUT_SHOWN),
        attempts=_attempts_around(len(run.jobs[chosen].history), output) if chosen else [],
        counts=Counter(each.state for each in flow.values()),
        troubled=troubled,
        bannered=bannered,
        barred=barred,
        denied=denied,
        opened=opened,
        members=members,
        matches=matches,
        inner=[name for name in run.jobs if opened and chosen != opened and name.startswith(f"{chosen}/")][:PAGE],
        more_items=count > (items + 1) * PAGE,
        listed=listed[page * PAGE : (page + 1) * PAGE],
        more=len(listed) > (page + 1) * PAGE,
        view={"job": job, "state": state, "page": page, "items": items, "error": error.strip()},
    )


@router.get("/t/{tenant}/runs/{run_id}/output")
def whole_output(visit: Visiting, run_id: Name, job: Words, attempt: int = 0) -> Response:
    with visit.reading() as listing:
        reader = RunReader(listing.context, listing.connection, run_id)
        output = _output(reader, list(reader.attempts(reader.choose_within(job, 0))), attempt)
    return PlainTextResponse(output.text if output else "")


@router.get("/t/{tenant}/runs/{run_id}/impact")
def impact(visit: Visiting, run_id: Name) -> Response:
    """It takes forecasts, so the run's page asks for it apart."""
    found = None
    with visit.trying():
        found = visit.client.impact(run_id)
    return visit.show("impact.html", run_id=run_id, impact=found)


def _output(reader: RunReader, attempts: list[Tried], number: int) -> Output | None:
    """Reads the output of the attempt with that number, or else of the last."""
    chosen = [each for each in attempts if each.number == number][:1] or attempts[-1:]
    return next(reader.outputs(chosen), None)


def _attempts_around(count: int, output: Output | None) -> range:
    """The page of attempts that has the one on show, latest first."""
    last = count - (count - (output.attempt if output else count)) // ATTEMPTS_LISTED * ATTEMPTS_LISTED
    return range(last, max(0, last - ATTEMPTS_LISTED), -1)


def _fan_outs_of(run: RunInFull, name: str) -> list[str]:
    """The `for_each` jobs that it lies within, innermost first."""
    parent = run.jobs[name].parent
    if parent is None:
        return []
    return [parent] * (run.jobs[parent].items is not None) + _fan_outs_of(run, parent)


def _trouble_in(job: JobInFull) -> str | None:
    if job.items is not None:
        return next((state for state in ("unknown", "error") if state in job.items or job.state == state), None)
    is_own_failure = (
        job.state in ("error", "unknown") and not job.inherited and not (job.kind == "include" and job.history)
    )
    return job.state if job.state == "held" or is_own_failure else None


def _troubled(run: RunInFull, is_item: dict[str, bool]) -> dict[str, str]:
    """By job, what it needs a person for, the first failure first. A `for_each` job stands for its failed items."""
    found = {}
    for name in sorted(run.jobs, key=lambda name: name != run.failed_job):
        state = _trouble_in(run.jobs[name])
        if state and not (state == "error" and (is_item[name] or run.state in SUCCEEDED)):
            found[name] = state
    return found


def _most_telling(run: RunInFull) -> str | None:
    def rank(name: str) -> tuple[bool, bool, int, bool, float]:
        job = run.jobs[name]
        urgency = min(URGENT_FIRST.index(job.state), URGENT_FIRST.index("pending"))
        latest = -job.started_at.timestamp() if job.started_at else 0
        return name != run.failed_job, not _trouble_in(job), urgency, job.kind == "include", latest

    return min((name for name in run.jobs if not _fan_outs_of(run, name)), key=rank, default=None)
