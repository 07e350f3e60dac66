"""The Timeline loses no run that bears on its window, and says what is only forecast or guessed."""

import html
import re

import pytest

from jobnet.web.console import timeline
from tests.stored.pages import console, rows, section, text_of

on_one_database = pytest.mark.parametrize("database_url", ["sqlite"], indirect=True)


def bars(page):
    return re.findall(r'<a class="bar (\w+)" href="/t/default/runs/(\w+)"', page)


def test_runs_that_are_still_queued_are_late(rig):
    rig.apply("net: {jobs: {a: {run: 5h}}}")
    rig.client.submit("net")
    rig.play("08:10")
    rig.client.submit("net")
    rig.client.submit("net", at="2027-08-02 20:00")
    rig.play("10:10")
    http = console(rig)
    for view in ("span=6h", "span=1h", "span=1h&shift=-2"):
        [row] = rows(http.get(f"timeline?{view}").text, "troubles")
        assert "waiting net Mon 02 Aug 08:10 CEST 1 overlap Still queued 2h after it was due." in row
    assert rows(http.get("timeline?span=1h&shift=-6").text, "troubles") == []


@on_one_database
def test_runs_that_are_still_queued_when_the_forecast_ends_are_late(rig):
    rig.apply("net: {jobs: {a: {run: 5h}}}")
    rig.client.submit("net")
    rig.play("14:00")
    rig.client.submit("net")
    delayed = rig.client.submit("net", at="2027-08-02 15:00")
    rig.play("14:00")
    page = console(rig).get("timeline?span=6h&forecast=1").text
    [row] = rows(page, "troubles")
    assert "Forecast: Still queued when the forecast ends, 1h after it is due." in row
    assert f"/runs/{delayed.id}" in section(page, "troubles")


def test_runs_that_were_due_outside_the_window_are_drawn(rig, monkeypatch):
    monkeypatch.setattr(timeline, "PAST_RUNS", 30)
    rig.apply("long: {jobs: {a: {run: 3h}}}\nshort: {overlap: allow, jobs: {a: {run: 1s}}}")
    long = rig.client.submit("long").id
    rig.play("08:01")
    rig.client.submit_many("short", [{}] * 5)
    rig.play("11:05")
    cancelled = rig.client.submit("short", at="2027-08-02 11:20").id
    rig.client.cancel(cancelled)
    early = rig.client.submit("short", at="2027-08-02 18:00").id
    rig.play("11:10")
    times = f"started_at = {rig.now - 10**6}, ended_at = {rig.now}"
    rig.sql(f"UPDATE jobnet_runs SET state = 'finished', {times} WHERE id = '{early}'")
    expected = {("finished", long), ("cancelled", cancelled), ("finished", early)}
    assert set(bars(console(rig).get("timeline?span=1h").text)) == expected
    rig.jump("19:00")
    assert ("finished", early) in bars(console(rig).get("timeline?span=1h&shift=-15").text)


@on_one_database
def test_a_forecast_miss_tells_its_guess_and_leads_to_what_exists(rig):
    rig.apply(
        """
        hog: {triggers: {t: {cron: '10 8 * * *'}}, jobs: {a: {run: 1s}}}
        tick: {triggers: {t: {every: 20s, start_within: 5s}}, jobs: {a: {run: 1s}}}
        """
    )
    rig.play("08:00")
    http = console(rig)
    page = http.get("timeline?span=1h&forecast=1&q=tick").text
    guess = "tick/a has no success on record, and is taken to last 1m."
    missed = next(row for row in rows(page, "troubles") if "missed" in row)
    assert re.search(r"missed forecast tick .* CEST forecast .*Forecast: ", missed) and guess in missed
    assert text_of(section(page, "guesses")).startswith(f"What the forecast guessed {guess} hog/a")
    assert set(re.findall(r"\b[0-9a-f]{20}\b", page)) <= {run.id for run in rig.client.runs()}
    link = html.unescape(re.search(r'href="(/t/[^"]*)"', section(page, "troubles"))[1])
    assert "at=2027-08-02T08" in link and http.get(f"http://testserver{link}").status_code == 200
