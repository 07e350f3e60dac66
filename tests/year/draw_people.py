"""Adds approvals by a group, and tags, to a story. It draws apart, so the rest of a seed's story stays as it is."""

from tests.year.story import HOUR, instant, written

GROUP = "treasury"
MEMBERS = ("ann", "bob", "cy")
TAGS = {"x": ["night"], "y": ["night", "ledger"], "z": ["ledger"]}
BY_A_PERSON = ("submit", "submit_many", "backfill", "signal", "rerun", "release", "mark", "done", "waive", "done_many")
SAID_TWICE = ("release", "mark", "done", "done_many")


def _with_group(value, hold):
    if not isinstance(value, dict):
        return value
    return {key: hold if (key, each) == ("hold", True) else _with_group(each, hold) for key, each in value.items()}


def with_approvers(steps, random):
    """Each hold gets a group. Members give the commands, mostly in pairs, and rerun some of what they have approved."""
    hold, result = {"by": GROUP, "count": random.choice([1, 2, 2])}, []
    for at, verb, keys in steps:
        keys = _with_group(keys, hold)
        if verb not in BY_A_PERSON:
            result.append([at, verb, keys])
            continue
        people = random.sample([*MEMBERS, "oz"], random.choice([1, 2, 3, 3]) if verb in SAID_TWICE else 1)
        result += [[at, verb, keys | {"who": who}] for who in people]
        if verb == "release" and random.random() < 0.6:
            later, of = instant(at) + random.randrange(60, 3 * HOUR), {"jobnet": keys["of"]["jobnet"], "started": True}
            how = {random.choice(["only", "from_job"]): random.choice(["gate", "post", "report", "report"])}
            result.append([written(later), "rerun", {"of": of, **how, "same_version": True, "who": people[0]}])
            result += [[written(later + HOUR), "release", keys | {"action": "activate", "who": who}] for who in people]
    ends = instant(steps[-1][0])
    return [*sorted((each for each in result if instant(each[0]) < ends), key=lambda each: instant(each[0])), steps[-1]]


def with_tags(steps, random):
    """The jobnets get tags, and some pauses, resumes and skips go to a tag in place of a jobnet."""
    (at, verb, first), *others = steps
    tagged = {name: keys | ({"tags": TAGS[name]} if name in TAGS else {}) for name, keys in first["jobnets"].items()}
    result = [[at, verb, first | {"jobnets": tagged}]]
    for at, verb, keys in others:
        fits = (verb in ("pause", "resume") and keys.keys() == {"jobnet"}) or keys.keys() == {"jobnet", "date", "skip"}
        if fits and keys["jobnet"] in TAGS and random.random() < 0.7:
            rest = {key: value for key, value in keys.items() if key != "jobnet"}
            verb, keys = f"{verb}_tagged", rest | {"tag": TAGS[keys["jobnet"]][0]}
        result.append([at, verb, keys])
    return result
