"""Random definitions, edits, pauses and outages: every answer about firings agrees with what the engine did."""

import os
from collections import Counter
from contextlib import ExitStack
from datetime import date, timedelta
from random import Random

import pytest

from jobnet.timing.instants import HOUR, MINUTE, SECOND, to_datetime, to_instant
from tests.stored.conftest import ZONE, Rig
from tests.stored.test_projection import month

FIRST = date(2027, 10, 27)
"""The clocks go back on the 31st, and 1 November is a holiday."""
DAYS = [FIRST + timedelta(offset) for offset in range(8)]
MONTHS = date(2027, 10, 1), date(2027, 11, 1)
BANK = {"holidays": "FR"}


def draw_trigger(random, alone):
    def hours(low, high):
        return sorted(random.sample(range(low, high), random.randint(1, 2)))

    cron = f"{random.choice([0, 30])} {','.join(map(str, hours(0, 24)))} * * *"
    trigger = random.choice(
        [
            {"cron": cron},
            {"cron": "0 */7 * * *", "exclude": "13:11-15:11"},
            {"cron": cron, "calendar": BANK, "if_closed": random.choice(["skip", "next", "previous"])},
            {"business_day": [f"{hour}:00" for hour in hours(16, 40)], "calendar": BANK},
            {"at": [f"{day} {random.randrange(24)}:15" for day in random.sample(DAYS, 4)]},
            {"every": random.choice(["7h", "11h"])},
            {"every": "9h", "count": random.randint(1, 6)},
            *[{"since_success": random.choice(["7 hours", "1 day"]), "exclude": []}] * alone,
        ]
    )
    if random.random() < 0.3:
        trigger["jitter"] = "50m" if "since_success" in trigger or "exclude" in trigger else "9h"
    if random.random() < 0.2:
        trigger["begins"] = f"{random.choice(DAYS[:3])}{random.choice(['', ' 12:00'])}"
    if random.random() < 0.2:
        trigger["ends"] = f"{random.choice(DAYS[3:])}{random.choice(['', ' 12:00'])}"
    return trigger


def draw_jobnet(random):
    names = random.sample("abc", random.randint(1, 2))
    planned = random.random() < 0.3
    triggers = {name: draw_trigger(random, len(names) == 1 and not planned) for name in names}
    jobnet = {"overlap": "allow", "triggers": triggers, "jobs": {"main": {"run": "1s"}}}
    if planned:
        day = str(random.choice(DAYS))
        jobnet["plans"] = {"odd": {"begins": day, "ends": day, "triggers": {names[0]: draw_trigger(random, False)}}}
    return jobnet


class Trial:
    def __init__(self, rig, seed):
        self.rig, self.client, self.random = rig, rig.client, Random(seed)
        self.top = {"timezone": ZONE.key, "day_starts": self.random.choice(["00:00", "08:00"])}
        self.jobnet = draw_jobnet(self.random)
        rig.flags = {"jobnets": 50}
        rig.jump(f"{FIRST} 09:00:07")
        self.apply()

    def apply(self):
        self.client.apply(self.top | {"jobnets": {"net": self.jobnet}})

    def runs(self):
        return self.client.runs("net", limit=2000)

    def later(self):
        """Never on a firing's second, nor on the grid of an `every`."""
        return self.rig.now + self.random.randint(1, 20) * HOUR + self.random.randrange(60) * MINUTE + SECOND // 4

    def act(self):
        random, triggers = self.random, self.jobnet["triggers"]
        name = random.choice(sorted(triggers))
        match random.choice(["edit", "retime", "rename", "pause", "resume", "resume", "outage", "outage", "none"]):
            case "edit":
                self.jobnet = draw_jobnet(random)
                self.apply()
            case "retime":
                triggers[name] = draw_trigger(random, False)
                self.apply()
            case "rename":
                triggers[f"{name}x"] = triggers.pop(name)
                self.apply()
            case "pause":
                self.client.pause("net", trigger=random.choice([None, name]))
            case "resume":
                self.client.resume("net")
                self.client.resume("net", trigger=name)
            case "outage":
                self.rig._set(self.later())
                self.act()

    def predict_and_play(self):
        """What is said of the next hours, with no scheduler having looked since the last action, comes true."""
        now, until = self.rig.now, self.later()
        coming = [each for each in self.client.next("net", count=60) if to_instant(each.at) >= now]
        drawn = month(self.rig, MONTHS[0]) | month(self.rig, MONTHS[1])
        for each in coming[:3]:
            if len(firings := drawn[each.business_date].firings) < 4:
                assert to_instant(each.at) in map(to_instant, firings)
            said = self.client.why("net", each.at.isoformat()).sentences
            assert any(f" due at {each.at:%Y-%m-%d %H:%M:%S}" in sentence for sentence in said), said
        told = {to_instant(each.at) for each in coming}
        assert {at for day in DAYS for at in map(to_instant, drawn[day].firings) if at >= now} <= told

        before = {run.id for run in self.runs()}
        self.rig.play(to_datetime(until).isoformat())
        made = {
            (to_instant(run.scheduled_at), run.trigger, run.business_date)
            for run in self.runs()
            if to_instant(run.scheduled_at) >= now
        }
        if any("since_success" in each for each in self.jobnet["triggers"].values()):
            if any(run.id not in before and to_instant(run.scheduled_at) < now for run in self.runs()):
                return  # It counts from that overdue run, which may be another trigger's.
            made = set(sorted(made)[:1])
        expected = {(to_instant(each.at), each.trigger, each.business_date) for each in coming}
        in_jitter = {(to_instant(each.at), each.trigger, each.business_date) for each in self.client.next("net")}
        assert made == {each for each in expected - in_jitter if each[0] <= until}

    def look_back(self):
        runs = self.runs()
        assert (
            max(Counter((run.trigger, run.scheduled_at.timestamp(), run.plan) for run in runs).values(), default=1) == 1
        )
        drawn = month(self.rig, MONTHS[0]) | month(self.rig, MONTHS[1])
        for day in DAYS:
            own = [run for run in runs if run.business_date == day]
            answer = self.client.why("net", str(day))
            assert drawn[day].runs == Counter(run.state for run in own)
            assert {run.id for run in own} <= {run.id for run in answer.runs}
            assert answer.sentences and not any(
                "pruned" in each or "no scheduler has" in each for each in answer.sentences
            )
        if all("since_success" in each for each in self.jobnet["triggers"].values()):
            return
        done = self.client.backfill("net", "2027-10-20", "2027-11-20", dry_run=True)
        started = [run for run in runs if run.state not in ("missed", "skipped")]
        firings = {(run.trigger, run.scheduled_at.timestamp(), run.business_date) for run in started}
        assert not firings & {(run.trigger, run.scheduled_at.timestamp(), run.business_date) for run in done.runs}
        for each in done.left_out:
            assert ((each.trigger, each.at.timestamp(), each.business_date) in firings) == (each.reason == "has_run")
        for day in DAYS:
            reasons = Counter(each.reason for each in done.left_out if each.business_date == day)
            had, wanted = (sum(run.business_date == day for run in some) for some in (started, done.runs))
            if not reasons["not_handled"]:
                assert wanted == max(0, wanted + reasons.total() - had)


@pytest.mark.parametrize("seed", range(int(os.environ.get("AGREEMENT_SEEDS", 12))))
def test_the_answers_agree_with_the_engine(seed, tmp_path):
    with ExitStack() as stack:
        trial = Trial(Rig(f"sqlite:///{tmp_path / 'jobnet.db'}", stack), seed)
        while trial.rig.now < trial.rig.instant(f"{DAYS[-2]} 00:00"):
            trial.predict_and_play()
            trial.act()
        trial.predict_and_play()
        trial.look_back()
