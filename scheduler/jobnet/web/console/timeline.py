"""Past and forecast runs as bars on one axis. Positions are percentages of its width."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import NamedTuple
from zoneinfo import ZoneInfo

from jobnet.timing.instants import DAY, HOUR, MINUTE, SECOND, Duration, Instant, to_datetime, to_instant
from jobnet.views import Outlook
from jobnet.web.console.listing import Listing

SPANS = {"1h": HOUR, "6h": 6 * HOUR, "24h": DAY, "7d": 7 * DAY}
PAST_RUNS = 5000
FORECAST_RUNS = 3000
ROWS = 60
LANES = 5
THINNEST = 0.3
TROUBLE = ("error", "missed", "held", "warning")


class Stretch(NamedTuple):
    begins: Instant
    ends: Instant
    state: str
    jobnet: str
    node: str | None
    run: str | None
    """None for a run that only the forecast has."""
    forecast: bool = False


@dataclass(slots=True)
class Bar:
    x: float
    right: float
    lane: int
    first: Stretch
    count: int = 1


@dataclass
class Row:
    name: str
    bars: list[Bar] = field(default_factory=list)
    lanes: int = 1


@dataclass
class Axis:
    begins: Instant
    ends: Instant
    zone: ZoneInfo

    def x(self, instant: Instant) -> float:
        return round(min(100, max(0, 100 * (instant - self.begins) / (self.ends - self.begins))), 2)

    def label(self, instant: Instant) -> str:
        return to_datetime(instant, self.zone).strftime("%a %d %b %H:%M %Z")

    def ticks(self) -> list[tuple[float, str]]:
        """At round local times."""
        steps: tuple[Duration, ...] = (10 * MINUTE, HOUR, 3 * HOUR, DAY)
        step = next(step for step in steps if (self.ends - self.begins) / step <= 9)
        probe, ticks = 5 * MINUTE, []
        for instant in range(self.begins - self.begins % probe + probe, self.ends, probe):
            local = to_datetime(instant, self.zone)
            wall = (local.hour * 3600 + local.minute * 60) * SECOND
            if wall % step == 0:
                ticks.append((self.x(instant), local.strftime("%H:%M" if wall else "%a %d")))
        return ticks


def past(listing: Listing, axis: Axis, jobnet: str | None) -> tuple[list[Stretch], Instant]:
    """Also returns the time from which none is left out."""
    due = listing.newest(PAST_RUNS, jobnet=jobnet, since=axis.begins, until=axis.ends + 1)
    complete = due[-1].scheduled_at if len(due) == PAST_RUNS else axis.begins
    # Runs that were due earlier may reach into the window.
    for kind in (None, "running", "held", "waiting"):
        due += listing.newest(PAST_RUNS // 10, jobnet=jobnet, state=kind, until=complete)
    stretches = {
        run: Stretch(
            started or scheduled, ended or listing.now, "waiting" if state == "new" else state, name, node, run
        )
        for run, name, node, state, scheduled, started, ended in due
    }
    return list(stretches.values()), complete


def coming(outlook: Outlook, stored: set[str | None]) -> list[Stretch]:
    now, until = to_instant(outlook.begins), to_instant(outlook.until)
    return [
        Stretch(
            max(now, to_instant(run.started_at or run.scheduled_at)),
            to_instant(run.ended_at) if run.ended_at else until,
            run.state,
            run.jobnet,
            run.node,
            run.id if run.id in stored else None,
            forecast=True,
        )
        for run in outlook.runs
    ]


def rows_of(stretches: list[Stretch], axis: Axis, by_node: bool) -> tuple[list[Row], int]:
    """Also returns how many rows are left out. Those with trouble are the last to go."""
    named: dict[str, list[Stretch]] = defaultdict(list)
    for each in stretches:
        if each.ends >= axis.begins and each.begins < axis.ends:
            named[(each.node or "") if by_node else each.jobnet].append(each)
    kept = sorted(named, key=lambda name: (not any(each.state in TROUBLE for each in named[name]), name))[:ROWS]
    return [_row(name, named[name], axis) for name in sorted(kept)], len(named) - len(kept)


def _row(name: str, stretches: list[Stretch], axis: Axis) -> Row:
    """Runs that overlap get lanes. Neighbours of one state that are too close to tell apart share a bar."""
    row = Row(name)
    busy_until: list[Instant] = []
    last: dict[tuple[int, str, bool], Bar] = {}
    for each in sorted(stretches, key=lambda each: each.begins):
        lane = next((lane for lane, until in enumerate(busy_until) if until <= each.begins), len(busy_until))
        lane = min(lane, LANES - 1)
        busy_until[lane : lane + 1] = [max([each.ends, *busy_until[lane : lane + 1]])]
        x = min(axis.x(each.begins), 100 - THINNEST)
        right, before = max(axis.x(each.ends), x + THINNEST), last.get((lane, each.state, each.forecast))
        if before and x < before.right and (right - x < 2 * THINNEST or lane == LANES - 1):
            before.right, before.count = max(before.right, right), before.count + 1
        else:
            last[lane, each.state, each.forecast] = bar = Bar(x, right, lane, each)
            row.bars.append(bar)
    row.lanes = len(busy_until)
    row.bars.sort(key=lambda bar: (not bar.first.forecast, bar.first.state in TROUBLE))
    return row
