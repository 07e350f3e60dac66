"""Seeded nights of `examples/bank-night`: the real engine and SQL on a virtual clock, with made-up jobs and people."""

import heapq
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass, field
from datetime import date
from itertools import count
from pathlib import Path
from random import Random
from zoneinfo import ZoneInfo

from benchmarks.processes import ROOT
from jobnet import Client
from jobnet.client.backend import Backend
from jobnet.engine.core import Engine
from jobnet.engine.messages import (
    Action,
    Changes,
    Command,
    Dispatch,
    Ended,
    FilesSeen,
    Inputs,
    NodeChanged,
    Release,
    Report,
    Rerun,
    Started,
)
from jobnet.engine.records import SUPPOSED, Ids, NodeFlags, NodeState, Phase, Run, RunState, spec_of
from jobnet.store import bulk, rows, tables
from jobnet.store.catalog import Catalog
from jobnet.store.database import Database
from jobnet.store.leader_store import LeaderStore
from jobnet.timing.instants import HOUR, MINUTE, Duration, Instant
from jobnet.timing.periods import BusinessDay

DAY = BusinessDay(ZoneInfo("Europe/London"), 8 * 3600)
NODES = dict.fromkeys(("batch-1", "batch-2"), NodeFlags(jobnets=3, jobs=4))
MINUTES = {"posting/post": 120, "interest/accrue": 60, "fees/charge": 40, "month-end/capitalise": 40}
MINUTES |= {"general-ledger/summarise": 45, "reconciliation/match": 50, "backup/dump": 60, "warehouse/extract": 60}
SPREAD = 0.2
"""Of the logarithm of a job's duration."""
FAILING, SLOW, LATE_FILE = 0.005, 0.005, 0.08
"""The shares of attempts that fail, of those that take three to six times as long, and of files 1 to 6 hours late."""
FILE_COMES = 20 * 3600 + 30 * 60


def median_of(jobnet: str, job: str) -> Duration:
    return MINUTES.get(f"{jobnet}/{job}", 10) * MINUTE


@dataclass
class Night:
    day: date
    runs: dict[str, Run] = field(default_factory=dict)
    """By jobnet."""
    has_failed: bool = False
    trouble_shows_at: list[Instant] = field(default_factory=list)
    """A failure, a slow job at twice its median, or a late file an hour after its usual time."""


class Bank:
    def __init__(self, folder: Path, first: date, stack: ExitStack) -> None:
        self.now, self.night = DAY.start_of(first), Night(first)
        self._random, self._numbers = Random(1), count(1)
        self._coming: list[tuple[Instant, int, Report | Command]] = []
        self.database = Database(f"sqlite:///{folder}/jobnet.db", lambda: self.now)
        stack.callback(self.database.close)
        self.client = Client("default", home=str(folder))
        self.client.backend = Backend(self.client.backend.settings, self.database)
        self.client.apply(ROOT / "examples/bank-night/jobs.yaml")
        connection = stack.enter_context(self.database.read())
        self._store = LeaderStore(self.database, connection, Catalog(), "back-test")
        idle = {"state": "up", "incarnation": "", "since": 0, "hosted": 0, "running": 0, "queued": 0}
        stored = [idle | {"name": name, "flags": rows.to_json(flags.given())} for name, flags in NODES.items()]
        with self._store.turn():
            bulk.write(connection, (tables.nodes, "put", stored), commit=True)
        nodes = [NodeChanged(spec_of(name, flags), NodeState.UP) for name, flags in NODES.items()]
        self._engine = Engine(self._store.facts, Ids(Random(0)), self.now, nodes, [])

    def _around(self, median: Duration, spread: float) -> Duration:
        return int(median * self._random.lognormvariate(0, spread))

    def _at(self, at: Instant, what: Report | Command) -> None:
        heapq.heappush(self._coming, (at, next(self._numbers), what))

    def _operator(self, delay: Duration, run: Run, action: Action) -> None:
        """One command stands for all the members of a group who must agree."""
        at = self.now + delay
        self._at(at, Command(-next(self._numbers), run.tenant, run.id, at, "-", action, SUPPOSED))

    def begin(self, day: date) -> None:
        self.night, usual = Night(day), DAY.time_on(day, FILE_COMES)
        at = usual - HOUR + self._around(HOUR, 0.3)
        if self._random.random() < LATE_FILE:
            at = usual + int(self._random.uniform(1, 6) * HOUR)
            self.night.trouble_shows_at.append(usual + HOUR)
        self._at(at, FilesSeen("batch-1", "inbox/cards-*.csv", [(f"inbox/cards-{day}.csv", "", at)]))

    def play(self, until: Instant, on_failure: Callable[[], None] = lambda: None) -> None:
        while True:
            times = [self._engine.next_wake(), self._coming[0][0] if self._coming else None]
            following = min(at for at in (*times, until + 1) if at is not None)
            self.now = max(self.now, min(following, until))
            if following > until:
                return
            inputs = Inputs()
            while self._coming and self._coming[0][0] <= self.now:
                what = heapq.heappop(self._coming)[-1]
                inputs.commands.append(what) if isinstance(what, Command) else inputs.reports.append(what)
            with self._store.turn():
                changes = self._engine.step(self.now, inputs)
                self._store.write(changes)
            self._react(changes)
            if any(job.phase == Phase.ERROR for job in changes.jobs.values()):
                on_failure()

    def _react(self, changes: Changes) -> None:
        for sent in changes.dispatches:
            self._execute(sent)
        for run in changes.runs.values():
            if run.business_date == self.night.day.isoformat():
                self.night.runs[run.jobnet] = run
            if run.state == RunState.ERROR:
                self.night.has_failed = True
                self.night.trouble_shows_at.append(self.now)
                self._operator(self._around(45 * MINUTE, 0.8), run, Rerun())
        for (run_id, name), job in changes.jobs.items():
            if job.phase == Phase.HELD:
                self._operator(self._around(15 * MINUTE, 0.5), changes.runs[run_id], Release(name))

    def _execute(self, sent: Dispatch) -> None:
        random, median = self._random, median_of(sent.run.jobnet, sent.job.name)
        takes, state = self._around(median, SPREAD), "finished"
        if random.random() < FAILING:
            takes, state = int(takes * random.random()), "error"
        elif random.random() < SLOW:
            takes = int(takes * random.uniform(3, 6))
            self.night.trouble_shows_at.append(self.now + 2 * median)
        self._at(self.now, Started(sent.attempt.id, self.now))
        self._at(self.now + takes, Ended(sent.attempt.id, state, self.now + takes, self.now))
