"""What hangs on one run, and how long its rerun can be put off. Each answer comes from playing it."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from datetime import date
from zoneinfo import ZoneInfo

from jobnet import limits, store
from jobnet.definitions.children import submitted_by
from jobnet.definitions.compiled import Definition, Job
from jobnet.definitions.includes import Body, events_of, written_jobs
from jobnet.definitions.waits import followed_jobnets
from jobnet.engine.dates.ledger import Ledger
from jobnet.engine.records import JOB_SUCCEEDED, SUCCEEDED, DeadlineRecord, Jobs, Run, RunState
from jobnet.simulation.latest import MustComeBy, latest_time
from jobnet.simulation.lookahead import Coming, Lookahead, records_of, require_whole
from jobnet.simulation.neighbours import Allowance
from jobnet.simulation.paths import Obstacle
from jobnet.simulation.playback import Playback
from jobnet.simulation.verdicts import GUESSES_OF_A_DEADLINE
from jobnet.timing.instants import DAY, SECOND, Instant, format_time, to_datetime
from jobnet.timing.periods import DUSK
from jobnet.timing.phrases import counted
from jobnet.views import Awaited, Deadline, Dependent, Impact, moment


def _reached(names: Iterable[str], edges: Mapping[str, Iterable[str]]) -> set[str]:
    found = set(todo := list(names))
    for name in todo:
        todo += (each for each in edges.get(name, ()) if each not in found)
        found.update(edges.get(name, ()))
    return found


def _followers(bodies: Mapping[str, Body], run: Run) -> tuple[dict[str, list[str]], set[str]]:
    """Returns the jobnets whose runs may hang on each, and the run's jobnet with all that it submits."""
    children = {name: submitted_by(body) for name, body in bodies.items()}
    family, direct = _reached([run.jobnet], children), defaultdict(list)
    for name, body in bodies.items():
        # Another parent makes children of its own, unless it must go by the run that has the date.
        shared = (each for each in children[name] if each not in family or "business_dates" in bodies.get(each, ()))
        for followed in (*followed_jobnets(body), *shared):
            direct[followed].append(name)
    return direct, family


def _ancestors(connection: store.Connection, run: Run) -> Iterator[Run]:
    while run.parent and (parent := store.runs.get(connection, run.tenant, run.parent)):
        yield (run := parent)


def _unsuccessful_below(lookahead: Lookahead, run: Run) -> Iterator[tuple[Run, Definition]]:
    """Yields its children that have no success, theirs, and so on."""
    for child in store.children.unsuccessful(lookahead.connection, run.id, limits.RUNS_AT_ONCE):
        definition = lookahead.catalog.get(lookahead.connection, child.version)
        yield child, definition
        if any(job.submits for job in child.plan_in(definition).every_job()):
            yield from _unsuccessful_below(lookahead, child)


def _needs_a_rerun(run: Run) -> bool:
    if run.ended_at is not None:
        return run.state not in SUCCEEDED
    return run.state != RunState.WAITING and run.failed_job is not None


def _waits_for(playback: Playback, run: Run) -> str | None:
    blocker = playback.facts.blockers.get(run.queue_key) if run.started_at is None else None
    return run.reason or run.waited_for or (blocker.reason if blocker else None)


def _in_time(records: Iterable[DeadlineRecord]) -> set[Coming]:
    return {Coming.of(each) for each in records if not each.missed}


def _awaiting_events(playback: Playback, records: list[DeadlineRecord], now: Instant) -> list[str | None]:
    """Why each open deadline has no success in sight, where that is only for an approval, file or signal."""
    verdicts = playback.verdicts()
    paths = [verdicts.on(each).path for each in records if each.succeeded_at is None and each.due_at > now]
    return [path.detail for path in paths if path.obstacle is Obstacle.NO_EVENT]


class _Inquiry:
    def __init__(
        self, lookahead: Lookahead, allowance: Allowance, run: Run, progress: Callable[[str], None] | None
    ) -> None:
        self._lookahead, self._allowance, self._run, self._progress = lookahead, allowance, run, progress
        definition = lookahead.catalog.get(lookahead.connection, run.version)
        self.zone = run.plan_in(definition).zone
        ancestors = list(_ancestors(lookahead.connection, run))
        self._ancestors = {each.id for each in ancestors}
        self._bodies = store.jobnets.bodies(lookahead.connection, run.tenant)
        self._direct, family = _followers(self._bodies, run)
        self._kin, self._children = family | {each.jobnet for each in ancestors}, family - {run.jobnet}
        self.followers = _reached(self._kin, self._direct)
        # Its later dates may wait for its lock while it lives, and under `in_order` for its success.
        self._holds_later_dates = run.ended_at is None or definition.business_dates == "in_order"
        below = list(_unsuccessful_below(lookahead, run))
        self._below = {each.id for each, _ in below}
        self._ordered_below = {each.queue_key for each, its in below if its.business_dates == "in_order"}
        self._is_ordered = definition.business_dates == "in_order" or bool(self._ordered_below)
        self.to_rerun = run
        """The run itself, or the parent through which it is rerun. It is known once a rerun has been played."""
        cursors = store.deadlines.cursors(lookahead.connection, [run.tenant])
        stored = store.deadlines.SqlDeadlines(lookahead.connection)
        cursors = [each for each in cursors if each.jobnet in self.followers]
        until = max(lookahead.now + DAY, definition.own.day.end_of(date.fromisoformat(run.business_date)) + DAY)
        self.wanted = {each for each in lookahead.all_coming(cursors, until) if self._concerns(each.business_date)}
        judged = (stored.record(each.jobnet_key, run.business_date) for each in cursors)
        self.wanted |= {Coming.of(each) for each in judged if each and each.missed}

    def _concerns(self, day: str) -> bool:
        return day == self._run.business_date or (self._is_ordered and day > self._run.business_date)

    def play(
        self,
        rerun_at: Instant | None,
        only: set[Coming] | None = None,
        suppose: Callable[[Playback], None] = lambda _: None,
    ) -> Playback:
        """With `only`, no further than it takes to decide those."""
        run, wanted = self._run, only or self.wanted
        if self._progress:
            when = f"a rerun at {format_time(rerun_at, self.zone)}" if rerun_at else "things as they stand"
            self._progress(f"Playing {when}")

        def prepare(playback: Playback) -> None:
            assert playback.expectations
            if rerun_at is not None:
                self.to_rerun = playback.expectations.rerun(rerun_at, run)
            suppose(playback)

        playback = self._lookahead.play(self._allowance, wanted, None, prepare, at_least=0 if only else DAY)
        require_whole(playback, self._allowance, wanted)
        return playback

    def _behind_its_children(self, playback: Playback) -> set[str]:
        """The runs of later dates that wait for one of its `in_order` children, and their parents."""
        return {
            one.id
            for each in playback.facts.runs.values()
            if each.queue_key in self._ordered_below
            and each.business_date > self._run.business_date
            and _waits_for(playback, each) in ("overlap", "previous")
            for one in playback.facts.lineage(each)
        }

    def _goes_on_alone(self, playback: Playback, run: Run) -> bool:
        """Whether only waits for one job or for several events tie it to the run, and those are met anyway."""
        definition = playback.facts.definition(run.version)
        followed = (each for trigger in definition.triggers.values() for each in trigger.conditions)
        if any(each.kind == "jobnet" and each.subject in self.followers for each in followed):
            return False
        by, jobs = DUSK if _needs_a_rerun(self._run) else self._lookahead.now, run.jobs or Jobs()

        def is_met(spec: Job) -> bool:
            job = jobs.get(spec.name) if len(spec.awaits) > 1 or any(each.job for each in spec.awaits) else None
            return job is not None and job.phase in JOB_SUCCEEDED and job.at <= by

        def is_tied(spec: Job) -> bool:
            return not self.followers.isdisjoint(
                (spec.submits, *(e.subject for e in spec.awaits if e.kind == "jobnet"))
            )

        tied = list(filter(is_tied, run.plan_in(definition).every_job()))
        return bool(tied) and all(map(is_met, tied))

    def _hanging_on_it(self, playback: Playback) -> set[str]:
        """Returns the followers, without those that get on as things stand and those that only they lead to."""
        alone, ledger = set(), Ledger(playback.facts.dates)
        for name in self.followers - self._kin:
            waits = map(events_of, written_jobs(self._bodies[name]))
            if not any(events[1:] or "job" in events[0] for events in waits if events):
                continue
            runs = ledger.runs((self._run.tenant, name), self._run.business_date)
            if runs and all(self._goes_on_alone(playback, playback.facts.dates.run(each.id) or each) for each in runs):
                alone.add(name)
        return _reached(
            self._kin, {key: [each for each in some if each not in alone] for key, some in self._direct.items()}
        )

    def dependents(self, *playbacks: Playback) -> list[Dependent]:
        """Of its business date, those of the jobnets that follow it. Of its own jobnet, those that it keeps waiting."""
        run, now, found = self._run, self._lookahead.now, {}
        hanging = self._hanging_on_it(playbacks[0])
        for playback in playbacks:
            behind = self._behind_its_children(playback)
            for each in playback.facts.runs.values():
                if each.tenant != run.tenant or each.jobnet not in self.followers or each.id == run.id:
                    continue
                if each.id in behind:
                    waits = True
                elif each.jobnet in self._children:
                    # It waits for the children that it has made. Only those that it has yet to make wait for it.
                    is_made = each.id in self._below
                    waits = not is_made and any(one.parent == run.id for one in playback.facts.lineage(each))
                elif each.jobnet != run.jobnet:
                    waits = self._concerns(each.business_date) and (
                        each.jobnet in hanging or each.business_date > run.business_date
                    )
                else:
                    reason = _waits_for(playback, each)
                    waits = self._holds_later_dates and each.lock == run.lock and reason in ("overlap", "previous")
                if waits:
                    # A rerun of the run reruns its failed children, and that of a child goes through its parent.
                    is_kin = each.rerun and (each.parent or each.id in self._ancestors)
                    state = playback.stored_states.get(each.id) or (RunState.ERROR if is_kin else None)
                    # One that is yet to come has another id in each playback.
                    name = f"{each.jobnet}/{each.params if each.parent else each.key}"
                    found[each.id if state else name] = each, state
        for name in sorted(hanging - {run.jobnet} - self._children):
            for each in store.dates.ledger(self._lookahead.connection).runs((run.tenant, name), run.business_date):
                if each.state == RunState.ERROR and run.scheduled_at <= (each.ended_at or 0) <= now:
                    found[each.id] = each, each.state
        return [
            Dependent(
                each.jobnet,
                date.fromisoformat(each.business_date),
                to_datetime(each.scheduled_at, self.zone),
                each.id if state else None,
                "waiting" if state == RunState.NEW else str(state or "to_come"),
            )
            for each, state in sorted(found.values(), key=lambda pair: (pair[0].scheduled_at, pair[0].jobnet))
        ]

    def latest_rerun(self, saved: list[DeadlineRecord]) -> Instant:
        """The search begins where the least slack points."""
        now, wanted = self._lookahead.now, _in_time(saved)
        likely = now + min(each.due_at - (each.succeeded_at or 0) for each in saved)

        def meets(at: Instant) -> bool:
            return _in_time(records_of(self.play(at, wanted), wanted)) == wanted

        return latest_time(now, min(each.due_at for each in saved), likely, meets)

    def listed(self, playback: Playback, records: list[DeadlineRecord], rerun_at: Instant | None) -> list[Deadline]:
        """The deadlines of what `play` gave for that time."""

        def replay(wanted: list[Coming], suppose: Callable[[Playback], None]) -> Playback:
            return self.play(rerun_at, set(wanted), suppose)

        return MustComeBy(playback, replay).fill(playback.verdicts().listed(records))


def _awaited_by(run: Run, playback: Playback, deadlines: list[Deadline]) -> list[Awaited]:
    """What the run awaits, itself or through other jobnets, each with the first time that can still be kept."""
    jobnets = {name for _, name in playback.verdicts().upstream(run.jobnet_key)}
    own = (each for each in deadlines if str(each.business_date) == run.business_date)
    awaited = [one for each in own for one in each.must_come_by if one.jobnet in jobnets]
    found: dict[tuple[str, str], Awaited] = {}
    for each in sorted(awaited, key=lambda each: (each.too_late, each.at is None, each.at)):
        found.setdefault((each.kind, each.name), each)
    return list(found.values())


def _while_it_lives(run: Run, playback: Playback, zone: ZoneInfo, deadlines: list[Deadline]) -> str:
    """What becomes of a run that has not failed."""
    played = playback.facts.runs.get(run.id, run)
    verb, at = ("start", played.started_at) if run.started_at is None else ("end", played.ended_at)
    if at is None:
        told = f"No job of it has failed, but its {verb} is not in sight."
    else:
        told = f"No job of it has failed, and it is forecast to {verb} at {format_time(at - at % SECOND, zone)}."
    if troubled := [each for each in deadlines if each.state in ("at_risk", "missed")]:
        told += f" That leaves {counted(len(troubled), 'deadline')} missed or at risk: {troubled[0].detail}"
    return told


def impact_of(
    lookahead: Lookahead, allowance: Allowance, run: Run, progress: Callable[[str], None] | None = None
) -> Impact:
    inquiry = _Inquiry(lookahead, allowance, run, progress)
    as_it_stands = inquiry.play(None)
    before = records_of(as_it_stands, inquiry.wanted)
    if_rerun = inquiry.play(lookahead.now) if _needs_a_rerun(run) else None
    after = records_of(if_rerun, inquiry.wanted) if if_rerun else []
    safe = _in_time(before)
    saved = [each for each in after if not each.missed and Coming.of(each) not in safe]
    latest = inquiry.latest_rerun(saved) if saved else None
    unforeseen = _awaiting_events(if_rerun, after, lookahead.now) if if_rerun else []
    lost = sum(each.missed for each in after) - len(unforeseen)
    parent = None if inquiry.to_rerun.id == run.id else f"run {inquiry.to_rerun.id} of {inquiry.to_rerun.jobnet}"
    subject = parent or "it"
    after_rerun = inquiry.listed(if_rerun, after, lookahead.now) if if_rerun else []
    deadlines = inquiry.listed(as_it_stands, before, None)
    awaited = _awaited_by(run, as_it_stands, deadlines) if if_rerun is None and run.ended_at is None else []
    if run.state in SUCCEEDED:
        detail = "It has succeeded, so nothing waits for it."
    elif if_rerun is None:
        detail = _while_it_lives(run, as_it_stands, inquiry.zone, deadlines)
    elif refusal := if_rerun.expectations and if_rerun.expectations.rerun_refused:
        detail = f"{subject[0].upper()}{subject[1:]} cannot be rerun: {refusal}"
    elif latest is not None:
        by = f"{format_time(latest, inquiry.zone)} (forecast)"
        detail = f"Rerun {subject} by {by} to meet {counted(len(saved), 'deadline')}."
        detail += f" Even a rerun now misses {lost} more." if lost else ""
    elif lost:
        detail = f"Even a rerun now misses {counted(lost, 'deadline')}."
    else:
        detail = f"Rerun {subject} soon." if unforeseen else "No deadline needs its rerun."
    if unforeseen:
        detail += f" For {counted(len(unforeseen), 'deadline')}, no time can be told: {unforeseen[0]}"
    if parent:
        detail += f" A rerun of this child alone would not restart its parent; one of {parent} reruns both."
    playbacks = [as_it_stands, *filter(None, [if_rerun])]
    runs = [] if run.state in SUCCEEDED else inquiry.dependents(*playbacks)
    guesses = list(dict.fromkeys(guess for each in after_rerun or deadlines for guess in each.guesses))
    return Impact(
        run.id,
        run.jobnet,
        date.fromisoformat(run.business_date),
        "waiting" if run.state == RunState.NEW else str(run.state),
        runs,
        deadlines,
        after_rerun,
        moment(latest, inquiry.zone),
        detail,
        guesses[:GUESSES_OF_A_DEADLINE],
        awaited,
    )
