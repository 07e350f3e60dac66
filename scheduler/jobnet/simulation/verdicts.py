"""The deadlines of a playback as users get them: what the engine has judged, with the path and guesses of each."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import date
from functools import cached_property
from itertools import islice
from typing import NamedTuple

from jobnet.engine.dates import deadlines
from jobnet.engine.records import DeadlineRecord, JobnetKey
from jobnet.simulation.expectations import Guess
from jobnet.simulation.losses import Losses
from jobnet.simulation.memory import MemoryFacts
from jobnet.simulation.paths import Path, Paths, awaited_jobnets
from jobnet.timing.instants import UTC, Instant, to_datetime
from jobnet.views import Deadline, moment

GUESSES_OF_A_DEADLINE = 20


class Verdict(NamedTuple):
    deadline: Deadline
    path: Path
    guesses: list[Guess]


class Verdicts:
    def __init__(
        self, facts: MemoryFacts, paths: Paths, losses: Losses, guesses: Iterable[Guess], now: Instant
    ) -> None:
        """What lies before `now` has happened."""
        self._facts, self.paths, self._losses, self._now = facts, paths, losses, now
        self._guesses: dict[JobnetKey, list[Guess]] = defaultdict(list)
        for guess in guesses:
            self._guesses[guess.jobnet].append(guess)
        self._awaited: dict[JobnetKey, list[JobnetKey]] = {}

    @cached_property
    def _guessed_tenants(self) -> set[str]:
        return {tenant for tenant, _ in self._guesses}

    def guesses_for(self, jobnet: JobnetKey, day: str | None = None) -> Iterable[Guess]:
        """Those on it and on all that it waits for, nearest first. One off the path may be why it is off the path."""
        for each in self.upstream(jobnet) if jobnet[0] in self._guessed_tenants else ():
            yield from (guess for guess in self._guesses.get(each, ()) if not day or guess.business_date in (None, day))

    def upstream(self, *jobnets: JobnetKey) -> Iterator[JobnetKey]:
        """Yields those, and all that they wait for, nearest first."""
        todo, seen = list(jobnets), set(jobnets)
        for each in todo:
            yield each
            if each not in self._awaited:
                definition = self._facts.current(each)
                self._awaited[each] = [
                    (each[0], name) for name in sorted(awaited_jobnets(definition) if definition else ())
                ]
            todo += (other for other in self._awaited[each] if other not in seen)
            seen.update(self._awaited[each])

    def on(self, record: DeadlineRecord) -> Verdict:
        jobnet, day, at = (record.tenant, record.jobnet), record.business_date, record.succeeded_at
        has_happened = at is not None and at <= self._now
        if record.missed or at is None or at > record.due_at:
            state = "missed" if record.due_at <= self._now else "at_risk"
        else:
            state = "met" if has_happened else "on_track"
        definition, run = self._facts.current(jobnet), self.paths.run_of(jobnet, day)
        zone = deadlines.plan_on(definition, date.fromisoformat(day)).zone if definition else UTC
        path = self.paths.to(jobnet, day) if run or at is None else Path([], [], None)
        guesses = [] if has_happened else list(islice(self.guesses_for(jobnet, day), GUESSES_OF_A_DEADLINE))
        view = Deadline(
            *jobnet,
            date.fromisoformat(day),
            to_datetime(record.due_at, zone),
            state,
            moment(at, zone),
            [step.text for step in path.steps],
            path.steps,
            self._cause(record, path) if state in ("missed", "at_risk") else None,
            self.paths.stored_id(run) if run else None,
            [guess.text for guess in guesses],
            at is not None and not has_happened,
        )
        return Verdict(view, path, guesses)

    def _cause(self, record: DeadlineRecord, path: Path) -> str:
        at = record.succeeded_at
        if path.detail:
            return path.detail
        if path.spent:
            return self._losses.greatest(path.spent, max(1, (at or self.paths.ends) - record.due_at))
        if at is None:
            return f"{record.jobnet} has no run for {record.business_date}."
        if record.run_id:
            return f"Its run {record.run_id} succeeded late, and has been pruned."
        return f"{record.jobnet} has no run for {record.business_date}, and was done elsewhere too late."

    def listed(self, records: Iterable[DeadlineRecord]) -> list[Deadline]:
        """By due time."""
        return [self.on(each).deadline for each in sorted(records, key=lambda each: (each.due_at, each[:3]))]
