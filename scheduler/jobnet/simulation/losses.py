"""Which step of a path lost the most time against its usual."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import date
from enum import Enum, auto
from functools import cache
from statistics import median_low
from typing import NamedTuple

from jobnet.definitions.compiled import Plan
from jobnet.engine.records import JOB_SUCCEEDED, JobnetKey, Run
from jobnet.simulation.expectations import rounded
from jobnet.simulation.history import JobnetHistory, Span
from jobnet.store.samples import RUNS_FOR_A_MEDIAN, PastRun
from jobnet.timing.instants import MINUTE, SECOND, Duration, Instant, format_time

Usual = Callable[[JobnetKey], JobnetHistory]


class On(Enum):
    """What time was spent on."""

    ORIGIN = auto()
    """From the start of the business date to the firing, event or submission that made the run."""
    MOVE = auto()
    START = auto()
    TURN = auto()
    """A job's wait for a slot, a resource or an approval."""
    DELAY = auto()
    EVENT = auto()
    WORK = auto()
    ITEMS = auto()
    """From a fan-out's start to that of the child which decides it."""
    REPAIR = auto()


class Spent(NamedTuple):
    """The time that one step of a path took."""

    on: On
    run: Run
    job: str | None
    what: str
    """What it waited for."""
    begins: Instant
    ends: Instant
    after: tuple[str, ...] = ()
    """The jobs whose end began a wait for its turn."""
    is_over: bool = True

    @property
    def lasted(self) -> Duration:
        return self.ends - self.begins


def history_of(runs: Iterable[Run]) -> Usual:
    """A simulation has no stored history, so its own runs say what is usual."""

    @cache
    def by_jobnet() -> dict[JobnetKey, list[Run]]:
        found: dict[JobnetKey, list[Run]] = defaultdict(list)
        for run in runs:
            found[run.jobnet_key] += [run] if run.started_at is not None else []
        return found

    @cache
    def of(jobnet: JobnetKey) -> JobnetHistory:
        history = JobnetHistory()
        for run in by_jobnet()[jobnet][-RUNS_FOR_A_MEDIAN:]:
            past = PastRun(run.jobnet, run.id, run.scheduled_at, run.business_date, run.started_at or 0)
            for job in (each for each in (run.jobs or {}).values() if each.attempts):
                last = job.attempts[-1]
                ended_at = last.ended_at if last.state in JOB_SUCCEEDED else None
                history.spans[past][job.name] = Span(job.attempts[0].sent_at, ended_at)
                if ended_at and last.started_at:
                    history.durations[job.name].append(ended_at - last.started_at)
        return history

    return of


class Losses:
    def __init__(self, usual: Usual, plan_of: Callable[[Run], Plan], now: Instant) -> None:
        """What ends after `now` is forecast."""
        self._history, self._plan_of, self._now = usual, plan_of, now
        self._usual: dict[Spent, Duration | None] = {}

    def greatest(self, path: Sequence[Spent], late_by: Duration) -> str:
        """A sentence on the step that lost the most. If none lost enough to matter, on the one that takes the most."""
        worst = max(path, key=self._lost)
        is_unusual = self._usual_of(worst) is not None and self._lost(worst) >= MINUTE
        if is_unusual or 2 * sum(map(self._lost, path)) >= late_by:
            return self._told(worst)
        waits = [each for each in path if each.on in (On.START, On.TURN, On.EVENT, On.ITEMS)]
        if 2 * sum(each.lasted for each in waits) >= late_by:
            return self._told(max(waits, key=lambda each: each.lasted))
        longest = max(path, key=lambda each: (each.on != On.ORIGIN, each.lasted))
        origins = [each for each in path if each.on == On.ORIGIN and each is not longest]
        return " ".join(map(self._told, [longest, *origins[-1:]]))

    def _lost(self, spent: Spent) -> Duration:
        """With no usual to go by, a wait is all lost, and work loses nothing."""
        if (usual := self._usual_of(spent)) is not None:
            return max(0, spent.lasted - usual)
        return 0 if spent.on in (On.ORIGIN, On.DELAY, On.WORK, On.ITEMS) else spent.lasted

    def _usual_of(self, spent: Spent) -> Duration | None:
        if spent not in self._usual:
            samples = list(self._samples(spent))
            self._usual[spent] = max(0, median_low(samples)) if samples else None
        return self._usual[spent]

    def _samples(self, spent: Spent) -> Iterator[Duration]:
        """What the same step took in the jobnet's other runs."""
        history, plan, job = self._history(spent.run.jobnet_key), self._plan_of(spent.run), spent.job or ""
        if spent.on == On.WORK:
            samples = list(history.durations.get(job, ()))
            if spent.lasted in samples and any(past.id == spent.run.id for past in history.spans):
                samples.remove(spent.lasted)
            yield from samples
        for past, spans in history.spans.items():
            if past.id == spent.run.id:
                continue
            if spent.on == On.ORIGIN:
                yield past.scheduled_at - plan.day.start_of(date.fromisoformat(past.business_date))
            elif spent.on == On.START:
                yield past.started_at - past.scheduled_at
            elif spent.on == On.EVENT and (span := spans.get(job)) and span.ended_at:
                yield span.ended_at - span.sent_at
            elif spent.on == On.TURN and job in spans:
                ready = max([past.started_at, *(spans[each].ended_at or 0 for each in spent.after if each in spans)])
                spec = plan.jobs[job]
                yield spans[job].sent_at - max(ready + spec.delay, past.scheduled_at + spec.offset)

    def _told(self, spent: Spent) -> str:
        run, usual, is_forecast = spent.run, self._usual_of(spent), spent.ends > self._now
        if spent.on == On.ORIGIN:
            at = format_time(spent.ends - spent.ends % SECOND, self._plan_of(run).zone)
            later = f", {rounded(lost)} later than usual" if (lost := self._lost(spent)) >= SECOND else ""
            came = "has not come, and is forecast for" if is_forecast else "came at"
            return f"The {spent.what} that starts {run.jobnet} {came} {at}{later}."
        name = f"{run.jobnet}/{spent.job}" if spent.job else f"The run of {run.jobnet}"
        lasted = f"{'' if spent.is_over else 'over '}{rounded(spent.lasted)}"
        usually = f" (usually {rounded(usual)})" if usual is not None and usual >= SECOND else ""
        if spent.on == On.WORK:
            return f"{name} {'is forecast to take' if is_forecast else 'took'} {lasted}{usually}."
        if spent.on == On.REPAIR:
            return (
                f"{name} {'is forecast to lose' if is_forecast else 'lost'} {lasted} to a failure, until {spent.what}."
            )
        yet = ", which has not come" if is_forecast and spent.on == On.EVENT else ""
        return f"{name} {'is forecast to wait' if is_forecast else 'waited'} {lasted}{usually} for {spent.what}{yet}."
