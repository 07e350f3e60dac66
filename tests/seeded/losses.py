"""What some seeds add: a database that is put back in place, and the operator who has to deal with that."""

import copy
import sqlite3
from contextlib import suppress
from dataclasses import dataclass, field
from random import Random

from jobnet import Refused
from jobnet.store import tables

SHARE, WITH_REDIS = 0.3, 0.5
LONGER_STORM = 10
"""Seconds, since a standstill takes some and a second loss is to meet a cluster that works again."""


@dataclass
class History:
    """What the database has been told, by the test's own account. It goes back with the database."""

    ordered: set = field(default_factory=set)
    recorded: dict = field(default_factory=dict)
    """For each job of a firing or submission, the attempts that were on record when a later one was ordered."""
    voided: set = field(default_factory=set)
    """The attempts that were out at a recovery."""
    doubted: dict = field(default_factory=dict)
    """By run, the operator's last answer."""


class Losses:
    def __init__(self, world, seed):
        # With a source of its own, a seed that loses nothing plays as it would without this fault.
        self.world, self.random = world, Random(f"losses {seed}")
        self.enabled, self.history = self.random.random() < SHARE, History()
        self.may_stand_still, self.still_since = False, None
        self.cut_short = set()
        """The attempts that were out in a snapshot which was put back."""
        self._snapshots, self._recovers_at, self._lost_to = [], None, 0
        self._pooled = world.database.engine.raw_connection()
        self._sqlite = self._pooled.driver_connection

    def _cluster(self, column):
        return self._sqlite.execute(f"SELECT {column} FROM {tables.cluster.name}").fetchall()[0][0]

    def stands_still(self):
        if self._cluster("standstill") is None:
            self.still_since = None
        elif self.still_since is None:
            assert self.may_stand_still, "it stands still, though the database has lost nothing"
            self.still_since = self.world.now
            self.world.log("stands still")
        return self.still_since is not None

    def strike(self, weight):
        """Call between transactions."""
        world, random = self.world, self.random
        if not (self.enabled and world.stormy):
            return
        if random.random() < 0.15 * weight:
            self._sqlite.backup(stored := sqlite3.connect(":memory:"))
            told = copy.deepcopy((self.history, world.workload.told(), world.extras and world.extras.loops))
            self._snapshots.append((world.now, stored, world.redis.snapshot(), *told))
        if self._snapshots and random.random() < 0.022 * weight:
            self._put_back(*random.choice(self._snapshots[-1:] if random.random() < 0.5 else self._snapshots))

    def _put_back(self, taken_at, stored, in_redis, *told):
        world, before = self.world, self._cluster("stamp")
        world.faults["database put back"] += 1
        world.log("fault", "database put back", world.now - taken_at)
        stored.backup(self._sqlite)
        self._lost_to = max(self._lost_to, before)
        self.may_stand_still |= self._cluster("stamp") != before or self._cluster("standstill") is not None
        self.history, workload, loops = copy.deepcopy(told)
        world.workload.go_back(workload)
        if world.extras:
            world.extras.loops = loops
        self.cut_short |= self._out()
        if self.random.random() < WITH_REDIS:
            # As when both are on one machine. Only the workers are then left to tell.
            world.log("Redis goes back too")
            world.redis.restart(self.random.choice([({}, {}), in_redis]))

    def _out(self):
        jobs = (job for run in self.world.runs(live=True) for job in (run.jobs or {}).values())
        return {each.id for job in jobs for each in job.attempts if each.node and not each.state}

    def operate(self):
        world, random = self.world, self.random
        if not self.stands_still():
            self._recovers_at = None
            if world.stormy and self.history.doubted and random.random() < 0.3:
                self.answer([run for run in world.runs(live=True) if run.in_doubt and random.random() < 0.7])
        elif self._recovers_at is None:
            status = world.client.status()
            assert status.standing_still and not status.healthy
            self._recovers_at = world.now + random.choice([0, 0, 1, 3, 12])
        elif world.now >= self._recovers_at:
            out = self._out()
            with suppress(Refused):  # A scheduler still has the lease.
                world.client.recover(resume=True)
                world.log("recovered")
                world.judge.counts["recoveries"] += 1
                self.history.voided |= out
                self.history.doubted = {run.id: None for run in world.runs(True) if run.in_doubt} | self.history.doubted
                # After a backup of a standstill, a witness of later work may be yet to be heard.
                self.may_stand_still = self._lost_to > self._cluster("recovered_to")

    def answer(self, runs):
        asked = self._sqlite.execute(f"SELECT subject FROM {tables.commands.name} WHERE done_at IS NULL").fetchall()
        for run in (each for each in runs if (each.id,) not in asked):
            client, word = self.world.client.acting(run.tenant), self.random.choice(["done", "cancel", "continue_"])
            if run.jobnet == "gate":
                word = "continue_"  # Other runs would wait for its success for good.
            with suppress(Refused):
                getattr(client, word)(run.id)
                self.world.log("answer", word, run.id)
                self.history.doubted[run.id] = word
                if word == "continue_":
                    self.world.judge.permit(run)

    def close(self):
        self._pooled.close()
        for _, stored, *_ in self._snapshots:
            stored.close()
