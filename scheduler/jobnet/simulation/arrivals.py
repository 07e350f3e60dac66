"""The files, signals and approvals that a playback awaits, and their coming at times that it is told to suppose."""

import heapq
from collections import defaultdict
from collections.abc import Collection, Iterator
from datetime import date
from itertools import count
from typing import NamedTuple

from jobnet.definitions.compiled import Condition, Job, Trigger
from jobnet.engine.messages import Command, Event, Inputs, Mark, Release
from jobnet.engine.records import SUPPOSED, Cursor, JobnetKey, JobRun, Phase, Run
from jobnet.engine.timetable.cursors import topic_of
from jobnet.errors import BadInput
from jobnet.simulation.expectations import WHO
from jobnet.simulation.memory import MemoryFacts
from jobnet.timing.instants import Duration, Instant


class Arrival(NamedTuple):
    """One file, signal or approval of one business date, however many await it."""

    tenant: str
    business_date: str
    kind: str
    name: str


class JobWait(NamedTuple):
    arrival: Arrival
    since: Instant
    run: Run
    job: JobRun
    phase: Phase
    attempts: int
    event: int = 0
    """Its position among the job's events."""
    others: tuple[str, ...] = ()
    """The events that would do as well."""

    @property
    def goes_on(self) -> bool:
        return (self.job.phase, len(self.job.attempts)) == (self.phase, self.attempts)


class TriggerWait(NamedTuple):
    arrival: Arrival
    since: Instant
    cursor: Cursor
    trigger: Trigger
    condition: Condition


class Supposition(NamedTuple):
    """One arrival comes at a given time. All else that some jobnets await up to its date comes at once."""

    arrival: Arrival
    at: Instant
    jobnets: Collection[JobnetKey]


def _settling(condition: Condition | None) -> Duration:
    return condition.settle if condition and condition.kind == "file" else 0


class Arrivals:
    def __init__(self, facts: MemoryFacts) -> None:
        self._facts = facts
        self.of_jobs: dict[tuple[JobnetKey, str], list[JobWait]] = defaultdict(list)
        """By jobnet and business date."""
        self.unpaired: set[Arrival] = set()
        """Those that a supposition found to have come already, and to await the rest of their trigger's set."""
        self._supposed: Supposition | None = None
        self._replaced: dict[tuple[str, str], TriggerWait] = {}
        self._coming: list[tuple[Instant, int, Command | Event, JobWait | None]] = []
        self._numbers = count(-2 * 10**9, -1)

    def of_triggers(self, jobnet: JobnetKey, day: str) -> Iterator[TriggerWait]:
        """What would give the jobnet a run for that date."""
        for cursor in (self._facts.cursors[each] for each in sorted(self._facts.awaiting_events.get(jobnet, ()))):
            try:
                trigger = cursor.trigger_in(self._facts.definition(cursor.version))
            except BadInput:
                continue  # Its triggers are set aside.
            since = trigger.schedule.day.start_of(date.fromisoformat(day))
            for each in trigger.conditions if not (cursor.pauses or cursor.error) else ():
                if each.kind != "jobnet":
                    arrival = Arrival(jobnet[0], day, each.kind, each.on(day).subject)
                    yield TriggerWait(arrival, since, cursor, trigger, each)

    def suppose(self, supposed: Supposition, now: Instant, dated: Collection[tuple[str, str]]) -> None:
        """Call before the play. `dated` has the tenants and topics whose events usually name their date."""
        self._supposed, day = supposed, supposed.arrival.business_date
        unstarted = (each for each in sorted(supposed.jobnets) if not self._facts.dates.runs((*each, ""), day, 1))
        waits = [wait for jobnet in unstarted for wait in self.of_triggers(jobnet, day)]
        # Another event of an `any` trigger would stand in for the one that is asked about.
        either = {each.cursor.id for each in waits if each.arrival == supposed.arrival and not each.trigger.needs_all}
        for wait in waits:
            key = wait.cursor.tenant, topic_of(wait.condition)
            if wait.trigger.needs_all and self._facts.unpaired(wait.cursor.id).holds(key[1]):
                self.unpaired.add(wait.arrival)
            elif key not in self._replaced and (wait.arrival == supposed.arrival or wait.cursor.id not in either):
                self._replaced[key] = wait
                at = max(now, wait.since, supposed.at if wait.arrival == supposed.arrival else now)
                is_over = now >= wait.trigger.schedule.day.end_of(date.fromisoformat(day))
                is_signal = wait.condition.kind == "signal"
                is_dated = (key in dated or is_over) if is_signal else wait.arrival.name != wait.condition.subject
                named = day if is_dated else str(wait.trigger.schedule.day.date_at(at))
                at += _settling(wait.condition)
                heapq.heappush(self._coming, (at, -next(self._numbers), Event(*key, at, {}, named), None))

    def job_waits(self, run: Run, job: JobRun, spec: Job, now: Instant) -> bool:
        """Notes a job that is held, or listens. Returns whether the supposition ends its wait."""
        is_held, events = job.phase == Phase.HELD, [each.on(run.business_date) for each in spec.awaits]
        since = max(job.at, run.started_at or 0) if is_held else job.attempts[-1].sent_at

        def wait_for(kind: str, name: str, event: int = 0, others: tuple[str, ...] = ()) -> JobWait:
            arrival = Arrival(run.tenant, run.business_date, kind, name)
            return JobWait(arrival, since, run, job, job.phase, len(job.attempts), event, others)

        if is_held:
            waits = [wait_for("approval", f"{run.jobnet}/{spec.pattern}")]
        else:
            waits = [
                wait_for(each.kind, each.subject, event, tuple(str(other) for other in events if other is not each))
                for event, each in enumerate(events)
                if each.kind != "jobnet"
            ]
        if not waits:
            return False
        self.of_jobs[run.jobnet_key, run.business_date] += waits
        supposed = self._supposed
        if not supposed or run.jobnet_key not in supposed.jobnets or run.business_date > supposed.arrival.business_date:
            return False
        # Another of the job's events would stand in for the one that is asked about.
        wait = next((each for each in waits if each.arrival == supposed.arrival), waits[0])
        settling = _settling(None if is_held else events[wait.event])
        at = max(now, supposed.at + settling) if wait.arrival == supposed.arrival else now
        number, action = next(self._numbers), Release(job.name) if is_held else Mark(job.name, Phase.FINISHED)
        heapq.heappush(
            self._coming, (at, -number, Command(number, run.tenant, run.id, at, WHO, action, SUPPOSED), wait)
        )
        return True

    @property
    def next_at(self) -> Instant | None:
        return self._coming[0][0] if self._coming else None

    def act(self, now: Instant, inputs: Inputs) -> None:
        """Call once the expected events are among the inputs, since the supposed ones take their place."""
        if self._replaced:
            inputs.events[:] = (each for each in inputs.events if not self._is_replaced(each))
        while self._coming and self._coming[0][0] <= now:
            *_, what, wait = heapq.heappop(self._coming)
            if isinstance(what, Event):
                inputs.events.append(what)
            elif wait and wait.goes_on:
                inputs.commands.append(what)

    def _is_replaced(self, event: Event) -> bool:
        if (wait := self._replaced.get((event.tenant, event.topic))) is None:
            return False
        return (event.business_date or str(wait.trigger.schedule.day.date_at(event.at))) == wait.arrival.business_date
