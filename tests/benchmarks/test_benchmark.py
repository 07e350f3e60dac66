"""The benchmark's jobnet side runs, and its report tells wins from losses. No figure is asserted to be quick."""

import re
import shutil
from importlib import import_module
from xml.etree import ElementTree

import pytest

from benchmarks import comparison, report, tables
from benchmarks.__main__ import peers_for
from benchmarks.processes import ROOT
from benchmarks.targets import HEADLINES, SCALE
from tests.conftest import needs_installing


def test_jobnet_takes_its_turn_at_every_workload():
    with needs_installing():
        found = comparison.turn(comparison.JOBNET, [name for name in comparison.WORKLOADS if name != "herd"], 0.02)
        found |= comparison.turn(comparison.JOBNET, ["herd"], 0.02)
    assert all(found[name][headline.figure] > 0 for name, headline in HEADLINES.items())
    assert (found["herd"]["lost"], found["herd"]["doubled"]) == (0, 0)


@pytest.mark.parametrize("case", SCALE)
def test_a_scale_case_gives_the_figures_of_its_table(case):
    with needs_installing():
        found = import_module(f"benchmarks.scale.{case}").measure(0.002)
    assert {figure for figure, _, _ in SCALE[case]} - {"busy_2", "busy_4", "busy_8"} <= set(found)


def made_up_results():
    """jobnet's median is 2 everywhere and a peer's 4, or 8 as two processes."""
    results = {"setting": "Made up."}
    for name, headline in HEADLINES.items():
        results[name] = {}
        for entrant in (each.name for each in comparison.ENTRANTS if name in each.workloads):
            middle = 2 if entrant == "jobnet" else 8 if "," in entrant else 4
            results[name][entrant] = [{headline.figure: each, "lost": 0, "doubled": 0} for each in (1, middle, 30)]
    return results | {"history": {"tenth": {"megabytes": 500}, "full": {"megabytes": 100}}}


def test_verdicts_take_the_peers_better_setting_and_the_worse_size():
    results = made_up_results()
    results["herd"]["jobnet"][0]["lost"] = 3
    said = tables.targets(results)
    assert "| Must: at least 0.9 × Bare Celery | 0.50 | **short by 44.4%** |" in said
    assert "| Must: at least 1.5 × Procrastinate | 0.25 | **short by 83.3%** |" in said
    assert "| Must: at most 1.2 × Procrastinate | 0.50 | met |" in said
    assert "| Must: none | 3 | **short by 3** |" in said
    assert "| 500 | 100 | at most 400 | **short by 25%** |" in tables.scale(results)


def test_only_the_peers_that_are_asked_for_take_turns_and_are_judged():
    chosen = comparison.entrants_for({name: peers_for(name, ["must"]) for name in ("start", "burst")})
    assert [(each.name, each.workloads) for each in chosen[1:]] == [
        ("Bare Celery", ("burst",)),
        ("Procrastinate", ("start", "burst")),
        ("Procrastinate, 2 processes", ("burst",)),
    ]
    results = made_up_results()
    del results["herd"]["RedBeat"]
    assert "RedBeat" not in tables.targets(results)


def test_the_report_replaces_the_tables_and_keeps_the_prose(tmp_path):
    page = tmp_path / "performance.md"
    shutil.copy(ROOT / "docs" / page.name, page)
    report.write(made_up_results(), tmp_path)
    once = page.read_text()
    report.write(made_up_results(), tmp_path)
    assert page.read_text() == once
    assert "| jobnet | 2 runs/s | 1 to 30 |" in once and "### Method" in once and "Verdict" not in once
    words = [each.text for each in ElementTree.parse(tmp_path / "images" / "benchmark.svg").iter()]
    assert {"jobnet", "RedBeat*", "8 runs/s"} <= set(words)


def test_the_page_has_the_rows_that_the_report_writes_and_every_one_with_a_bound():
    def labels(table):
        return re.findall(r"^\| (.*?) \|", table, re.MULTILINE)

    results = {case: {"full": {figure: 1 for figure, _, _ in lines}} for case, lines in SCALE.items()}
    written = labels(tables.scale_in_brief(results))
    _, table, _ = re.split("<!-- /?scale -->", (ROOT / "docs" / "performance.md").read_text())
    assert labels(table) == written
    assert {label for lines in SCALE.values() for _, label, bound in lines if bound} <= set(written)
