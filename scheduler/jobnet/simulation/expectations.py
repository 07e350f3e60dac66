"""What a forecast expects of the world outside the engine, and the list of what it had to guess."""

import heapq
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from datetime import date
from itertools import count
from statistics import median_low
from typing import NamedTuple

from jobnet import store
from jobnet.definitions.compiled import Definition, Job, Plan
from jobnet.definitions.dated_globs import for_any_date
from jobnet.engine.dates import deadlines
from jobnet.engine.messages import Action, Command, Event, Inputs, Mark, Release, Rerun
from jobnet.engine.records import SUPPOSED, Attempt, Cursor, JobnetKey, JobRun, Phase, Run, pausing
from jobnet.engine.timetable.cursors import file_condition_of, gap_over
from jobnet.errors import BadInput
from jobnet.simulation.history import History, expected
from jobnet.simulation.memory import MemoryFacts
from jobnet.simulation.script import finds
from jobnet.simulation.what_if import WhatIf, stands_for
from jobnet.timing.instants import DAY, MINUTE, SECOND, Duration, Instant, format_duration, format_time
from jobnet.timing.periods import ONE_DAY
from jobnet.timing.phrases import counted

WHO = "the forecast"
DATES_FOR_A_MEDIAN = 21
TRIGGERS_ASKED = 3
OWN_TOPICS, TOPICS_OF_OTHERS = 2000, 200
"""Of how many signals and files the history is read for triggers: in the tenants that ask, and in the rest."""


class Guess(NamedTuple):
    jobnet: JobnetKey
    business_date: str | None
    """None if it holds for every date."""
    text: str
    never_seen: bool = False
    """It takes an event not to come, only because none has come before."""


class _Awaited(NamedTuple):
    run: Run
    job: JobRun
    phase: Phase
    attempts: int


def spec_in(plan: Plan, name: str) -> Job | None:
    """Also of an item of a fan-out."""
    return plan.jobs.get(name) or next((job for job in plan.every_job() if stands_for(job.pattern, name)), None)


def rounded(duration: Duration) -> str:
    unit = MINUTE if duration >= 10 * MINUTE else SECOND
    return format_duration(round(duration / unit) * unit)


class Expectations:
    """What the what-if's script does for `tenant`, it does instead."""

    def __init__(
        self, history: History, facts: MemoryFacts, what_if: WhatIf, tenant: str, begins: Instant, is_live: bool = True
    ) -> None:
        """Unless it `is_live`, the playback starts with no runs, and nothing has come yet or is overdue."""
        self._is_live = is_live
        self._history, self._facts, self._begins = history, facts, begins
        self.usual = history.of
        self.dated: set[tuple[str, str]] = set()
        """The tenants and topics of the events that name their business date."""
        self._scripted = {(step.tenant or tenant, *step.what) for step in what_if.script}
        self._coming: list[tuple[Instant, int, Command | Event, _Awaited | None]] = []
        self._numbers = count(-(10**9), -1)
        self._rerun: int | None = None
        self.rerun_refused: str | None = None
        self.guesses: dict[Guess, None] = {}

    def _guess(self, jobnet: JobnetKey, day: str | None, text: str, never_seen: bool = False) -> None:
        self.guesses[Guess(jobnet, day, text, never_seen)] = None

    def _is_scripted(self, tenant: str, kind: str, subject: str) -> bool:
        if kind == "file":
            return any(each[:2] == (tenant, kind) and finds(for_any_date(subject), each[2]) for each in self._scripted)
        return (tenant, kind, subject) in self._scripted

    def duration(self, run: Run, spec: Job, elapsed: Duration) -> Duration:
        name, samples = f"{run.jobnet}/{spec.pattern}", self._history.of(run.jobnet_key).durations.get(spec.pattern)
        takes = expected(samples, elapsed) if samples else max(MINUTE, 2 * elapsed)
        if spec.timeout and max([elapsed, *(samples or ())]) < spec.timeout:
            takes = min(takes, spec.timeout)  # A mere guess at its length foretells no failure.
        if not samples:
            self._guess(
                run.jobnet_key, None, f"{name} has no success on record, and is taken to last {rounded(takes)}."
            )
            return takes
        if elapsed and elapsed > (median := expected(samples)):
            usually = f"usually {rounded(median)}" if max(samples) > elapsed else "longer than any on record"
            text = f"{run.jobnet}/{spec.name} has run for {rounded(elapsed)} ({usually}), and is taken to last"
            self._guess(run.jobnet_key, run.business_date, f"{text} {rounded(takes)}.")
        return takes

    def width(self, run: Run, job: str) -> int:
        """Of a fan-out whose list is not known."""
        samples = self._history.of(run.jobnet_key).widths.get(job)
        width = median_low(samples or [1])
        basis = "as usual" if samples else "since its list is not known; a what-if can say `{items: N}`"
        self._guess(run.jobnet_key, None, f"{run.jobnet}/{job} is taken to have {counted(width, 'item')}, {basis}.")
        return width

    def answered(self, command: int, refusal: str | None) -> None:
        if command == self._rerun:
            self.rerun_refused = refusal

    def rerun(self, at: Instant, run: Run) -> Run:
        """As an operator would, who finds that any `unknown` job has not done its work.

        A child is rerun through its parent, which would otherwise not go on. Returns the run that is rerun.
        """
        self._settle_unknown(at, run)
        while (parent := run.parent and self._facts.dates.run(run.parent)) and parent.failed_job:
            run = parent
        self._rerun = self._command(at, run, Rerun(version_of_children="same"))
        return run

    def _settle_unknown(self, at: Instant, run: Run) -> None:
        for job in (run.jobs or {}).values():
            if job.phase == Phase.UNKNOWN:
                self._command(at, run, Mark(job.name, Phase.ERROR))
            elif job.deciding_child and (child := self._facts.dates.run(job.deciding_child)):
                self._settle_unknown(at, child)

    def _command(self, at: Instant, run: Run, action: Action, awaited: _Awaited | None = None) -> int:
        number = next(self._numbers)
        command = Command(number, run.tenant, run.id, at, WHO, action, SUPPOSED)
        heapq.heappush(self._coming, (at, -number, command, awaited))
        return number

    @property
    def next_at(self) -> Instant | None:
        return self._coming[0][0] if self._coming else None

    def act(self, now: Instant, inputs: Inputs) -> None:
        while self._coming and self._coming[0][0] <= now:
            *_, what, awaited = heapq.heappop(self._coming)
            if isinstance(what, Event):
                inputs.events.append(what)
            elif not awaited or (awaited.job.phase, len(awaited.job.attempts)) == (awaited.phase, awaited.attempts):
                inputs.commands.append(what)

    def job_waits(self, run: Run, job: JobRun, spec: Job, plan: Plan, now: Instant) -> None:
        """For a job that is held, or listens."""
        name, is_held = f"{run.jobnet}/{job.name}", job.phase == Phase.HELD
        if is_held:
            awaited, what = [("release", name)], f"The release of {name}"
        else:
            events = [each.on(run.business_date) for each in spec.awaits if each.kind != "jobnet"]
            awaited = [(each.kind, each.subject) for each in events]
            what = f"The {' or the '.join(map(str, events))}, which {name} awaits,"
        if not awaited or any(self._is_scripted(run.tenant, *each) for each in awaited):
            return
        at = self._end_of_wait(run, job, spec, plan, now) if spec.hold or not is_held else None
        if at is None:
            text = f"{what} has not come before, and is taken not to come."
            self._guess(run.jobnet_key, run.business_date, text, never_seen=not is_held or bool(spec.hold))
            return
        when, is_overdue = at
        how = "is overdue, and is expected" if is_overdue else "is expected as usual,"
        self._guess(run.jobnet_key, run.business_date, f"{what} {how} at {format_time(_whole(when), plan.zone)}.")
        action = Release(job.name) if is_held else Mark(job.name, Phase.FINISHED)
        self._command(when, run, action, _Awaited(run, job, job.phase, len(job.attempts)))

    def _end_of_wait(self, run: Run, job: JobRun, spec: Job, plan: Plan, now: Instant) -> tuple[Instant, bool] | None:
        """With whether it is overdue.

        It counts from whichever has been steadiest: the run's scheduled time, the day's start, or the wait's own.
        """
        is_held = job.phase == Phase.HELD

        def starts(scheduled_at: Instant, day: str, began: Instant) -> tuple[Instant, Instant, Instant]:
            return scheduled_at, plan.day.start_of(date.fromisoformat(day)), began

        # A wait that another jobnet has ended says nothing of its other events, and that jobnet is played anyway.
        samples, played = [], {event for event, each in enumerate(spec.awaits) if each.kind == "jobnet" and not is_held}
        for past, spans in self._history.of(run.jobnet_key).spans.items():
            if (
                (span := spans.get(job.name))
                and span.met_by not in played
                and (came := span.sent_at if is_held else span.ended_at)
            ):
                ends = (spans[each].ended_at or 0 for each in spec.after if each in spans)
                began = min(came, max([past.started_at, *ends])) if is_held else span.sent_at
                samples.append([came - each for each in starts(past.scheduled_at, past.business_date, began)])
        if not samples:
            return None
        ends_now = (each.ended_at or 0 for name in spec.after for each in _attempts(run, name)[-1:])
        began = max([run.started_at or now, *ends_now]) if is_held else job.attempts[-1].sent_at
        columns = list(zip(*samples, strict=True))
        steadiest = min(range(len(columns)), key=lambda number: _spread(columns[number]))
        start, offsets = starts(run.scheduled_at, run.business_date, began)[steadiest], columns[steadiest]
        if start + expected(offsets) < began and (is_held or now == self._begins):
            start, offsets = began, columns[-1]
        if now > self._begins:
            return max(now, start + expected(offsets)), False
        return start + expected(offsets, now - start), now - start > expected(offsets)

    def triggers_wait(
        self, listeners: Iterable[tuple[Cursor, list[str]]], until: Instant, own: Collection[str]
    ) -> None:
        """Expect the signals and files that triggers await. Each comes once, however many await it."""
        by_topic: dict[tuple[str, str], list[Cursor]] = defaultdict(list)
        for cursor, topics in listeners:
            for topic in topics if not (cursor.pauses or cursor.error) else ():
                if topic.startswith(("signal:", "file:")):
                    by_topic[cursor.tenant, topic].append(cursor)
        left = {True: OWN_TOPICS, False: TOPICS_OF_OTHERS}
        for (tenant, topic), cursors in by_topic.items():
            kind, _, subject = topic.partition(":")
            subject = file_condition_of(topic).subject if kind == "file" else subject
            if self._is_scripted(tenant, kind, subject):
                continue
            left[tenant in own] -= 1
            verdicts = [(None, "is taken not to come, since too many are awaited", True)] if tenant in own else []
            for day, verdict, never_seen in (
                self._expect_arrivals(cursors, topic, until) if left[tenant in own] >= 0 else verdicts
            ):
                for each in cursors:
                    text = f"The {kind} {subject}, which starts {each.jobnet}, {verdict}."
                    self._guess((tenant, each.jobnet), day, text, never_seen)

    def _after_windows(self, cursor: Cursor, at: Instant) -> Instant:
        """When a node's listing of a file that comes then first reaches the trigger."""
        gaps = pausing(self._facts.overrides.windows((cursor.tenant, cursor.jobnet)), cursor.key.rpartition("/")[2])
        while (gap := gap_over(gaps, at, at)) and gap.end:
            at = gap.end
        return at

    def _expect_arrivals(
        self, cursors: list[Cursor], topic: str, until: Instant
    ) -> Iterator[tuple[str | None, str, bool]]:
        """For each date, what it guesses, and whether that is for want of any history."""
        cursor = next((each for each in cursors[:TRIGGERS_ASKED] if self._history.arrivals(each, topic)), cursors[0])
        try:
            definition = self._facts.definition(cursor.version)
        except BadInput:
            return  # Its triggers are set aside.
        boundary, arrivals = cursor.trigger_in(definition).schedule.day, self._history.arrivals(cursor, topic)
        by_date: dict[date, list[Duration]] = defaultdict(list)
        for at, named in reversed(arrivals):
            day = date.fromisoformat(named) if named else boundary.date_at(at)
            by_date[day].append(at - boundary.start_of(day))
        today, is_live = boundary.date_at(self._history.now), self._is_live
        is_cut = len(arrivals) == store.samples.ARRIVALS and len(by_date) > 2
        past = sorted(day for day in by_date if day < today)[is_cut:][-DATES_FOR_A_MEDIAN:] or sorted(by_date)
        if not past:
            yield None, "has not come before, and is taken not to come", True
            return
        is_dated, is_usual = bool(arrivals[0].business_date), _usual_days(definition, past, today)
        self.dated.update([(cursor.tenant, topic)] * is_dated)
        usual_count = median_low(len(by_date[each]) for each in past)
        day = boundary.date_at(self._begins) - ONE_DAY * is_dated
        while (start := boundary.start_of(day)) < until:
            last = start + 2 * DAY if is_dated else boundary.end_of(day)
            come = len(by_date.get(day, ())) if is_live else 0
            held = is_live and self._facts.unpaired(cursor.id).holds(topic)
            for number in range(come + (held and day == today and not come), usual_count if is_usual(day) else 0):
                offsets = [by_date[each][number] for each in past if len(by_date[each]) > number]
                is_overdue = start + expected(offsets) < self._begins
                if is_overdue and (not is_live or (number > come)):
                    continue
                at = start + expected(offsets, self._begins - start)
                if is_overdue and at >= last:
                    yield day.isoformat(), f"is long overdue for {day}, and is taken not to come", False
                elif at < until:
                    seen_at = (
                        min(self._after_windows(each, at) for each in cursors) if topic.startswith("file:") else at
                    )
                    event = Event(cursor.tenant, topic, seen_at, {}, str(day) if is_dated or seen_at > at else None)
                    heapq.heappush(self._coming, (seen_at, -next(self._numbers), event, None))
                    if number == come:
                        how = "is overdue, and is expected" if is_overdue else "is expected as usual,"
                        more = f", the first of {usual_count - come}" if usual_count - come > 1 else ""
                        yield day.isoformat(), f"{how} at {format_time(_whole(at), boundary.zone)}{more}", False
            day += ONE_DAY


def _usual_days(definition: Definition, past: list[date], today: date) -> Callable[[date], bool]:
    """The open days of its deadline's calendar, or else the weekdays on which it came in at least half of the weeks."""

    def is_usual(day: date) -> bool:
        plan = deadlines.plan_on(definition, day)
        if plan.deadline and plan.deadline.calendar:
            return deadlines.is_open(plan, day)
        weeks = ((today - past[0]).days + (day.weekday() - today.weekday()) % 7) // 7
        return 2 * sum(each.weekday() == day.weekday() for each in past) >= weeks

    return is_usual


def _attempts(run: Run, name: str) -> tuple[Attempt, ...]:
    return run.jobs[name].attempts if run.jobs and name in run.jobs else ()


def _spread(samples: tuple[Duration, ...]) -> Duration:
    median = median_low(samples)
    return sum(abs(each - median) for each in samples)


def _whole(at: Instant) -> Instant:
    return at - at % SECOND
