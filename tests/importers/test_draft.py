"""Jobnets that are imported together."""

from typing import Any

import yaml

from jobnet.definitions.importers.draft import Draft
from jobnet.definitions.importers.free_names import distinct_names
from jobnet.definitions.importers.linked import Entry, Lost
from jobnet.definitions.reader import Text, read


def entry(name: str, job: dict[str, Any], *losses: Lost) -> Entry:
    triggers = {"daily": {"cron": "0 9 * * *", "calendar": "bank"}}
    return Entry(f"/{name}", name, {"triggers": triggers, "jobs": {"main": job}}, list(losses))


def drafted(*entries: Entry) -> tuple[Draft, dict[str, Any]]:
    draft = Draft(["Imported"], "UTC")
    draft.calendars["bank"] = {"weekend": []}
    draft.add_all(entries)
    read([Text(draft.text())])
    return draft, yaml.safe_load(draft.text())["jobnets"]


def test_a_name_that_is_accepted_is_kept_and_the_others_collide_with_none() -> None:
    wanted = ["a・b", "a-b", "a b", "夜間", "夜間", "..", "", "-x", "x" * 200, "x" * 201]
    expected = ["a-b-2", "a-b", "a-b-3", "夜間", "夜間-2", "job", "job-2", "x", "x" * 120, "x" * 120 + "-2"]
    assert distinct_names(wanted) == expected


def test_a_loss_that_changes_runs_disables_its_jobnet_and_those_that_need_it() -> None:
    draft, jobnets = drafted(
        entry("waits", {"wait_for": {"jobnet": "outer"}}),
        entry("outer", {"include": "inner"}),
        entry("inner", {"run": "true"}, Lost("/inner", "x: unknown", True)),
        entry("other", {"run": "true"}, Lost("/other", "y: a colour\njobs: 1", False)),
    )
    enabled = {name: keys["triggers"]["daily"].get("enabled", True) for name, keys in jobnets.items()}
    assert enabled == {"waits": False, "outer": False, "inner": False, "other": True}
    assert "/waits: its triggers are disabled, since it needs outer, which is not carried whole" in draft.notes
    assert "# Not carried: /inner: x: unknown" in draft.text()
    assert draft.has_losses


def test_a_jobnet_that_check_refuses_is_left_out_with_those_that_need_it() -> None:
    draft, jobnets = drafted(
        entry("good", {"run": "true"}),
        entry("bad", {"run": "true", "retries": -1}),
        entry("outer", {"include": "bad"}),
        entry("hen", {"wait_for": {"jobnet": "egg"}}),
        entry("egg", {"wait_for": {"jobnet": "hen"}}),
        entry("last", {"include": "good"}),
    )
    assert list(jobnets) == ["good", "last"]
    assert "/outer: left out: it needs bad, which is left out" in draft.notes
    assert any("wait for each other" in note for note in draft.notes)
    assert draft.has_losses
