"""Second ways to play a story, which must change no outcome. They need no model of the rules.

A twin takes the story, the first play's records, and a function that plays another story. It returns what came of each.
"""

import math
from collections import Counter, defaultdict
from random import Random
from unittest.mock import patch

from jobnet import simulate
from jobnet.client.operation import Method
from tests.year.player import PARAMS
from tests.year.record import plain
from tests.year.story import DAY, HOUR, TENANT, instant, written


def _outcome(tenant, run, *more):
    times = (at and written(at) for at in (run.scheduled_at, run.started_at, run.ended_at))
    which = f"{tenant}/{run.jobnet} for {run.business_date}, trigger {run.trigger}, customer {run.params['customer']}"
    return next(times), which, run.state, run.reason, *times, *more


def _outcomes(records):
    found = Counter()
    for record in records:
        found.update(_outcome(record.tenant, run) for run in record.runs)
        found.update(
            (written(each.start), f"{each.tenant}/{each.jobnet}/{each.job} for {each.date}", each.number, each.state)
            for each in record.log
        )
        found.update((written(each.due_at), f"{each.jobnet}'s deadline", each.state) for each in record.deadlines)
        refused = ((at, verb) for at, verb, _ in record.refused if verb not in ("rename", "forget"))
        found.update((written(at), f"{verb} is refused") for at, verb in refused)
    return found


def _times(story, count):
    begins, ends = (instant(story["steps"][index][0]) for index in (0, -1))
    random = Random(story.get("seed"))
    # Most come just before a step, so that they stay where they are when other steps are removed.
    before = [instant(at) - 1 for at, *_ in story["steps"] if Random(f"{story.get('seed')} {at}").random() < count / 15]
    return [
        at for at in before + [begins + random.randrange(10 * DAY) for _ in range(count // 2)] if begins < at < ends
    ]


def _with_steps(story, steps):
    return story | {"steps": sorted(story["steps"] + steps, key=lambda step: instant(step[0]))}


def pruning(story, records, play):
    """It spares only the history that is used later: runs that get a command or a rerun, and backfilled dates."""
    record, steps = records[0], []
    used = [(run.seen_at, run.scheduled_at) for run in record.picked]
    used += [(run.ended_at or math.inf, run.scheduled_at) for run in record.runs if run.rerun]
    used += [(instant(at), instant(keys["start"]) - DAY) for at, verb, keys in story["steps"] if verb == "backfill"]
    for at in _times(story, 4):
        before = min([at - HOUR, *(since for when, since in used if when >= at)])
        steps.append([written(at), "prune", {"older_than": f"{math.ceil(at - before)}s"}])
    return _outcomes(records), _outcomes(play(_with_steps(story, steps)))


def failovers(story, records, play):
    steps = [[written(at), "failover", {}] for at in _times(story, 10)]
    return _outcomes(records), _outcomes(play(_with_steps(story, steps)))


def rename(story, records, play):
    """A rename makes a version, as any edit does, so none comes between a failure and its second try."""
    tries = [run for run in records[0].runs if "reruns what failed" in (run.detail or "")]
    spared = [
        (min(each.scheduled_at for each in records[0].runs if each.business_date == run.business_date), run.ended_at)
        for run in tries
    ]
    # Nor does one come before a rerun with the latest version of a run that is active, which must keep its own.
    reruns = (act for act in records[0].acts if act.verb == "rerun" and "latest" in act.arguments)
    spared += [(act.run.scheduled_at, act.at) for act in reruns if not act.run.ended_at]
    names, steps = list(records[0].stored[0][1]) if records[0].stored else ["x"], []
    for at in _times(story, 5):
        random = Random(f"{story.get('seed')} {at}")
        which = {"jobnet": random.choice(names)}
        keys = {key: each for key, each in (("trigger", "t"), ("prune", True), ("back", True)) if random.random() < 0.3}
        if not any(begins <= at <= ends for begins, ends in spared):
            steps.append([written(at), *(("forget", which) if random.random() < 0.2 else ("rename", which | keys))])
    return _outcomes(records), _outcomes(play(_with_steps(story, steps)))


def lock(story, records, play):
    """Every jobnet gets a lock that has only one value, which each waiver and `done` of a date names."""
    defaults = story["top"].get("defaults", {})
    defaults = defaults | {"jobnet": defaults.get("jobnet", {}) | {"lock": "{site}"}}
    steps = [
        [
            at,
            verb,
            keys | {"params": {"site": PARAMS["site"]}} if verb in ("waive", "done") and "date" in keys else keys,
        ]
        for at, verb, keys in story["steps"]
    ]
    return _outcomes(records), _outcomes(play(story | {"top": story["top"] | {"defaults": defaults}, "steps": steps}))


def expects(story, records, play):
    """Every jobnet expects a whole number for `customer`, which people and programs then spell in several ways."""
    random, unspelled = Random(story.get("seed")), Method.steps

    def respelled(value):
        if isinstance(value, list):
            return [respelled(each) for each in value]
        if not isinstance(value, dict):
            return value
        found = {key: respelled(each) for key, each in value.items() if key != "expects"}
        if "jobs" in value and "customer" in value.get("params", ()):
            found["expects"] = {"customer": "int"}
        if "triggers" in value:
            found["triggers"] = value["triggers"]  # Another spelling there would be an edit.
        if "jobs" in value and "params" in value:
            found["params"] = value["params"]
        if isinstance(customer := value.get("customer"), str):
            found["customer"] = random.choice([customer, f"0{customer}", f"+{customer}", int(customer)])
        return found

    def steps(method, client, /, *args, **kwargs):
        return unspelled(method, client, *map(respelled, args), **respelled(kwargs))

    with patch.object(Method, "steps", steps):
        return _outcomes(records), _outcomes(play(story))


def in_memory(story, records, play):
    """`simulate` plays it up to the repair, with each attempt going as it did."""
    documents, script, jobs = [], [], defaultdict(lambda: {"takes": [], "ends": []})
    begins, ends = story["steps"][0][0], story["steps"][-1][0]
    for at, verb, keys in story["steps"][:-1]:
        if verb == "apply":
            jobnets = {
                name: each | {"params": PARAMS | each.get("params", {})} for name, each in keys["jobnets"].items()
            }
            documents.append(story["top"] | {"tenant": keys.get("tenant", TENANT), "jobnets": jobnets})
        elif any((act.at, act.verb) == (instant(at), verb) for record in records for act in record.acts):
            script += _as_what_if(at, verb, dict(keys))
    for attempt in (each for record in records for each in record.log):
        job = jobs[f"{attempt.tenant}/{attempt.jobnet}/{attempt.job}"]
        job["takes"].append(f"{round(attempt.meant[0])}s")
        job["ends"].append(attempt.meant[1])
    if not records[0].stored or story["steps"][-1][1] != "repair":
        return Counter(), Counter()
    simulated = simulate(documents, begins, ends, {"nodes": story["nodes"], "jobs": dict(jobs), "script": script})
    real = [(record.tenant, record.before_repair) for record in records]
    return (
        Counter(_outcome(tenant, run) for tenant, runs in real for run in runs),
        Counter(_outcome(run.tenant, plain(run)) for run in simulated),
    )


def _as_what_if(at, verb, keys):
    if verb.startswith("scheduler_"):
        return [{"at": at, "scheduler": verb.removeprefix("scheduler_")}]
    if verb == "file":
        # A simulated file needs no time to settle.
        at = written(instant(at) + 10)
    if verb not in ("submit", "signal", "file", "rerun", "waive", "done", "override", "pause", "resume"):
        return []
    subject = (
        keys.pop("of")["jobnet"] if "of" in keys else keys.pop({"signal": "name", "file": "path"}.get(verb, "jobnet"))
    )
    return [{"at": at, verb: subject} | {key.removesuffix("_job"): value for key, value in keys.items()}]


TWINS = {
    "pruning": pruning,
    "failovers": failovers,
    "rename": rename,
    "lock": lock,
    "simulate": in_memory,
    "expects": expects,
}


def differences(story, records, play):
    first, second = TWINS[story["twin"]](story, records, play)
    if first != second:
        lost, new = (min(each, key=str, default=None) for each in (first - second, second - first))
        yield f"twin: {story['twin']}", f"The first play has {lost}, and the second {new}."
