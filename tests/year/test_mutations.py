"""The year finds each fault of `mutations` by itself, in stories that are drawn with the features that it needs."""

import pytest

from tests.year.cluster import sqlite_databases
from tests.year.draw import draw, themes_of
from tests.year.mutations import MUTATIONS
from tests.year.trial import complaints_about

SEEDS = 800
FOUND_BY = {
    "partly-done": ({"once", "failures"}, "once: repeated after a run that failed"),
    "locked-runs-before-once": ({"lock", "edit"}, "once: repeated after a run that succeeded before the edit"),
    "time-in-force": ({"if_due", "intervals"}, "stuck after the repair"),
    "count": ({"if_due", "intervals"}, "waits: not ended by a date that is not due"),
    "long-runs": ({"within"}, "waits: not ended by a recent success"),
    "pruned-successes": ({"waits", "prune"}, "waits: not ended by a success"),
    "sparing": ({"in_order", "keep"}, "pruning: a run to rerun is gone"),
    "file-times": ({"files", "worker"}, "files: wrong date"),
    "unread-alert": ({"files", "worker"}, "files: unread with no alert"),
    "files-of-a-pause": ({"files", "pause"}, "files: lost in a pause"),
    "renamed-events": ({"was"}, "followers: lost"),
    "renamed-overrides": ({"skip"}, "twin: rename"),
    "guarded-parameters": ({"lose"}, "losses: in silence"),
    "cancelled-delays": ({"lose"}, "losses: a delayed run goes on"),
    "current-version": ({"delay"}, "delayed: a former definition"),
    "overdue-firings": ({"moves"}, "calendars: an occurrence is dropped"),
    "fired-occurrences": ({"moves"}, "calendars: an occurrence is doubled"),
    "reason-filter": ({"many"}, "filters: a run that does not fit"),
    "former-children": ({"children", "failures"}, "children: a second one"),
    "failed-children": ({"children", "failures"}, "children: a job ends otherwise"),
    "cancelled-children": ({"children"}, "children: start after a cancel"),
    "shared-values": ({"per"}, "limits: resource of a value"),
    "used-signals": ({"match"}, "match: a signal ends two waits"),
    "early-signals": ({"match"}, "match: left waiting"),
    "spelled-signals": ({"match"}, "twin: expects"),
    "whole-delays": ({"job delays"}, "limits: delay"),
    "second-approver": (set(), "approvals: too few"),
    "ended-windows": ({"schedule"}, "firings: lost"),
    "ended-overrides": ({"schedule"}, "removals: an override is inherited"),
}
TRIED_FIRST = {
    "partly-done": 40,
    "locked-runs-before-once": 321,
    "time-in-force": 184,
    "count": 84,
    "sparing": 222,
    "renamed-overrides": 187,
    "fired-occurrences": 133,
    "reason-filter": 175,
    "former-children": 56,
    "failed-children": 12,
    "cancelled-children": 12,
    "shared-values": 137,
    "used-signals": 14,
    "early-signals": 19,
    "spelled-signals": 58,
    "second-approver": 25,
    "ended-windows": 10,
    "ended-overrides": 10,
}
"""Seeds that are known to fail. They only save time: if one is drawn differently, the search goes on."""


@pytest.mark.parametrize("rule", MUTATIONS)
def test_a_seed_fails_without(rule, monkeypatch):
    features, complaint = FOUND_BY[rule]
    seeds = sorted(range(SEEDS), key=lambda seed: seed != TRIED_FIRST.get(rule))
    stories = (draw(seed) for seed in seeds if features <= set().union(*themes_of(seed)))
    if complaint.startswith("twin"):
        stories = (each for each in stories if complaint.endswith(each["twin"]))
    else:
        stories = ({key: value for key, value in each.items() if key != "twin"} for each in stories)
    with sqlite_databases() as database:
        with monkeypatch.context() as mutated:
            MUTATIONS[rule](mutated.setattr)
            story = next((each for each in stories if complaint in complaints_about(each, database)), None)
        assert story, f"No story has the complaint: {complaint}"
        assert not complaints_about(story, database)
