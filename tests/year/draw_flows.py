"""Adds a jobnet with `only_on` and the rarer waits. It draws apart, so the rest of a seed's story stays as it is.

It follows the jobnet x, so all that the story does to x bears on it.
"""

from copy import copy

from tests.year.story import instant, written

FLOWS, JOB = "flows", "post"
SETTLES = 10
FILES = 6


def _rules(definitions, random):
    """They are drawn as the triggers are, so each key that those get is tried here too."""
    apart = copy(definitions)
    apart.random, apart.pick = random, lambda *choices: random.choice(choices)
    rules = [apart.clock(sparse=True) | apart.some(0.2, begins=apart.day()) for _ in range(apart.pick(1, 1, 2))]
    return [{key: value for key, value in rule.items() if key != "catch_up"} for rule in rules]


def with_flows(steps, definitions, random):
    if definitions.days > 12 or random.random() > 0.15:
        return steps
    events = [{"signal": "go", "match": []}, {"jobnet": "x"}, {"file": "/in/any-*.csv", "existing": False}]
    jobs = {
        "gate-job": {"wait_for": {"jobnet": "x", "job": JOB}, "timeout": "1d"},
        "gate-any": {"wait_for": {"any": random.sample(events, 3)}, "timeout": "1d"},
        "gate-new": {"wait_for": {"file": "/in/new-*.csv", "existing": False}, "timeout": "1d"},
        "some-days": {"run": "1m", "only_on": _rules(definitions, random)},
        "every-day": {"run": "1m", "after": "some-days"},
    }
    jobnet = {"triggers": {"t": {"cron": f"10 {random.choice([7, 21, 23])} * * *"}}, "overlap": "allow", "jobs": jobs}
    (at, verb, first), *others, last = steps
    for number in range(FILES):
        path = f"/in/{random.choice(['any', 'new'])}-{number}.csv"
        others.append([written(random.randrange(int(instant(at)), int(instant(last[0])))), "file", {"path": path}])
    first = first | {"jobnets": first["jobnets"] | {FLOWS: jobnet}}
    return [[at, verb, first], *sorted(others, key=lambda step: instant(step[0])), last]
