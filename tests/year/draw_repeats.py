"""Adds to a story names that are used again, and commands that are given twice. It draws apart from the rest."""

from tests.year.story import DAY, HOUR, MINUTE, add_days, exactly, instant, written


def with_namesakes(steps, random):
    """Some schedules get a window or an override, are deleted, and are set again under the same name."""
    added = []
    for at, verb, keys in steps:
        if verb != "schedule_set" or random.random() < 0.5:
            continue
        given = instant(at) + random.randrange(MINUTE, DAY)
        deleted, which = given + random.randrange(MINUTE, 6 * HOUR), {"jobnet": keys["jobnet"], "trigger": keys["name"]}
        if random.random() < 0.6:
            start = {"start": exactly(given + random.randrange(MINUTE, 12 * HOUR))} if random.random() < 0.5 else {}
            added.append((given, "pause", which | start | {"until": exactly(given + 3 * DAY)}))
        for day in random.sample([0, 1, 2], random.choice([0, 1, 2])):
            how = random.choice([{"skip": True}, {"skip": True}, {"move": "25:00"}])
            added.append((given, "override", which | how | {"date": add_days(written(given)[:10], day)}))
        callers = {"commits": True} if random.random() < 0.3 else {}
        added.append((deleted, "unschedule", {"jobnet": keys["jobnet"], "name": keys["name"]} | callers))
        added.append((deleted + random.randrange(2 * MINUTE, HOUR), verb, dict(keys)))
    extra = [[written(at), verb, keys] for at, verb, keys in added if at < instant(steps[-1][0])]
    return [*sorted([*steps[:-1], *extra], key=lambda each: instant(each[0])), steps[-1]]


def with_second_presses(steps, random):
    verbs = ("pause", "resume", "tenant_pause", "tenant_resume")
    return [step for step in steps for _ in range(2 if step[1] in verbs and random.random() < 0.4 else 1)]
