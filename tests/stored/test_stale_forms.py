"""A press on a page that is out of date first tells what it would undo."""

import pytest

from tests.stored.console import Console
from tests.stored.test_second_presses import DATE, JOBNETS, NET, SCHEDULES, TAG, TODAY, edited, stored

pytestmark = pytest.mark.parametrize("database_url", ["sqlite"], indirect=True)


def nothing(client):
    pass


def pause(**keys):
    return lambda client: client.pause(**keys)


def paused_anew(**keys):
    return lambda client: (client.resume(**keys), client.pause(**keys))


def with_a_window_at_0802(pause):
    return lambda client: (pause(client), pause(client, start=f"{TODAY} 08:02", until="2h"))


def scheduled_anew(client):
    client.unschedule("net", "s")
    client.schedule("net", "s", cron="0 21 * * *")


SCHEDULE = {"jobnet": "net", "trigger": "s"}
CASES = {
    "a window has begun": ("resume", NET, "Resume", with_a_window_at_0802(lambda c, **k: c.pause("net", **k)), nothing),
    "the tenant's has": ("tenant_resume", "", None, with_a_window_at_0802(lambda c, **k: c.tenant_pause(**k)), nothing),
    "a tag is paused anew": ("resume_tagged", TAG, None, pause(tag="night"), paused_anew(tag="night")),
    "a schedule is": ("resume", SCHEDULES, "Resume schedule", pause(**SCHEDULE), paused_anew(**SCHEDULE)),
    "a window is longer": (
        *("resume", NET, "Call off"),
        *(pause(jobnet="net", start=f"{TODAY} 20:00", until=f"{TODAY} {end}") for end in ("21:00", "23:00")),
    ),
    "a namesake": ("unschedule", SCHEDULES, None, nothing, scheduled_anew),
    "a new version": (
        *("rollback", f"{NET}/versions", None, edited),
        lambda client: client.apply({"jobnets": {"net": {"jobs": {"third": {"run": "1m"}}}}}),
    ),
    "a move": ("override", DATE, "Skip", nothing, lambda c: c.override("net", TODAY, move="23:30", trigger="t")),
}


def asks_first(rig, console, form):
    before = stored(rig)
    assert console.send(form) is None
    assert stored(rig) == before
    assert console.send(console.question()) is not None
    assert stored(rig) != before


@pytest.mark.parametrize("name", CASES)
def test_a_press_asks_before_it_undoes_what_came_since(rig, name):
    (command, page, label, prepare, meanwhile), console = CASES[name], Console(rig)
    rig.apply(JOBNETS)
    rig.client.schedule("net", "s", cron="0 23 * * *")
    prepare(rig.client)
    rig.play("08:01")
    form = console.form(page, command, label)
    rig.play("08:03")
    meanwhile(rig.client)
    asks_first(rig, console, form)


def test_a_mark_asks_before_it_spoils_a_success_that_came_since(rig):
    console = Console(rig)
    rig.apply(JOBNETS)
    run = rig.client.submit("bad")
    rig.play("08:01")
    form = console.form(f"runs/{run.id}?job=a", "mark", state="error")
    rig.client.acting("default", "ann").mark(run.id, "a", "finished")
    rig.play("08:02")
    asks_first(rig, console, form)
