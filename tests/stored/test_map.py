"""The Map says what has become of a business date for each jobnet, and why."""

import re
from datetime import date

import pytest

from jobnet.web.console import dependencies
from jobnet.web.console.listing import Listing
from jobnet_worker.protocol.messages import Result
from tests.stored.pages import console, rows, text_of

NIGHT = """
    load: {triggers: {t: {cron: '0 22 * * *'}}, jobs: {copy: {run: 10m}}}
    post:
      triggers: {t: {cron: '0 22 * * *'}}
      deadline: {at: '23:30'}
      jobs: {wait: {wait_for: {jobnet: load}}, book: {run: 10m, after: wait}}
    tell: {triggers: {t: {events: {any: {jobnet: post}}}}, jobs: {mail: {run: 1m}}}
"""
on_one_database = pytest.mark.parametrize("database_url", ["sqlite"], indirect=True)


def said(rig, day="2027-08-02", chosen=None):
    with rig.database.read() as connection:
        listing = Listing(rig.client.context, connection)
        found = dependencies.map_of(listing, dependencies.definitions_of(listing), date.fromisoformat(day), chosen)
    return {name: f"{each.words} {each.brief}".strip() for name, each in found.standings.items()}


def opens_on(rig):
    with rig.database.read() as connection:
        listing = Listing(rig.client.context, connection)
        return str(dependencies.opening_date(listing, dependencies.definitions_of(listing)))


def fail_until(rig, time):
    rig.answer = lambda order: Result(order.attempt, "error", rig.now, rig.now, output_bytes=0)
    rig.play(time)
    rig.answer = lambda order: None


def test_a_night_that_fails_and_is_repaired_by_submit(rig):
    rig.apply(NIGHT)
    assert said(rig) == {"load": "to come Mon 22:00 CEST", "post": "to come Mon 22:00 CEST", "tell": "awaits post"}
    fail_until(rig, "2027-08-03 03:00")
    assert said(rig) == {"load": "error in job copy", "post": "blocked by load", "tell": "blocked by load"}
    assert rows(console(rig).get("map").text, "causes") == [
        "✕ error load Job copy failed.",
        "⊘ blocked post It awaits load, which has failed. "
        "∅ deadline missed It needed a success by Mon 02 Aug 23:30 CEST .",
        "⊘ blocked tell It awaits post, which is behind load, which has failed.",
    ]
    rig.client.submit("load", business_date="2027-08-02")
    rig.play("2027-08-03 03:05")
    assert said(rig) == {"load": "error in job copy", "post": "awaits load", "tell": "awaits post"}
    rig.play("2027-08-03 03:15")
    assert said(rig) == {"load": "finished Tue 03:10 CEST", "post": "running", "tell": "awaits post"}
    assert opens_on(rig) == "2027-08-02"
    rig.play("2027-08-03 04:00")
    page = console(rig).get("map?date=2027-08-02").text
    assert re.findall(r'class="box ([^"]*)"', page) == ["finished"] * 3
    assert "post: finished Tue 03:20 CEST, deadline missed" in text_of(page)
    assert opens_on(rig) == "2027-08-03"


@on_one_database
def test_a_success_for_another_date_frees_nobody(rig):
    rig.apply(NIGHT)
    fail_until(rig, "2027-08-03 03:00")
    rig.client.submit("load")
    rig.play("2027-08-03 04:00")
    assert said(rig) == {"load": "made good", "post": "blocked by load", "tell": "blocked by load"}


@on_one_database
def test_one_customers_success_hides_no_failure_of_another(rig):
    rig.apply("bill: {overlap: allow, params: {customer: ''}, jobs: {a: {run: 1s}}}")
    rig.client.submit_many("bill", [{"customer": each} for each in range(8)])
    fail_until(rig, "08:01")
    rig.client.submit_many("bill", [{"customer": each} for each in range(1, 8)])
    rig.play("08:02")
    assert said(rig) == {"bill": "error in job a"}


@on_one_database
def test_what_operators_have_decided_and_what_is_not_due(rig):
    daily = "{triggers: {t: {cron: '0 9 * * *'}}, jobs: {a: {run: 1m error}}}"
    follows = "{triggers: {t: {events: {any: {jobnet: %s}}}}, jobs: {a: {run: 1m}}}"
    rig.apply(
        "\n".join(f"{name}: {daily}" for name in ("waived", "skipped", "done", "moved", "paused"))
        + f"\nafter-skip: {follows % 'skipped'}\nafter-friday: {follows % 'friday'}"
        + "\nfriday: {triggers: {t: {cron: '0 9 * * 5'}}, jobs: {a: {run: 1m}}}"
        + "\nheld: {jobs: {pay: {run: 1m, hold: true}}}\nfed: {jobs: {a: {wait_for: {signal: go}}}}"
    )
    rig.client.override("skipped", "2027-08-02", skip=True)
    rig.client.override("moved", "2027-08-02", move="15:00")
    rig.client.pause("paused")
    before = said(rig)
    assert [before[name] for name in ("skipped", "paused", "held")] == [
        "skipped",
        "paused Mon 09:00 CEST",
        "not due unless submitted",
    ]
    rig.client.submit("held")
    rig.client.submit("fed")
    rig.play("10:00")
    rig.client.waive(rig.client.runs("waived")[0].id)
    rig.client.done(rig.client.runs("done")[0].id)
    rig.play("10:01")
    assert said(rig) == {
        "waived": "waived",
        "skipped": "skipped",
        "after-skip": "left out with skipped",
        "done": "done elsewhere",
        "moved": "to come Mon 15:00 CEST",
        "paused": "no run due Mon 09:00 CEST",
        "friday": "not due",
        "after-friday": "not due",
        "held": "held at job pay",
        "fed": "awaits signal go",
    }


def test_the_cause_is_named_though_it_is_not_drawn_and_has_been_renamed(rig, monkeypatch):
    monkeypatch.setattr(dependencies, "JOBNETS_DRAWN", 2)
    monkeypatch.setattr("jobnet.web.console.graph.NEAREST_DRAWN", 2)
    rig.apply(NIGHT)
    fail_until(rig, "22:30")
    rig.apply(NIGHT.replace("load: {", "fetch: {was: load, ").replace("jobnet: load", "jobnet: fetch"))
    assert said(rig, chosen="tell") == {"post": "blocked by fetch", "tell": "blocked by fetch"}


@on_one_database
@pytest.mark.parametrize("night", ["a", "z"])
def test_it_opens_on_the_earliest_date_that_a_jobnet_is_on(rig, night):
    rig.apply(f"{night}: {{day_starts: '06:00', jobs: {{a: {{run: 1m}}}}}}\nm: {{jobs: {{a: {{run: 1m}}}}}}")
    rig.jump("2027-08-03 03:00")
    assert opens_on(rig) == "2027-08-02"
    rig.jump("2027-08-03 06:00")
    assert opens_on(rig) == "2027-08-03"


@on_one_database
def test_an_open_failure_keeps_it_on_a_date_only_until_that_jobnet_starts_the_next(rig):
    rig.apply("load: {triggers: {t: {cron: '0 22 * * *'}}, jobs: {copy: {run: 10m error}}}")
    rig.play("2027-08-03 21:00")
    assert opens_on(rig) == "2027-08-02"
    rig.play("2027-08-03 22:05")
    assert opens_on(rig) == "2027-08-03"
