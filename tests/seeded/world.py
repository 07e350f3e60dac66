"""One seed: a stormy stretch of commands and faults, then a calm one in which everything must end."""

import heapq
import shutil
import sqlite3
import tempfile
from collections import Counter
from contextlib import ExitStack, closing, contextmanager
from itertools import count
from pathlib import Path
from random import Random
from types import SimpleNamespace
from unittest.mock import patch

import redis
from sqlalchemy import event

from jobnet import Client
from jobnet.client.backend import Backend
from jobnet.engine.records import Ids
from jobnet.store import rows, schema, tables
from jobnet.store.catalog import Catalog
from jobnet.store.database import Database
from jobnet.timing.instants import DAY, SECOND
from jobnet_worker.protocol.client_side import ClientSide
from jobnet_worker.protocol.leader_side import LeaderSide
from tests.harness.stored_runs import whole_runs
from tests.seeded.actors import LARGEST, NAMESPACE, Plan, Scheduler, Worker, pause
from tests.seeded.customers import Customers
from tests.seeded.extras import Extras
from tests.seeded.judge import Judge
from tests.seeded.losses import LONGER_STORM, Losses
from tests.seeded.redis_model import Connection, RedisModel
from tests.seeded.workload import Workload

START = 1_800_000_000
TICK = 0.5
STORM_SECONDS = 16
CALM_SECONDS = 600


class Stage:
    """One database for many seeds, since making it and compiling its statements takes longer than a seed."""

    def __init__(self, folder):
        self.folder, self.world = Path(folder), None
        self.database = Database(f"sqlite:///{self.folder / 'jobnet.db'}", lambda: self.world.instant())
        event.listen(
            self.database.engine, "connect", lambda connection, _: connection.execute("PRAGMA synchronous = OFF")
        )
        schema.prepare(self.database)
        self._empty = sqlite3.connect(":memory:")
        with self.database.read() as connection:
            connection.connection.driver_connection.backup(self._empty)

    def play(self, seed):
        """Returns the world, for its trace. Raises AssertionError if an invariant breaks."""
        with self.database.read() as connection:
            self._empty.backup(connection.connection.driver_connection)
        self.world = World(seed, self.database, self.folder / "nodes")
        with closing(self.world), self.world.in_place_of_the_machine():
            self.world.play()
        return self.world


@contextmanager
def stage():
    with tempfile.TemporaryDirectory(dir="/dev/shm" if Path("/dev/shm").is_dir() else None) as folder:
        made = Stage(folder)
        yield made
        made.database.close()


class World:
    def __init__(self, seed, database, folder):
        self.random, self.database, self.folder = Random(seed), database, folder
        self._seed, self.customers = seed, None
        self.has_rate_limits = seed % 5 == 1
        """Whether nodes send some attempts back, as for a Celery task's `rate_limit`."""
        self.now, self.stormy, self.redis_down_until = float(START), True, 0
        self.trace, self.faults = [], Counter()
        self.catalog, self.judge = Catalog(), Judge(self)
        self.redis, self.losses = RedisModel(self.clock, self._deliver), Losses(self, seed)
        self.redis.reloaded = self.judge.note_redis_loss
        self._late, self._ticks, self._snapshots = [], count(), []
        self._ferocity = self.random.choice([0.3, 1, 1, 2])
        self.floods = self.random.random() < 0.3
        self.step_size, self.extras = self.random.choice([4, 30, 1000, 1000]), None
        """Whether it has bursts of short jobs, and nodes to which they are sent ahead."""
        self.outputs = self.random.choice([[()], [(), (10,), (2000,), (LARGEST,)]])
        """The sizes of what a job may output."""
        self.clock_error = 0
        """Of the worker whose turn it is."""
        self.schedulers, self.workers, self._back_at = [], [], {}

    def clock(self):
        return self.now

    def instant(self):
        return int(self.now * SECOND)

    def log(self, *what):
        self.trace.append((self.now - START, *what))

    def in_place_of_the_machine(self):
        time = SimpleNamespace(
            monotonic=self.clock, monotonic_ns=lambda: (self.instant() + self.clock_error) * 1000, sleep=pause
        )
        stack = ExitStack()
        for module in ("node", "journal", "slot"):
            stack.enter_context(patch(f"jobnet_worker.{module}.time", time))
        stack.enter_context(patch("jobnet.client.implementations.run_commands.ANSWER_SECONDS", 0))
        stack.enter_context(
            patch("jobnet.client.implementations.applying.secrets", SimpleNamespace(SystemRandom=lambda: self.random))
        )
        stack.enter_context(patch("jobnet_worker.journal._MONOTONIC_ZERO", 0))
        stack.enter_context(patch("jobnet.service.step_size.STEP_SIZE", self.step_size))
        stack.enter_context(patch("os.kill", side_effect=AssertionError("a pool process is taken for stuck")))
        return stack

    def strikes(self, fault, chance):
        struck = self.stormy and self.random.random() < chance * self._ferocity
        if struck:
            self.faults[fault] += 1
            self.log("fault", fault)
        return struck

    def maybe_snapshot(self):
        if self.stormy and self.random.random() < (0.3 if f"{NAMESPACE}:orders" in self.redis.data else 0.005):
            self._snapshots.append(self.redis.snapshot())
        self.losses.strike(0.1)

    def _reach_redis(self):
        if self.now < self.redis_down_until:
            raise redis.ConnectionError

    def _deliver(self, key, value, push):
        if self.strikes("message lost", 0.05):
            return
        late = self.strikes("message late", 0.05)
        if not late:
            push()
        if late or self.strikes("message doubled", 0.05):
            heapq.heappush(self._late, (self.now + self.random.uniform(0, 12), next(self._ticks), push))

    def plan_of(self, run_id):
        with self.database.read() as connection:
            query = f"SELECT version, scheduled_at FROM {tables.runs.name} WHERE id = ?"
            version, scheduled_at = connection.exec_driver_sql(query, (run_id,)).one()
            return self.catalog.get(connection, version).plan_at(scheduled_at)

    def runs(self, live=False):
        with self.database.read() as connection:
            query = rows.RUNS.where(tables.runs.c.ended_at.is_(None)) if live else rows.RUNS
            return whole_runs(connection, query.order_by(tables.runs.c.id))

    def play(self):
        random = self.random
        self.client = Client("default")
        backend = self.client.backend = Backend(self.client.backend.settings, self.database)
        backend.ids, backend.catalog = Ids(random), self.catalog
        connection = Connection(self.redis, lambda: None)
        backend.redis = ClientSide(connection, NAMESPACE, connection.exchange)
        connection = Connection(self.redis, self._reach_redis)
        backend.witnesses = LeaderSide(connection, NAMESPACE, connection.exchange)
        storm_ends = START + STORM_SECONDS + LONGER_STORM * self.losses.enabled
        self.workload = Workload(self, ends=storm_ends)
        self.extras = Extras(self) if random.random() < 0.3 else None
        self.customers = Customers.for_seed(self, self._seed)
        self.schedulers = [Scheduler(self, name) for name in ("first", "second")]
        for name in "abc"[: random.randint(1, 3)]:
            flags = {"jobnets": random.randint(1, 3), "jobs": random.randint(1, 3), "groups": ["any"]}
            if self.floods:
                flags["jobnets"] = flags["jobs"]
            self.workers.append(Worker(self, Plan(name, flags, flags["jobs"])))

        while self.now < storm_ends:
            if random.random() < 0.3:
                self.workload.act()
            if self.extras and random.random() < 0.3:
                self.extras.act()
            if self.customers:
                self.customers.act()
            self.workload.note_due_firings()
            self._storm()
            self.losses.strike(1)
            self._tick()
        self.stormy = False
        self.workload.wind_down()
        while self.now < START + CALM_SECONDS and not self._at_rest():
            for _ in range(4):
                self._tick()
        self.judge.at_the_end(runs := self.runs())
        for added in filter(None, (self.extras, self.customers)):
            added.at_the_end(runs)
        assert not any(worker.journal.attempts() for worker in self.workers), (
            "a worker's journal entries are never acknowledged"
        )

    def _at_rest(self):
        live = self.runs(live=True)
        self.losses.answer([run for run in live if run.in_doubt])
        self.workload.answer_stated_waits([run for run in live if not run.in_doubt])
        if self.customers:
            self.customers.answer_stated_waits(live)
        with self.database.read() as connection:
            unread = connection.exec_driver_sql(
                f"SELECT 1 FROM {tables.triggers.name} WHERE due_at IS NOT NULL "
                f"UNION ALL SELECT 1 FROM {tables.events.name} "
                f"UNION ALL SELECT 1 FROM {tables.commands.name} WHERE done_at IS NULL"
            ).first()
        locks = f"{NAMESPACE}:holders" in self.redis.data
        busy = any(worker.over or worker.journal.attempts() for worker in self.workers)
        return not (live or unread or locks or busy or self.losses.stands_still())

    def wrong_clock(self):
        """How far off a worker's clock is as it starts."""
        return self.random.choice([-DAY, -2 * SECOND, DAY]) if self.strikes("worker's clock wrong", 0.15) else 0

    def _storm(self):
        random = self.random
        if self.strikes("Redis flushed", 0.015):
            self.redis.flush()
        if self.strikes("Redis restarted empty", 0.015):
            self.redis.restart()
            self.redis_down_until = self.now + random.uniform(0, 3)
        if self._snapshots and self.strikes("Redis restored", 0.04):
            self.redis.restart(random.choice(self._snapshots))
        if self._snapshots and self.strikes("Redis reloaded in place", 0.04):
            self.redis.reload(random.choice(self._snapshots[-2:]))
        if self.redis_down_until > self.now:
            for worker in self.workers:
                self.judge.node_trouble[worker.plan.name].append((self.now, self.redis_down_until))
        worker = random.choice(self.workers)
        trouble = self.judge.node_trouble[worker.plan.name]
        if self.strikes("worker killed", 0.03):
            worker.die()
            worker.plan.folders += self.strikes("its disk lost too", 0.3)
            self._back_at[worker.plan.name] = self.now + random.choice([0, 1, 5, 12])
            trouble.append((self.now, self._back_at[worker.plan.name]))
        elif self.strikes("worker cut off", 0.03):
            worker.cut_off_until = self.now + random.uniform(0, 14)
            trouble.append((self.now, worker.cut_off_until))
        elif self.strikes("worker drained", 0.02):
            worker.shared.stop()
        elif self.strikes("worker's disk full", 0.02):
            worker.plan.full_until = self.now + random.uniform(0, 10)
        elif worker.pool and self.strikes("pool process killed", 0.03):
            random.choice(list(worker.pool)).kill()

    def _tick(self):
        while self._late and self._late[0][0] <= self.now:
            heapq.heappop(self._late)[-1]()
        for number, worker in enumerate(self.workers):
            if worker.over and self.now >= self._back_at.get(worker.plan.name, 0):
                self.workers[number] = Worker(self, worker.plan)
                self.judge.node_trouble[worker.plan.name].append((self.now - TICK, self.now))
        actors = [*self.schedulers, *self.workers]
        self.random.shuffle(actors)
        for actor in actors:
            if not getattr(actor, "over", False):
                actor.step()
        self.losses.operate()
        self.now += TICK

    def close(self):
        for scheduler in self.schedulers:
            scheduler.process.kill()
        for worker in self.workers:
            worker.die()
        self.losses.close()
        shutil.rmtree(self.folder, ignore_errors=True)
