"""Schedulers and workers as coroutines, which the world can freeze or kill at any round trip or commit."""

import errno
import os
from contextlib import closing, suppress
from dataclasses import dataclass
from functools import partial

import redis
from greenlet import getcurrent, greenlet

from jobnet.engine.records import Ids
from jobnet.service.leader import Leader, Resources
from jobnet.service.lease import LEASE_SECONDS
from jobnet.service.lookout import Lookout, StandingStill
from jobnet.store.leader_store import Superseded
from jobnet.timing.instants import HOUR, SECOND
from jobnet_worker.heartbeat import Heartbeat
from jobnet_worker.journal import Journal, clock
from jobnet_worker.node import SharedState, SlotStatus
from jobnet_worker.protocol.election import Deposed
from jobnet_worker.protocol.leader_side import LeaderSide
from jobnet_worker.protocol.messages import WITHDRAWN, Began, Directive, Loaded, Result, encode
from jobnet_worker.protocol.worker_side import NameTaken, WorkerSide
from jobnet_worker.runners.outcome import NodeUnfit
from jobnet_worker.slot import Slot
from tests.harness import pass_costs
from tests.seeded.redis_model import Connection

NAMESPACE = "seeded"
NODE_LEASE = 8
MOST_JOBS = 15
LARGEST = 40_000


class Killed(BaseException):
    pass


class Process:
    """Runs until it calls `pause`, or is killed."""

    def __init__(self, work):
        self._greenlet = greenlet(work)

    @property
    def alive(self):
        return not self._greenlet.dead

    def resume(self):
        with suppress(Killed):
            self._greenlet.switch()

    def kill(self):
        with suppress(Killed):
            self._greenlet.throw(Killed)


def pause(*_):
    getcurrent().parent.switch()


class Scheduler:
    def __init__(self, world, name):
        self.world, self.name = world, name
        self.frozen_until, self._leader, self._heard = 0, None, {}
        self.process = Process(self._run)

    def step(self):
        if self.world.now >= self.frozen_until:
            if not self.process.alive:
                self.process = Process(self._run)
            self.process.resume()
            if not self.process.alive and self.world.random.random() < 0.7:
                self._connection.die()  # Otherwise its machine has, and nothing closes them.

    def _hazard(self):
        world = self.world
        if world.now < world.redis_down_until or world.strikes("scheduler loses Redis", 0.002):
            raise redis.ConnectionError
        if world.strikes("scheduler killed", 0.002):
            raise Killed
        if world.strikes("scheduler frozen", 0.004):
            self.frozen_until = world.now + world.random.uniform(0, 7)
            pause()
        world.maybe_snapshot()

    def _run(self):
        world = self.world
        connection = self._connection = Connection(world.redis, self._hazard)
        self.meter = pass_costs.Meter(connection, pass_costs.most(world.step_size, MOST_JOBS, 2 * LARGEST))
        link = LeaderSide(connection, NAMESPACE, connection.exchange)
        link.beats = partial(self._note_beats, link.beats)
        resources = Resources(
            self.name, world.database, world.catalog, link, Ids(world.random), world.clock, NODE_LEASE * SECOND, HOUR
        )
        lookout = Lookout(world.database, link, NODE_LEASE * SECOND, world.clock)
        while True:
            with suppress(redis.RedisError, StandingStill):
                if self._may_lead(lookout, link) and link.election.acquire(LEASE_SECONDS):
                    with suppress(Deposed, Superseded, StandingStill, redis.RedisError):
                        link.election.show_presence()
                        self._lead(resources, lookout)
                    link.election.resign()
            pause()

    def _note_beats(self, read):
        beats = read()
        self._heard = {beat.incarnation.partition(".")[0]: beat.stamp for beat, _ in beats}
        return beats

    def _may_lead(self, lookout, link):
        if link.has_leader() and self.world.random.random() < 0.9:
            return True  # A standby seldom looks.
        with self.world.database.read() as connection:
            return not lookout.awaits(connection, lookout.check(connection))

    def _lead(self, resources, lookout):
        world = self.world
        with world.database.read() as connection:
            if world.losses.enabled:
                seen = lookout.check(connection)
                if seen.past.recovery and seen.past.recovery.awaits_jobs and lookout.awaits(connection, seen):
                    return
            connection.commit = self._fallible(connection.commit)
            self._leader = None
            leader = self._leader = Leader(resources, connection)
            renewed_at = world.now
            world.judge.note_sent_ahead(leader.engine)
            while True:
                if self.meter.take_pass(leader, resources.link, only_if_needed=True):
                    world.judge.after_a_pass(leader.engine)
                if world.now - renewed_at >= 1:
                    renewed_at = world.now
                    resources.link.election.renew(LEASE_SECONDS)
                pause()

    def _fallible(self, commit):
        def fallible():
            if self.world.strikes("crash before commit", 0.015):
                raise Killed
            commit()
            if self._leader:
                self.world.judge.note_orders(self._leader.engine, self._heard)
            if self.world.strikes("crash after commit", 0.015):
                raise Killed

        return fallible


@dataclass
class Plan:
    name: str
    flags: dict
    cap: int
    folders: int = 0
    full_until: float = 0


class SmallJournal(Journal):
    """It makes no entry while its disk is full."""

    def __init__(self, folder, is_full):
        super().__init__(folder)
        self._is_full = is_full

    def begin(self, attempt, blanks):
        if self._is_full():
            raise OSError(errno.ENOSPC, "No space left on device")
        return super().begin(attempt, blanks)

    def probe(self):
        if self._is_full():
            raise NodeUnfit("Its disk is full.")


class Worker:
    """One incarnation."""

    def __init__(self, world, plan):
        self.world, self.plan = world, plan
        self.cut_off_until, self.over, self._clock_error = 0, False, world.wrong_clock()
        self.journal = SmallJournal(world.folder / f"{plan.name}-{plan.folders}", lambda: world.now < plan.full_until)
        self.shared = SharedState(plan.cap)
        self._connection = Connection(world.redis, self._hazard, block=pause)
        self._link = WorkerSide(
            self._connection, NAMESPACE, plan.name, self.journal.incarnation, self._connection.exchange
        )
        self._heartbeat = Heartbeat(plan.name, plan.flags, self.journal, self.shared, self._link, world.clock)
        self._beat_at, self._registered = 0, False
        self._heartbeat.ready = True
        self.pool = {}
        """Each slot's process, with its status."""

    def _hazard(self):
        world = self.world
        if world.now < max(self.cut_off_until, world.redis_down_until) or world.strikes("worker loses a reply", 0.003):
            raise redis.ConnectionError
        if getcurrent().parent and world.strikes("pool process killed", 0.002):
            raise Killed

    def step(self):
        self.world.clock_error = self._clock_error
        with suppress(redis.RedisError):
            self._talk()
        self.pool = {process: status for process, status in self.pool.items() if process.alive}
        if self._registered and not self.over and not self.shared.stopping:
            for _ in range(self.plan.cap - sum(not status.queueless for status in self.pool.values())):
                self._start_slot(queueless=False)
        for process, status in self.pool.items():
            process.resume()
            if status.queueless and status.ticks > 4:
                status.retire()

    def _talk(self):
        heartbeat = self._heartbeat
        if self.world.now >= self._beat_at:
            self._beat_at = self.world.now + 1
            try:
                heartbeat.beat()
            except NameTaken:
                if not self._registered:
                    self.die()
                return
            self._registered = True
            if not heartbeat.busy and not (heartbeat.holds_anything and heartbeat.has_leader):
                self.die()
                heartbeat.beat(last=True)
                return
        while heard := self._link.listen(0.5, [True]):
            if not isinstance(heard, Directive):
                self._start_slot(queueless=True)
                return
            heartbeat.obey(heard)

    def _start_slot(self, queueless):
        status = SlotStatus(queueless)
        self.pool[Process(partial(self._serve, status))] = status

    def _serve(self, status):
        slot = Slot(self.journal, self.shared, status, self._link, self, None)
        with closing(slot._blanks):  # As the kernel closes a killed process's files.
            slot.serve()

    def run(self, order, started_at):
        world = self.world
        if world.strikes("job cannot be started", 0.02):
            pause()
            raise NodeUnfit("It has no descriptors left.")
        if world.has_rate_limits and world.random.random() < 0.15:
            world.judge.counts["tasks put off"] += 1
            return Result(order.attempt, WITHDRAWN, clock(), output_bytes=0, retry_in=500_000, spacing=200_000)
        assert all(
            value == name.ljust(len(value), ".") for name, value in order.params.items() if name.startswith("of-")
        )
        assert all(order.params[name] for name in order.large), "a large value has not come"
        outputs = {
            f"of-{order.job[:2]}": f"of-{order.job[:2]}".ljust(size, ".") for size in world.random.choice(world.outputs)
        }
        ends_at = world.now + world.random.choice([0] * (30 if order.work["run"] == "short" else 2) + [0.5, 1, 1, 2, 6])
        state = world.random.choice(["finished"] * 6 + ["warning", "error"])
        with world.judge.witnessing(order, self.plan, self.journal.incarnation.partition(".")[0]) as seen:
            loaded_at = started_at if order.reports_load else None
            if ends_at > world.now:
                if loaded_at:
                    with suppress(OSError):
                        self.journal.write_load(order.attempt, loaded_at)
                with suppress(redis.RedisError):
                    self._link.report(encode(Began(order.attempt, started_at)))
                    if loaded_at:
                        self._link.report(encode(Loaded(order.attempt, loaded_at)))
            while world.now < ends_at:
                pause()
                if self.shared.cut_off(order.lease) or self.journal.is_stopped(order.attempt):
                    state = "unknown" if self.shared.cut_off(order.lease) else "cancelled"
                    break
            seen.state = state
        return Result(order.attempt, state, clock(), started_at, outputs=outputs, output_bytes=0, loaded_at=loaded_at)

    def close(self):
        pass

    tidy = close

    def die(self):
        for process in self.pool:
            process.kill()
        if not self.over:
            self.over = True
            os.close(self.journal.lock)
