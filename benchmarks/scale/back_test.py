"""How well deadlines are foreseen over many nights, beside the plain sum of medians along the dependencies.

The watch looks every half hour of the night, and after each failure. It knows only what is stored by then.
"""

import statistics
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass, field
from datetime import date, timedelta
from functools import cache
from itertools import islice
from math import inf
from pathlib import Path

from benchmarks.scale import part, sample
from benchmarks.scale.bank_nights import DAY, FILE_COMES, Bank, Night, median_of
from benchmarks.workloads import Figures
from jobnet import store
from jobnet.definitions.compiled import Definition
from jobnet.engine.records import ENDED_JOB, SUCCEEDED, Phase, RunState
from jobnet.engine.runs.deadlines import time_of
from jobnet.engine.timetable.due import firings_on
from jobnet.simulation.watch import Watch
from jobnet.timing.instants import HOUR, MINUTE, Instant, to_instant

NIGHTS, NIGHTS_OF_HISTORY = 200, 21
FIRST = date(2027, 2, 1)
LOOKS = range(18 * 3600, 31 * 3600, 1800)
MIDNIGHT = 24 * 3600
AHEAD = 30 * MINUTE


def sum_of_medians(definitions: dict[str, Definition], night: Night, now: Instant) -> dict[str, float]:
    """When each jobnet ends. It is told the true medians and what has happened, and knows no lock, slot or person."""

    @cache
    def end_of(name: str) -> float:
        definition, run = definitions[name], night.runs.get(name)
        if run and run.ended_at is not None:
            return run.ended_at if run.state in SUCCEEDED else inf
        firings = firings_on(definition, night.day)
        events = [each for trigger in definition.triggers.values() for each in trigger.conditions]
        if not (run or firings or events):
            return 0
        starts = [at for at, _ in firings]
        starts += (
            end_of(each.subject) if each.kind == "jobnet" else DAY.time_on(night.day, FILE_COMES) for each in events
        )
        start, ends = max(now, run.scheduled_at if run else min(starts)), dict[str, float]()
        for spec in (definition.own.jobs[each] for each in definition.own.order):
            job = (run.jobs or {}).get(spec.name) if run else None
            ready = max([start, *(ends[each] for each in spec.after)])
            if spec.recovers or (job and job.phase in ENDED_JOB):
                ends[spec.name] = now
            elif spec.awaits:
                ends[spec.name] = max(ready, end_of(spec.awaits[0].subject))
            elif job and job.phase == Phase.RUNNING:
                ends[spec.name] = max(now, job.attempts[-1].sent_at + median_of(name, spec.name))
            else:
                ends[spec.name] = ready + median_of(name, spec.name)
        return max(ends.values())

    return {name: end_of(name) for name, each in definitions.items() if each.has_deadline}


@dataclass
class Said:
    """By one forecaster, of one night's deadlines."""

    warned_at: dict[str, Instant] = field(default_factory=dict)
    at_midnight: dict[str, float] = field(default_factory=dict)


@dataclass
class Outcome:
    night: Night
    due: dict[str, Instant]
    ours: Said = field(default_factory=Said)
    plain: Said = field(default_factory=Said)
    ended: dict[str, float] = field(default_factory=dict)

    @property
    def missed(self) -> list[str]:
        return [name for name, at in self.due.items() if self.ended[name] > at]


def _watched_night(bank: Bank, watch: Watch, definitions: dict[str, Definition]) -> Outcome:
    night = bank.night
    outcome = Outcome(
        night, {name: time_of(each, night.day) for name, each in definitions.items() if each.has_deadline}
    )

    def look() -> None:
        watch.look()
        with bank.database.read() as connection:
            query = "SELECT jobnet FROM jobnet_alerts WHERE what = 'at_risk' AND detail LIKE ?"
            for (name,) in connection.exec_driver_sql(query, (f"{night.day} %",)):
                outcome.ours.warned_at.setdefault(name, bank.now)
        for name, at in sum_of_medians(definitions, night, bank.now).items():
            if at > outcome.due[name] > bank.now:
                outcome.plain.warned_at.setdefault(name, bank.now)

    for second in LOOKS:
        bank.play(DAY.time_on(night.day, second), look)
        look()
        if second == MIDNIGHT:
            outcome.plain.at_midnight = sum_of_medians(definitions, night, bank.now)
            for each in bank.client.deadlines(since="0s", until="8h"):
                outcome.ours.at_midnight[each.jobnet] = to_instant(each.expected_at) if each.expected_at else inf
    bank.play(DAY.end_of(night.day) + 9 * HOUR)
    for name in outcome.due:
        run = night.runs.get(name)
        outcome.ended[name] = run.ended_at or inf if run and run.state != RunState.ERROR else inf
    return outcome


def _nights(count: int, history: int) -> Iterator[Outcome]:
    with tempfile.TemporaryDirectory() as folder, ExitStack() as stack:
        bank = Bank(Path(folder), FIRST, stack)
        with bank.database.read() as connection:
            versions = store.jobnets.all_versions(connection).items()
            definitions = {name: bank.client.backend.catalog.get(connection, each) for (_, name), each in versions}
        days = (FIRST + timedelta(number) for number in range(10 * (count + history)))
        watch = Watch(bank.database)
        for number, day in enumerate(
            islice((each for each in days if firings_on(definitions["cut-off"], each)), count + history)
        ):
            bank.begin(day)
            if number < history:
                bank.play(DAY.end_of(day))
            else:
                yield _watched_night(bank, watch, definitions)


def _share(some: list[bool], of_none: float) -> float:
    return 100 * statistics.mean(some) if some else of_none


def _scores(outcomes: list[Outcome], who: str) -> Figures:
    errors, leads, visible, good, repaired = [], [], [], [], []
    for each in outcomes:
        said: Said = getattr(each, who)
        for name, due in each.due.items():
            if max(each.ours.at_midnight[name], each.plain.at_midnight[name], each.ended[name]) < inf:
                errors.append(abs(said.at_midnight[name] - each.ended[name]) / MINUTE)
            if name in each.missed:
                leads.append(lead := due - said.warned_at.get(name, due))
                if any(at <= due - AHEAD for at in each.night.trouble_shows_at):
                    visible.append(lead >= AHEAD)
        if not each.missed:
            (repaired if each.night.has_failed else good).append(bool(said.warned_at))
    errors.sort()
    return {
        f"{who}_error_min": statistics.median(errors or [0]),
        f"{who}_error_p90_min": errors[len(errors) * 9 // 10] if errors else 0,
        f"{who}_announced": _share([lead > 0 for lead in leads], 100),
        f"{who}_ahead": _share(visible, 100),
        f"{who}_lead_min": statistics.median([lead for lead in leads if lead] or [0]) / MINUTE,
        f"{who}_false": _share(good, 0),
        f"{who}_repaired": _share(repaired, 0),
        "visible": len(visible),
        "good": len(good),
    }


def measure(size: float) -> Figures:
    outcomes = list(_nights(part(NIGHTS, size), sample(NIGHTS_OF_HISTORY, size)))
    counts = {"count": len(outcomes), "misses": sum(len(each.missed) for each in outcomes)}
    return {**counts, **_scores(outcomes, "ours"), **_scores(outcomes, "plain")}
