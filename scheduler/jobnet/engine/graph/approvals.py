"""Which approvals a job still needs, whatever operators have done to the jobs around it.

In a run that no operator has steered, the flow alone keeps every job behind its holds. A rerun, mark or override can
get round that, so each is judged by the flow as it would have gone from the held job: what follows a declined or
undecided one is *barred*, unless its `always` or `when` would have let it start. An approval by a group also *lapses*
when a job before it is rerun, or work that it allowed is repeated. The next job to start then asks in its place, since
the held job may have done work that must not be done twice. The next job also asks in place of one that `only_on` has
left out, and from then on the run counts as steered.
"""

from collections.abc import Callable, Iterable, Iterator
from graphlib import TopologicalSorter
from typing import NamedTuple

from jobnet.definitions.compiled import Definition, Hold, Job, Plan, with_items
from jobnet.engine.graph import left_out, outcomes
from jobnet.engine.graph.graph import Graph
from jobnet.engine.records import ENDED_JOB, FAILED, JOB_SUCCEEDED, JobRun, Jobs, Phase, Run

Holds = frozenset[Hold]
Definitions = Callable[[str], Definition | None]
"""Gives the current definition of a jobnet of the run's tenant."""
_Point = tuple[str, bool]
"""The start of a job, or with True its end."""


class Bar(NamedTuple):
    held: str
    """The job that was declined or is undecided."""
    holds: Holds
    phase: Phase
    """The state that the flow would have given to the barred job."""


class Standing(NamedTuple):
    """What all that comes before a point of the flow means for it."""

    bar: Bar | None = None
    lapsed: Holds = frozenset()
    since: int = 0
    """An approval counts here only if it is later than this."""
    by_hand: bool = False
    """A job before it has its state from an operator who needed nobody's approval for that."""
    unended: str | None = None
    """A job before it that has not ended."""
    left_out: str | None = None
    """A job before it whose approvals `only_on` has kept from being asked for."""

    @property
    def owed(self) -> Holds:
        return self.lapsed | self.bar.holds if self.bar else self.lapsed


def by_groups(holds: Iterable[Hold | None]) -> Holds:
    return frozenset(each for each in holds if each and each.by)


def holds_in(jobs: Iterable[Job], definitions: Definitions) -> Holds:
    """Returns the approvals by groups that these jobs, their items and their child runs need."""
    found, seen, todo = set[Hold | None](), set[str](), list(with_items(jobs))
    while todo:
        found.add((job := todo.pop()).hold)
        if job.submits and job.submits not in seen:
            seen.add(job.submits)
            if child := definitions(job.submits):
                todo += guards_of(child)
    return by_groups(found)


def with_new_holds(former: Plan, plan: Plan) -> Iterator[tuple[str, Job, Hold]]:
    """Yields each approval by a group that the former plan lacks, with its guard's name and its own job."""
    had = {(job.pattern, job.hold) for job in former.every_job()}
    for name in plan.guards:
        for job in with_items([plan.jobs[name]]):
            if job.hold and job.hold.by and (job.pattern, job.hold) not in had:
                yield name, job, job.hold


def guards_of(definition: Definition) -> Iterator[Job]:
    for plan in (definition.own, *definition.plans):
        yield from with_items(plan.jobs[name] for name in plan.guards)


def is_past_its_hold(job: JobRun) -> bool:
    if job.inherited or job.phase in (Phase.IDLE, Phase.HELD):
        return False
    return bool(job.approved_in) or job.tried or job.phase not in (Phase.ERROR, Phase.CANCELLED)


def asks_again(job: JobRun, spec: Job) -> bool:
    """Whether it holds other jobs, which ask in its place since its approval has lapsed. It can be released for all."""
    has_lapsed = job.lapsed_in > job.approved_in and bool(by_groups((spec.hold, *job.asks)))
    return has_lapsed and job.phase == Phase.NESTED and not job.child


def is_declined(job: JobRun) -> bool:
    return job.phase == Phase.ERROR and not job.inherited and not is_past_its_hold(job)


class Approvals:
    """It holds for the graph as that stands, so make a new one after any change."""

    def __init__(self, run: Run, graph: Graph, definitions: Definitions) -> None:
        self.run, self.graph, self.definitions = run, graph, definitions
        self._specs = graph.plan.jobs
        self._standings: dict[_Point, Standing] = {}
        self._would_be = Graph(graph.plan, Jobs())

    def own(self, name: str) -> Holds:
        """Returns the approvals that the job itself asks for."""
        overridden = Hold() if self.run.overrides and self.run.overrides.get(name) == "hold" else None
        return frozenset(filter(None, (self._specs[name].hold, overridden, *self._job(name).asks)))

    def within(self, name: str) -> Holds:
        """Returns the approvals by groups that would never be asked for, if the job were left out."""
        spec = self._specs[name]
        inner = [self._specs[each] for each in descendants(self.graph.plan, spec)]
        if spec.fan_out:
            inner += spec.fan_out.jobs
        elif spec.submits and (child := self.definitions(spec.submits)):
            inner += guards_of(child)
        return holds_in(inner, self.definitions)

    def guard(self, name: str) -> Holds:
        """Returns the approvals by groups that the job, or any job inside it, asks for."""
        return by_groups(self.own(name)) | self.within(name)

    def unasked(self, name: str, is_left_out: bool) -> Holds:
        """Returns the approvals by groups that `only_on` leaves out with the job, or in its items and child runs."""
        spec, job, day = self._specs[name], self._job(name), self.run.business_date
        if is_left_out:
            return by_groups([None if job.approved_in else spec.hold]) | self.within(name)
        found, seen = list[Job](), set[str]()
        todo = [list(with_items(spec.fan_out.jobs))] if spec.fan_out else []
        children = [spec.submits] if spec.submits and not spec.fan_out else []
        while todo or children:
            if todo:
                found += left_out.among(jobs := todo.pop(), day)
                children += (each.submits for each in jobs if each.submits)
            elif (name := children.pop()) not in seen and (child := self.definitions(name)):
                seen.add(name)
                todo += (list(plan.every_job()) for plan in (child.own, *child.plans) if plan.guards)
        return holds_in(found, self.definitions)

    def around(self, name: str) -> Holds:
        """Returns the approvals by groups that the jobs which hold this one ask for."""
        return by_groups(hold for each in holders_of(self.graph.plan, name) for hold in self.own(each.name))

    def before(self, name: str) -> Standing:
        if not self._has_any():
            return Standing()
        for point in TopologicalSorter(self._leading_to((name, False))).static_order():
            if point not in self._standings:
                self._standings[point] = (self._at_end if point[1] else self._at_start)(self._specs[point[0]])
        return self._standings[name, False]

    def guards_before(self, names: Iterable[str]) -> list[str]:
        """Returns the jobs before or around these that ask for approvals, or whose items or child runs may."""
        points = self._leading_to(*((name, False) for name in names))
        earlier = dict.fromkeys(name for some in points.values() for name, _ in some)
        return [each for each in earlier if self.own(each) or self._hidden(each)]

    def _has_any(self) -> bool:
        """Spares a long flow the walk before each of its jobs, if no hold can matter."""

        def matters(name: str) -> bool:
            spec = self._specs[name]
            is_open = not spec.hold or (not spec.hold.by and is_past_its_hold(self._job(name)))
            return not is_open or self._job(name).phase == Phase.PASSED or bool(spec.fan_out or self._hidden(name))

        return "hold" in (self.run.overrides or {}).values() or any(map(matters, self.graph.plan.guards))

    def _job(self, name: str) -> JobRun:
        return self.graph.jobs.get(name) or JobRun(name)

    def _has_not_run_whole(self, spec: Job) -> bool:
        """Whether it was bypassed, or holds a guard that was passed, as after a rerun of only some of its jobs."""
        passed = (each for each in descendants(self.graph.plan, spec) if self._job(each).phase == Phase.PASSED)
        return self._job(spec.name).bypassed or any(map(self.guard, passed))

    def _hidden(self, name: str) -> Holds:
        """Returns those of `within` that are not in the graph, which has neither child runs nor all items."""
        spec = self._specs[name]
        return self.within(name) if spec.fan_out or spec.submits else frozenset()

    def _leading_to(self, *points: _Point) -> dict[_Point, list[_Point]]:
        """Returns these points and all before them, each with those that come just before it."""
        found: dict[_Point, list[_Point]] = {}
        todo = list(points)
        while todo:
            if (point := todo.pop()) not in found:
                spec = self._specs[point[0]]
                if point[1]:
                    found[point] = [(spec.name, False), *((each, True) for each in spec.children)]
                else:
                    found[point] = [(each, True) for each in spec.waits_for]
                    found[point] += [(spec.parent, False)] if spec.parent else []
                todo += found[point]
        return found

    def _at_start(self, spec: Job) -> Standing:
        around = self._inside(spec.parent) if spec.parent else Standing()
        earlier = [self._standings[each, True] for each in spec.waits_for]
        bar, bars = around.bar, [each.bar for each in earlier if each.bar]
        if bars and not bar and (action := outcomes.action_for(self._would_be, spec)[0]) not in ("activate", "wait"):
            bar = _joined(bars, outcomes.STATE_AFTER[action])
        return _together([around, *earlier], bar)

    def _inside(self, name: str) -> Standing:
        """Returns the standing just past the job's own hold."""
        job, holds, before = self._job(name), self.own(name), self._standings[name, False]
        bar, lapsed, since = before.bar, before.lapsed, max(before.since, job.lapsed_in)
        if holds and not is_past_its_hold(job):
            bar = bar or Bar(name, holds, _handed_on(job))
        elif job.approved_in > since:
            bar, lapsed = None if bar and bar.holds <= set(job.asks) else bar, lapsed - holds
        else:
            lapsed |= by_groups(holds)
        if not bar and by_groups(holds) and job.phase == Phase.PASSED and not job.bypassed:
            bar = Bar(name, holds, Phase.PASSED)
        return before._replace(bar=bar, lapsed=lapsed, since=since, left_out=before.left_out if lapsed else None)

    def _at_end(self, spec: Job) -> Standing:
        job, inside = self._job(spec.name), self._inside(spec.name)
        children = [self._standings[each, True] for each in spec.children]
        bar, hidden = inside.bar, self._hidden(spec.name)
        stopped = [each.bar for each in children if each.bar and each.bar.phase != Phase.PASSED]
        if stopped and not (bar or job.bypassed):
            ended = outcomes.of_holder(self._would_be, spec)
            bar = None if ended in JOB_SUCCEEDED else _joined(stopped, ended)
        # To go on without a job that has failed since its approval would be to bypass it.
        needs = hidden | by_groups(self.own(spec.name))
        if job.expansion and job.expansion.declined:
            needs |= {Hold()}
        if needs and not (bar or job.bypassed or job.phase in JOB_SUCCEEDED):
            bar = Bar(spec.name, needs, _handed_on(job))
        self._would_be.jobs[spec.name] = job
        if bar and (job.phase != bar.phase or job.bypassed):
            self._would_be.jobs[spec.name] = JobRun(spec.name, bar.phase, inherited=True)
        is_left_out = left_out.is_left_out(spec, self.run.business_date) and self._has_not_run_whole(spec)
        has_gone_on = is_left_out or (hidden and job.phase in JOB_SUCCEEDED)
        unasked = self.unasked(spec.name, is_left_out) if has_gone_on else frozenset()
        own = Standing(
            None,
            hidden | unasked if job.lapsed_in else unasked,
            job.rerun_in,
            job.by_hand or (job.bypassed and not (job.approved_in or is_left_out)),
            None if job.phase in ENDED_JOB else spec.name,
            spec.name if unasked else None,
        )
        # A job inside it may have got the approval that had lapsed before it.
        return _together([own, *(children or [inside])], bar)


def holders_of(plan: Plan, name: str) -> Iterator[Job]:
    while parent := plan.jobs[name].parent:
        yield plan.jobs[name := parent]


def descendants(plan: Plan, spec: Job) -> Iterator[str]:
    for name in spec.children:
        yield name
        yield from descendants(plan, plan.jobs[name])


def _handed_on(job: JobRun) -> Phase:
    """No `when` lets a job follow one that is cancelled, so that stands for one that has yet to end."""
    return job.phase if job.phase in (*FAILED, Phase.PASSED) else Phase.CANCELLED


def _joined(bars: list[Bar], phase: Phase) -> Bar:
    return Bar(bars[0].held, frozenset().union(*(each.holds for each in bars)), phase)


def _together(standings: list[Standing], bar: Bar | None) -> Standing:
    return Standing(
        bar,
        frozenset().union(*(each.lapsed for each in standings)),
        max(each.since for each in standings),
        any(each.by_hand for each in standings),
        next((each.unended for each in standings if each.unended), None),
        next((each.left_out for each in standings if each.left_out), None),
    )
