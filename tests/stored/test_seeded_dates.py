"""Random nights of edits, overrides, repairs and outages, judged by business date. A seed replays exactly.

`SEEDS=100-200` plays others.
"""

import os
from collections import Counter, defaultdict
from datetime import date, timedelta
from random import Random

import pytest

from jobnet.errors import BadInput
from jobnet.timing.instants import HOUR, MINUTE, to_datetime
from tests.stored.conftest import ZONE

FIRST, NIGHTS = date(2027, 8, 2), 8
MODES = {"plain": "any", "once": "once", "ordered": "in_order"}
TIMES = ("12:00", "18:00", "22:00", "23:30", "25:00", "28:00")
LOW, HIGH = map(int, os.environ.get("SEEDS", "0-1").split("-"))


class Nights:
    """An operator who does anything, and a record of what the jobs really did, which no pruning touches."""

    def __init__(self, rig, seed):
        self.rig, self.client, self.random, self.log = rig, rig.client, Random(seed), []
        self.timings = {name: {"name": "night", "time": "22:00", "plan": None} for name in MODES}
        self.posted = defaultdict(list)
        self.done, self.given_up, self.dropped, self.paused, self.with_runs = set(), set(), set(), set(), set()
        self.allowed = Counter()
        """Further runs of a date: those of `--again`, and under `any` those that `apply` has warned of."""
        self.pausing, self.faults = set(), []
        claim = rig._node.claim
        rig._node.claim = lambda attempt: self.witness(claim(attempt))
        self.apply(self.timings)

    def witness(self, order):
        if order and order.job == "post":
            key = order.jobnet, date.fromisoformat(order.business_date)
            self.check_order(*key)
            if self.random.random() < 0.25:
                order.work["run"] += " error"
            else:
                self.posted[key].append(order.run)
                self.done.add(key)
        return order

    def check_order(self, jobnet, day):
        if jobnet == "ordered" and not self.allowed[jobnet, day]:
            for earlier in (FIRST + timedelta(each) for each in range((day - FIRST).days)):
                if (jobnet, earlier) not in self.done | self.given_up | self.dropped:
                    self.faults.append(f"{day} of ordered started before {earlier} was settled")

    @property
    def now(self):
        return to_datetime(self.rig.now, ZONE)

    @property
    def today(self):
        return (self.now - timedelta(hours=6)).date()

    def near(self, *offsets):
        return max(FIRST, self.today + timedelta(self.random.choice(offsets)))

    def apply(self, timings):
        def triggers(name, time):
            return {name: {"business_day": time, "calendar": {"weekend": []}, "start_within": "5h"}}

        jobnets = {"pay": {"triggers": {"t": {"events": {"any": {"jobnet": "once"}}}}, "jobs": {"post": {"run": "1m"}}}}
        for name, timing in timings.items():
            jobs = {"post": {"run": "50m"}, "report": {"run": "10m", "after": "post"}}
            keys = {"business_dates": MODES[name], "triggers": triggers(timing["name"], timing["time"]), "jobs": jobs}
            if timing["plan"]:
                day, time = timing["plan"]
                keys["plans"] = {"special": {"begins": day, "ends": day, "triggers": triggers(timing["name"], time)}}
            jobnets[name] = keys
        for change in self.client.apply({"timezone": ZONE.key, "day_starts": "06:00", "jobnets": jobnets}):
            for move in change.tonight:
                self.log.append(f"  {change.jobnet}: {move}")
                if move.moved_to is None:
                    self.dropped.add((change.jobnet, move.business_date))
                elif move.already_fired and change.jobnet == "plain":
                    self.allowed["plain", move.business_date] += 1
        self.timings = timings

    def edit(self, jobnet, **change):
        self.log.append(f"  {change}")
        self.apply(self.timings | {jobnet: self.timings[jobnet] | change})

    def retime(self, jobnet):
        self.edit(jobnet, time=self.random.choice(TIMES))

    def rename(self, jobnet):
        self.edit(jobnet, name=f"night{self.random.randrange(3)}")

    def plan(self, jobnet):
        self.edit(jobnet, plan=(self.near(0, 1), self.random.choice(TIMES)))

    def override(self, jobnet):
        day, time = self.near(-1, 0, 0, 0, 1), self.random.choice((*TIMES, "33:00", "47:00"))
        change = self.random.choice([{"skip": True}, {"bypass": "report"}, *[{"move": time}] * 3])
        self.log.append(f"  {day} {change}")
        self.client.override(jobnet, day, **change)
        if "skip" in change:
            self.given_up.add((jobnet, day))

    def clear(self, jobnet):
        if overrides := self.client.overrides(jobnet):
            self.log.append(f"  {(day := self.random.choice(overrides).business_date)}")
            self.client.override(jobnet, day, clear=True)

    def pick(self, jobnet, *states):
        runs = sorted(self.client.runs(jobnet), key=lambda run: (run.scheduled_at, run.state))
        run = self.random.choice([run for run in runs if run.state in states] or [None])
        self.log.append(f"  {run and (run.business_date, run.state)}")
        return run

    def rerun(self, jobnet):
        # Under `any`, nothing keeps an operator from running a firing that a backfill has made good.
        if run := self.pick(jobnet, "error", *(() if jobnet == "plain" else ("missed", "skipped"))):
            self.client.rerun(run.id, same_version=True)

    def reprint(self, jobnet):
        if run := self.pick(jobnet, "finished"):
            self.client.rerun(run.id, only="report", same_version=True)

    def mark(self, jobnet):
        if run := self.pick(jobnet, "error"):
            for name in [name for name, job in run.jobs.items() if job.state == "error"]:
                self.client.mark(run.id, name, "finished")
            self.done.add((jobnet, run.business_date))

    def waive(self, jobnet):
        self.log.append(f"  {(day := self.near(-3, -2, -1))}")
        self.client.waive(jobnet, date=day)
        self.given_up.add((jobnet, day))

    def backfill(self, jobnet):
        again = self.random.random() < 0.1
        made = self.client.backfill(jobnet, self.near(-1) if again else FIRST, self.now, again=again).runs
        self.log.append(f"  again={again} {[str(run.business_date) for run in made]}")
        for run in made if again else ():
            self.allowed.update([(jobnet, run.business_date), *[("pay", run.business_date)] * (jobnet == "once")])

    def prune(self, _):
        self.note_runs()
        self.client.prune(self.random.choice(["1h", "1d"]))

    def pause(self, jobnet):
        if self.random.random() < 0.5:
            catch_up = self.random.random() < 0.5
            self.client.pause(jobnet, until=self.now + timedelta(hours=8), catch_up=catch_up)
            self.paused.update((jobnet, self.today + timedelta(each)) for each in (-1, 0, 1) if not catch_up)
        else:
            self.client.pause(jobnet)
            self.pausing.add(jobnet)

    def resume(self, _):
        while self.pausing:
            self.client.resume(self.pausing.pop())

    def note_runs(self):
        self.with_runs.update((run.jobnet, run.business_date) for run in self.client.runs(limit=1000))

    def play(self):
        actions = [self.retime, self.rename, self.plan, self.clear, self.rerun, self.rerun, self.reprint, self.mark]
        actions += [self.waive, self.backfill, self.prune, self.pause, self.resume, self.resume, *[self.override] * 3]
        down = False
        while self.today < FIRST + timedelta(NIGHTS):
            was_down, down = down, self.random.random() < (0.7 if down else 0.1)
            if was_down and not down:
                self.rig.take_over()
            began = self.today
            until = to_datetime(self.rig.now + self.random.randrange(MINUTE, 4 * HOUR, 7 * MINUTE), ZONE)
            (self.rig.jump if down else self.rig.play)(until.isoformat())
            self.paused.update(
                (name, day) for name in self.pausing for day in (began - timedelta(1), began, self.today)
            )
            action, jobnet = self.random.choice(actions), self.random.choice(list(MODES))
            self.log.append(f"{self.now:%m-%d %H:%M}{' (down)' * down} {action.__name__} {jobnet}")
            try:
                action(jobnet)
            except BadInput as refusal:
                self.log.append(f"  refused: {refusal}")
        self.rig.take_over()
        self.paused.update((name, self.today - timedelta(back)) for name in self.pausing for back in (0, 1))
        self.resume(None)
        self.rig.play((self.now + timedelta(1)).isoformat())
        self.note_runs()

    def judge(self):
        for key, runs in self.posted.items():
            if len(runs) > 1 + self.allowed[key]:
                self.faults.append(f"{key[1]} of {key[0]} was posted {len(runs)} times")
        for key in ((name, FIRST + timedelta(each)) for name in MODES for each in range(NIGHTS)):
            if key not in self.with_runs:
                said = " ".join(self.client.why(*key).sentences)
                reasons = {"paused": self.paused, "skipped by": self.given_up, "was not applied until": self.dropped}
                if not any(words in said and key in known for words, known in reasons.items()):
                    self.faults.append(f"{key[1]} of {key[0]} has no run and no good reason: {said}")
        self.faults += [f"set aside: {each}" for each in self.rig.sql("SELECT error FROM jobnet_set_aside")]
        assert len(self.posted) > NIGHTS
        assert not self.faults, "\n".join([*self.faults, *self.log])


@pytest.mark.parametrize("seed", range(LOW, HIGH + 1))
def test_each_date_runs_once_or_has_a_reason(rig, seed):
    nights = Nights(rig, 2 * seed + rig.database.postgresql)
    nights.play()
    nights.judge()
