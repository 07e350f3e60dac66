"""The examples in docs/flows.md and docs/simulate.md do what those pages say."""

import re
from pathlib import Path

import pytest
import yaml

from jobnet import simulate

DOCS = Path(__file__).parents[2] / "docs"


def fence(page, language, holding):
    found = re.findall(rf"```{language}\n(.*?)```", (DOCS / page).read_text(), re.S)
    return next(text for text in found if holding in text)


def mapping(page, holding):
    return yaml.load(fence(page, "yaml", holding), yaml.BaseLoader)


@pytest.mark.parametrize(
    ("load", "states"), [("finished", ["passed", "finished", "finished"]), ("error", ["finished", "error", "finished"])]
)
def test_the_branch(load, states):
    what_if = {"jobs": {"nightly/load": {"ends": load}}, "script": [{"at": "2027-08-02", "submit": "nightly"}]}
    (run,) = simulate(mapping("flows.md", "nightly:"), "2027-08-02", "2027-08-03", what_if)
    assert [run.jobs[name].state for name in ("roll-back", "publish", "clean-up")] == states
    assert run.state == load


def test_the_what_if_file():
    definitions = {"tenant": "acme", "jobnets": {"report": {"jobs": {"main": {"run": "work"}}}}}
    (run,) = simulate(definitions, "2027-08-01", "2027-08-04", mapping("simulate.md", "script:"))
    assert (run.state, run.jobs["main"].attempts) == ("finished", 2)


def test_the_test_of_a_schedule():
    names = {}
    exec(fence("simulate.md", "python", "simulate"), names)
    names["test_a_slow_night_does_not_lose_the_next"]()
