"""Runs over time."""

from typing import Annotated, Literal

from fastapi import APIRouter, Query, Response

from jobnet.client.arguments import Words
from jobnet.timing.instants import parse_zone, to_datetime, to_instant
from jobnet.web.console import timeline
from jobnet.web.console.search import Search
from jobnet.web.console.visit import Visiting

router = APIRouter()


@router.get("/t/{tenant}/timeline")
def timeline_page(
    visit: Visiting,
    by: Literal["jobnet", "node"] = "jobnet",
    span: Literal["1h", "6h", "24h", "7d"] = "24h",
    shift: Annotated[int, Query(ge=-10_000, le=1000)] = 0,
    jobnet: Words = "",
    q: Words = "",
    tag: Words = "",
    zone: Words = "",
    forecast: bool = False,
) -> Response:
    """The forecast comes in a second request, so that the past never waits for it."""
    length = timeline.SPANS[span]
    begins = visit.now - length * 2 // 3 + shift * length // 2
    axis = timeline.Axis(begins, begins + length, visit.zone)
    with visit.trying():
        axis.zone = parse_zone(zone.strip()) if zone.strip() else visit.zone
    chosen: list[str] | None = []
    with visit.reading() as listing:
        with visit.trying():
            chosen = Search(jobnet, q, tag=tag).jobnets(listing)
        (stretches, complete), tags = timeline.past(listing, axis, chosen), listing.tags()
    notes, reached, guesses = [], visit.now, {}
    if complete > axis.begins:
        notes.append(f"Most runs due before {axis.label(complete)} are left out. Choose a shorter span or one jobnet.")
    if forecast and axis.ends > visit.now and chosen != []:
        with visit.trying("No forecast. "):
            outlook = visit.client.outlook(until=to_datetime(axis.ends), limit=timeline.FORECAST_RUNS)
            with visit.reading() as listing:
                stretches += timeline.coming(listing, outlook, chosen)
            guesses = timeline.guesses_by_jobnet(outlook)
            notes, reached = notes + outlook.notes[:10], to_instant(outlook.until)
    rows, left_out = timeline.rows_of(stretches, axis, by == "node")
    if left_out:
        notes.append(f"{left_out:,} more rows are left out, those without trouble first.")
    troubles, more_troubles = timeline.troubles(stretches, axis)
    shown = [run.jobnet for run, _ in troubles if run.forecast] + (chosen or [])
    return visit.show(
        "timeline.html",
        rows=rows,
        troubles=troubles,
        more_troubles=more_troubles,
        guesses=guesses,
        all_guesses=timeline.guesses_in_order(guesses, shown),
        axis=axis,
        present=visit.now,
        known=(complete, max(reached, visit.now) if forecast else axis.ends),
        notes=notes,
        view={"by": by, "span": span, "shift": shift, "jobnet": jobnet, "q": q, "tag": tag, "zone": zone},
        tags=tags,
        forecast=forecast,
        GUESSES_LISTED=timeline.GUESSES_LISTED,
        SPANS=timeline.SPANS,
    )
