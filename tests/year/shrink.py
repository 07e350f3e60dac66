"""Cuts a story down for as long as it still fails in the same way."""

from copy import deepcopy

from tests.year.story import instant, written

FIXED = ("seed", "nodes", "timezone", "run", "of", "jobnet", "begins", "ends", "calendar", "time", "hours", "at")
"""A story makes no sense without these keys, or with a part of their values."""


def shrink(story, still_fails):
    size = None
    while size != (size := len(str(story))):
        for index in reversed(range(1, len(story["steps"]))):
            story = next(filter(still_fails, _without_step(story, index)), story)
        for path in list(_paths(story)):
            if (smaller := _without_key(story, path)) and still_fails(smaller):
                story = smaller
    return story


def _without_step(story, index):
    """A last step that is needed is brought forward, since the time until it may be all that matters."""
    steps = story["steps"]
    yield story | {"steps": steps[:index] + steps[index + 1 :]}
    if index == len(steps) - 1:
        begins, ends = instant(steps[-2][0]), instant(steps[-1][0])
        for part in (64, 8, 2) if ends - begins > 7200 else ():
            yield story | {"steps": [*steps[:-1], [written(begins + (ends - begins) // part), *steps[-1][1:]]]}


def _paths(value, path=()):
    """Outer keys come first, so that a whole jobnet goes before its keys are tried."""
    if isinstance(value, dict):
        yield from ((*path, key) for key in value if key not in (*FIXED, "steps", "top"))
    for key, inner in value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ():
        if key not in FIXED:
            yield from _paths(inner, (*path, key))


def _without_key(story, path):
    holder = smaller = deepcopy(story)
    try:
        for key in path[:-1]:
            holder = holder[key]
        del holder[path[-1]]
    except KeyError:
        return None
    return smaller
