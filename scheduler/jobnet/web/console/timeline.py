"""Past and forecast runs as bars on one axis. Positions are percentages of its width."""

import re
from collections import defaultdict
from dataclasses import dataclass, field
from typing import NamedTuple
from zoneinfo import ZoneInfo

from jobnet import store
from jobnet.engine.records import Blocker, Reason, RunState
from jobnet.store.listing import Brief, Filter
from jobnet.timing.instants import DAY, HOUR, MINUTE, SECOND, Duration, Instant, to_datetime, to_instant
from jobnet.views import Outlook, Run
from jobnet.web.console.listing import Listing

SPANS = {"1h": HOUR, "6h": 6 * HOUR, "24h": DAY, "7d": 7 * DAY}
PAST_RUNS = 5000
RUNS_AROUND = 20_000
FORECAST_RUNS = 3000
GUESSES_LISTED = 20
ROWS = 60
LANES = 5
KINDS_LISTED = 30
THINNEST = 0.3
TROUBLE = ("error", "missed", "held", "warning")
_RUN_ID = re.compile(r"(?:(R)un |run )?\b([0-9a-f]{20})\b")
_JOBNET_NAMED = re.compile(r"[^\s/]+(?=/)|(?<=starts )[^\s,]+")


class Stretch(NamedTuple):
    begins: Instant
    ends: Instant
    state: str
    jobnet: str
    node: str | None
    run: str | None
    """None for a run that only the forecast has."""
    forecast: bool = False
    due: Instant | None = None
    delay: Duration = 0
    """How long after `due` something kept it from starting. For a run that is still waiting, it is how long so far."""
    late: str | None = None
    """The last `late` deadline that it passed."""
    reason: str | None = None
    detail: str | None = None

    @property
    def is_late(self) -> bool:
        return bool(self.delay or self.late)

    @property
    def is_trouble(self) -> bool:
        return self.is_late or self.state in TROUBLE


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

    def holds(self, stretch: Stretch) -> bool:
        since = stretch.due if stretch.delay and stretch.due else stretch.begins
        return stretch.ends >= self.begins and since < self.ends

    def label(self, instant: Instant) -> str:
        return to_datetime(instant, self.zone).strftime("%a %d %b %H:%M %Z")

    def written(self, instant: Instant) -> str:
        return to_datetime(instant, self.zone).isoformat(timespec="seconds")

    def ticks(self) -> list[tuple[float, str]]:
        """At round local times."""
        steps: tuple[Duration, ...] = (10 * MINUTE, 30 * MINUTE, HOUR, 3 * HOUR, 6 * HOUR, DAY)
        step = next((step for step in steps if (self.ends - self.begins) / step <= 9), DAY)
        probe, ticks = 5 * MINUTE, []
        for instant in range(self.begins - self.begins % probe + probe, self.ends, probe):
            local = to_datetime(instant, self.zone)
            wall = (local.hour * 3600 + local.minute * 60) * SECOND
            if wall % step == 0:
                ticks.append((self.x(instant), local.strftime("%H:%M" if wall else "%a %d")))
        return ticks


def past(listing: Listing, axis: Axis, jobnets: list[str] | None) -> tuple[list[Stretch], Instant]:
    """Also returns the time from which none is left out."""
    chosen = listing.all._replace(jobnets=jobnets)
    window = chosen._replace(since=axis.begins, until=min(axis.ends, listing.now) + 1)
    due = listing.briefs(window, PAST_RUNS)
    complete = due[-1].scheduled_at if len(due) == PAST_RUNS else axis.begins
    if complete > axis.begins:
        # Those in trouble are the last to be left out.
        due += listing.briefs(window._replace(states=["error", "missed", "late"], until=complete), PAST_RUNS // 10)
    due += _due_at_other_times(listing, chosen, complete, min(axis.ends, listing.now) + 1)
    runs = {run.id: run for run in due}.values()
    blockers = store.pictures.blockers(listing.connection, [run.id for run in runs if run.state == "waiting"])
    return [_stored(run, blockers.get(run.id), listing.now) for run in runs], complete


def _due_at_other_times(listing: Listing, chosen: Filter, begins: Instant, ends: Instant) -> list[Brief]:
    """Returns runs that began before a period or ran early, and delayed ones that have ended ahead of their time."""
    most, taken_in = PAST_RUNS // 10, [state for state in RunState if state not in ("new", "waiting")]
    ids = store.pictures.reaching_into(listing.connection, chosen.tenant, chosen.jobnets, begins, ends, RUNS_AROUND)
    wanted = [
        chosen._replace(states=["running", "held"], until=begins),
        # Of a long queue, those that have waited longest are kept.
        chosen._replace(states=["waiting"], until=begins, oldest_first=True),
        chosen._replace(states=taken_in, since=listing.now + 1, oldest_first=True),
        *([chosen._replace(ids=ids[:most])] if ids else []),
    ]
    return [run for where in wanted for run in listing.briefs(where, most)]


def _stored(run: Brief, blocker: Blocker | None, now: Instant) -> Stretch:
    waiting = run.state in ("new", "waiting")
    state = "waiting" if waiting else "held" if run.has_held and not run.ended_at else run.state
    begins = run.scheduled_at if waiting else run.started_at or run.scheduled_at
    if blocker and not run.reason:
        run = run._replace(reason=blocker.reason, detail=blocker.detail)
    delay = _delay(run, (now if waiting else begins) - run.scheduled_at)
    return Stretch(
        begins,
        max(begins, run.ended_at or now),
        "error" if run.failed_job and not run.ended_at else state,
        run.jobnet,
        run.node,
        run.id,
        False,
        run.scheduled_at,
        delay,
        run.late,
        run.reason or (run.waited_for if delay else None),
        _detail(run),
    )


def _detail(run: Brief | Run) -> str | None:
    if run.detail or not run.failed_job:
        return run.detail
    job = run.jobs.get(run.failed_job) if isinstance(run, Run) else None
    return f"Job {run.failed_job} ended in error. {(job and job.detail) or ''}".strip()


def _delay(run: Brief | Run, waited: Duration) -> Duration:
    """A backfill or a rerun was never meant to start when it was due."""
    is_kept = run.reason != Reason.NOT_DUE if run.state in ("new", "waiting") else run.waited_for
    return waited if is_kept and waited >= SECOND and run.origin != "backfill" and not run.rerun else 0


def coming(listing: Listing, outlook: Outlook, jobnets: list[str] | None) -> list[Stretch]:
    """Returns the forecast runs of these jobnets, or with None of all. It names no run that only the forecast has."""
    now, until, stretches = to_instant(outlook.begins), to_instant(outlook.until), []
    ids = {run.id for run in outlook.runs}
    unmade = ids - store.pictures.stored(listing.connection, listing.context.tenant, ids)
    for run in (run for run in outlook.runs if jobnets is None or run.jobnet in jobnets):
        due, begins = to_instant(run.scheduled_at), to_instant(run.started_at or run.scheduled_at)
        starts = until if run.state == "waiting" else begins
        delay = _delay(run, starts - due) if starts >= now else 0
        ends, known = to_instant(run.ended_at) if run.ended_at else until, None if run.id in unmade else run.id
        detail = _without_ids(_detail(run) or "", unmade)
        why = run.reason or (run.waited_for if delay else None), detail
        stretches.append(
            Stretch(max(now, begins), ends, run.state, run.jobnet, run.node, known, True, due, delay, run.late, *why)
        )
    return stretches


def _without_ids(sentence: str, unmade: set[str]) -> str:
    def in_words(found: re.Match[str]) -> str:
        return f"{'A' if found[1] else 'a'} run that is yet to be made" if found[2] in unmade else found[0]

    return _RUN_ID.sub(in_words, sentence)


def guesses_by_jobnet(outlook: Outlook) -> dict[str, list[str]]:
    """Files each guess of a forecast under the jobnets that it names, or under an empty name if it names none."""
    names, found = {run.jobnet for run in outlook.runs}, defaultdict(list)
    for guess in outlook.guesses:
        for name in names.intersection(_JOBNET_NAMED.findall(guess)) or [""]:
            found[name].append(guess)
    return dict(found)


def guesses_in_order(guesses: dict[str, list[str]], first: list[str]) -> list[str]:
    """Returns all, with those of these jobnets first. Any may bear on any run, since jobnets share the nodes."""
    return list(dict.fromkeys(guess for name in (*first, *guesses) for guess in guesses.get(name, ())))


def troubles(stretches: list[Stretch], axis: Axis) -> tuple[list[tuple[Stretch, int]], int]:
    """The worst run of each jobnet and kind of trouble, with how many there are. Also how many kinds are left out."""
    kinds: dict[object, list[Stretch]] = defaultdict(list)
    already = {(each.run, each.state) for each in stretches if each.is_trouble and not each.forecast}
    for each in filter(axis.holds, stretches):
        if each.is_trouble and not (each.forecast and (each.run, each.state) in already):
            kinds[each.jobnet, each.state, each.reason, each.forecast].append(each)
    worst = [(max(runs, key=lambda each: each.delay), len(runs)) for runs in kinds.values()]
    worst.sort(key=lambda pair: (pair[0].state not in TROUBLE, -pair[0].delay, pair[0].begins))
    return worst[:KINDS_LISTED], max(0, len(worst) - KINDS_LISTED)


def rows_of(stretches: list[Stretch], axis: Axis, by_node: bool) -> tuple[list[Row], int]:
    """Also returns how many rows are left out. Those with trouble are the last to go."""
    named: dict[str, list[Stretch]] = defaultdict(list)
    for each in filter(axis.holds, stretches):
        named[(each.node or "") if by_node else each.jobnet].append(each)
    kept = sorted(named, key=lambda name: (not any(each.is_trouble for each in named[name]), name))[:ROWS]
    return [_row(name, named[name], axis) for name in sorted(kept)], len(named) - len(kept)


def _row(name: str, stretches: list[Stretch], axis: Axis) -> Row:
    """Runs that overlap get lanes. Neighbours of one state that are too close to tell apart share a bar."""
    row = Row(name)
    busy_until: list[Instant] = []
    last: dict[tuple[int, str, bool, bool], Bar] = {}
    for each in sorted(stretches, key=lambda each: each.begins):
        lane = next((lane for lane, until in enumerate(busy_until) if until <= each.begins), len(busy_until))
        lane = min(lane, LANES - 1)
        busy_until[lane : lane + 1] = [max([each.ends, *busy_until[lane : lane + 1]])]
        x = min(axis.x(each.begins), 100 - THINNEST)
        kind = lane, each.state, each.forecast, each.is_late
        right, before = max(axis.x(each.ends), x + THINNEST), last.get(kind)
        if before and x < before.right and (right - x < 2 * THINNEST or lane == LANES - 1):
            before.right, before.count = max(before.right, right), before.count + 1
        else:
            last[kind] = bar = Bar(x, right, lane, each)
            row.bars.append(bar)
    row.lanes = len(busy_until)
    row.bars.sort(key=lambda bar: (not bar.first.forecast, bar.first.is_trouble))
    return row
