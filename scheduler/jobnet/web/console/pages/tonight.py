"""The night's deadlines."""

from fastapi import APIRouter, Response

from jobnet.client.arguments import Words
from jobnet.timing.instants import DAY, MINUTE, Instant, parse_zone, to_instant
from jobnet.views import Deadline
from jobnet.web.console import timeline
from jobnet.web.console.listing import PAGE
from jobnet.web.console.visit import Page, Visiting

router = APIRouter()
_URGENCY = {"at_risk": 0, "missed": 0, "on_track": 1, "met": 2}


@router.get("/t/{tenant}/tonight")
def tonight(
    visit: Visiting, jobnet: Words = "", date: Words = "", tag: Words = "", page: Page = 0, brief: bool = False
) -> Response:
    """The overview asks for the `brief` form apart, since it takes a forecast."""
    deadlines = []
    with visit.trying("No forecast. "):
        deadlines = sorted(
            visit.client.deadlines(tag=tag.strip() or None),
            key=lambda each: (_URGENCY[each.state], abs(to_instant(each.due_at) - visit.now)),
        )
    if brief:
        return visit.show("deadlines.html", deadlines=deadlines)
    with visit.reading() as listing:
        tags = listing.tags()
    named = (each for each in deadlines if (each.jobnet, each.business_date.isoformat()) == (jobnet, date))
    chosen = next(named, deadlines[0] if deadlines else None)
    return visit.show(
        "tonight.html",
        deadlines=deadlines[page * PAGE : (page + 1) * PAGE],
        page=page,
        tag=tag,
        tags=tags,
        more=len(deadlines) > (page + 1) * PAGE,
        chosen=chosen,
        axis=timeline.Axis(*_span_of(chosen), parse_zone(str(chosen.due_at.tzinfo))) if chosen else None,
        present=visit.now,
    )


def _span_of(deadline: Deadline) -> tuple[Instant, Instant]:
    """From its first step to the later of its success and its due time, with a margin."""
    due = to_instant(deadline.due_at)
    moments = [deadline.expected_at, *(each for step in deadline.steps for each in (step.begins, step.ends))]
    times = [due, *(time for each in moments if each and abs((time := to_instant(each)) - due) < 4 * DAY)]
    margin = max(10 * MINUTE, (max(times) - min(times)) // 20)
    return min(times) - margin, max(times) + margin
