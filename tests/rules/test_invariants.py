"""What holds for any definitions under any script, tried on random ones."""

import json
from collections import Counter
from itertools import pairwise
from random import Random

import pytest

from tests.rules.cases import play

ACTIONS = ["activate", "error", "pass"]
INNER = {"serial": "true", "jobs": {"p": {"uses": "db"}, "q": {}, "r": {"retries": "1"}}}
JOB_KEYS = [
    *({"hold": "true"}, {"offset": "15m"}, {"restart": "false"}, {"reschedule": "false"}, {"uses": "db"}),
    *({"agent": "n"}, {"retries": "1", "retry_delay": "5m"}, {"timeout": "7m"}, {"idempotent": "true"}),
]
TRIGGERS = [
    *({"cron": "*/20 9-11 * * *"}, {"datetime": {"hours": ["9", "10"]}}, {"every": "25m", "count": "4"}),
    {"since_success": "1 hour", "exclude": [], "ends": "2027-08-02 12:00"},
    {"events": {"any": [{"signal": "go"}, {"jobnet": "inner"}]}},
    {"events": {"all": [{"signal": "go"}, {"jobnet": "inner"}]}},
]
TRIGGER_KEYS = [{"coalesce": "true"}, {"jitter": "5m"}, {"exclude": ["10:00-10:30"]}, {"start_within": "10m"}]


def some(random, choices):
    return {key: value for each in choices if random.random() < 0.2 for key, value in each.items()}


def random_jobnet(random):
    jobs = {}
    for name in "wxyz":
        job = random.choice([{"include": "inner"}, {"wait_for": {"signal": "go"}, "timeout": "20m"}, {}, {}, {}])
        job |= some(random, JOB_KEYS[:4] if job else JOB_KEYS)
        if after := [each for each in jobs if random.random() < 0.5]:
            job["after"] = after
            job["when"] = some(
                random, [{state: random.choice([*ACTIONS, "wait"])} for state in ("finished", "error", "passed")]
            )
        jobs[name] = job
    return {
        "overlap": random.choice(["wait", "skip", "hold_one", "allow", "replace"]),
        "triggers": {name: random.choice(TRIGGERS) | some(random, TRIGGER_KEYS) for name in "tu"},
        "jobs": jobs,
        "takes": random.choices(["0s", "1m", "5m", "10m"], k=8),
        "ends": random.choices(["finished", "finished", "warning", "error", "unknown"], k=8),
    }


def random_step(random, jobnets):
    name = random.choice(list(jobnets))
    jobs = jobnets[name]["jobs"]
    job = random.choice([*jobs, *(f"{each}/{sub}" for each in jobs if "include" in jobs[each] for sub in "pqr")])
    return {"at": f"{random.randrange(9, 13):02}:{random.randrange(0, 60, 5):02}"} | random.choice(
        [
            *({action: name} for action in ("submit", "rerun", "cancel", "suspend", "continue", "pause", "resume")),
            *({"rerun": name, "from": job}, {"rerun": name, "only": job}, {"rerun": name, "all": "true"}),
            {"release": f"{name}/{job}", "action": random.choice(ACTIONS)},
            {"mark": f"{name}/{job}", "state": random.choice(["finished", "error"])},
            *({"signal": "go"}, {"submit": "inner"}, {"scheduler": "down"}, {"scheduler": "up"}, {"scheduler": "up"}),
        ]
    )


def random_case(seed):
    random = Random(seed)
    jobnets = {name: random_jobnet(random) for name in "ab"}
    script = [*(random_step(random, jobnets) for _ in range(40)), {"at": "13:00", "scheduler": "up"}]
    nodes = {"m": {"jobnets": "2", "jobs": "1"}, "n": {"jobnets": "1", "jobs": "2"}}
    return jobnets | {"inner": INNER, "resources": {"db": "1"}, "nodes": nodes, "script": script}


def most_at_once(jobs):
    spans = [(job.started_at, job.ended_at) for job in jobs]
    return max((sum(start <= at < end for start, end in spans) for at, _ in spans), default=0)


@pytest.mark.parametrize("seed", range(150))
def test_caps_hold_and_only_an_operator_is_ever_waited_for(seed):
    case = random_case(seed)
    played = play(json.dumps(case), "09:00", "08-05 00:00")
    runs = played.runs()
    assert not [note for note in played.notes if "is refused" not in note]
    held = Counter(run.jobnet for run in runs if run.state == "held")
    for run in runs:
        states = {job.state for job in run.jobs.values()}
        assert run.state != "running"
        assert (run.ended_at is None) == (run.state in ("waiting", "held"))
        assert (run.reason is not None) == (run.state in ("waiting", "skipped", "missed"))
        assert run.trigger or run.state not in ("skipped", "missed")
        if run.state == "waiting":
            assert run.reason == "overlap" and held[run.jobnet]
        elif run.state == "held":
            assert run.suspended or "held" in states
            assert held[run.jobnet] == 1 or case[run.jobnet].get("overlap") == "allow"
        elif run.started_at:
            assert not states & {"pending", "held", "queued", "running"}
            times = [job.ended_at for job in run.jobs.values() if job.ended_at]
            assert run.scheduled_at <= run.started_at <= run.ended_at >= max(times, default=run.ended_at)
    executed = [(run, name, job) for run in runs for name, job in run.jobs.items() if job.node]
    assert most_at_once(job for _, _, job in executed if job.node == "m") <= 1
    assert most_at_once(job for _, _, job in executed if job.node == "n") <= 2
    assert most_at_once(job for _, name, job in executed if name.endswith("p")) <= 1
    for jobnet in "ab":
        if case[jobnet]["overlap"] != "allow":
            mine = sorted((job.started_at, job.ended_at, run.id) for run, _, job in executed if run.jobnet == jobnet)
            assert all(one[1] <= other[0] for one, other in pairwise(mine) if one[2] != other[2])
