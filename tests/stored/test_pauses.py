"""What pausing and resuming say that they have done, and how schedules show their pauses and are found."""

import re

import pytest

from jobnet.cli import capacity, pauses, schedules, versions
from jobnet.errors import NotFound
from jobnet.web.console.listing import PAGE
from jobnet.web.console.outcomes import MESSAGES
from tests.stored.console import Console

TODAY = "2027-08-02"
SCHEDULES = "jobnets/net/schedules"
ON_SQLITE = pytest.mark.parametrize("database_url", ["sqlite"], indirect=True)


@pytest.fixture
def client(rig):
    rig.apply("net: {jobs: {a: {run: 1m}}}")
    rig.client.schedule("net", "s", cron="0 * * * *")
    return rig.client


def test_a_pause_for_a_length_of_time_is_renewed_once_a_tenth_of_it_has_passed(rig, client):
    def pause(at, until="2h", **keys):
        rig.jump(at)
        made = client.pause("net", until=until, **keys)
        return made.repeated, f"{made.until:%H:%M}"

    assert [pause(at) for at in ("08:00", "08:12", "08:13")] == [(False, "10:00"), (True, "10:00"), (False, "10:13")]
    assert pause("08:14", "3h") == (False, "11:14")
    assert pause("08:15", "3h", comment="Another cause") == (False, "11:15")
    assert pause("08:16", "3h", catch_up=True) == (False, "11:16")


def test_a_window_is_called_off_by_the_time_that_is_shown(rig, client):
    rig.jump_by(0.25)
    client.pause("net", start="1h")
    with pytest.raises(NotFound, match=f"the nearest begins at {TODAY} 09:00"):
        client.resume("net", start=f"{TODAY} 09:01")
    assert [each.in_force for each in client.resume("net", start=f"{TODAY} 09:00:00")] == [False]


def test_a_schedule_says_who_has_paused_it_when_and_why(rig, client):
    client.schedule("net", "other", cron="0 * * * *")
    client.pause("net", trigger="s", comment="Of a former one")
    client.unschedule("net", "s")
    client.schedule("net", "s", cron="0 * * * *")
    rig.jump("08:30")
    client.acting("default", "ann").pause("net", trigger="s", comment="Unpaid")
    client.acting("default", "bob").pause("net", trigger="s", start=f"{TODAY} 20:00")
    client.acting("default", "cy").pause("net", comment="Audit")
    other, own = ([(p.scope, p.who, f"{p.begins:%H:%M}", p.comment) for p in s.pauses] for s in client.schedules("net"))
    assert other == [("jobnet", "cy", "08:30", "Audit")]
    assert own == [*other, ("trigger", "ann", "08:30", "Unpaid"), ("trigger", "bob", "20:00", None)]


def test_schedules_are_found_by_any_part_of_their_names(client):
    for name in ("Customer-4", "customer-42", "customer_4", "Ärzte-4", "ｃｕｓｔｏｍｅｒ-43"):
        client.schedule("net", name, cron="0 7 * * *")

    def found(**keys):
        return [each.name for each in client.schedules("net", **keys)]

    assert found(containing="customer-4") == ["Customer-4", "customer-42", "ｃｕｓｔｏｍｅｒ-43"]
    assert found(containing="customer-4", after="Customer-4", limit=1) == ["customer-42"]
    assert [found(containing=part) for part in ("äRZ", "_", "%")] == [["Ärzte-4"], ["customer_4"], []]
    assert found(name="Customer-4") == ["Customer-4"]


@ON_SQLITE
def test_the_page_finds_an_exact_name_first(rig, client):
    names = [f"{number:03}s" for number in range(PAGE + 1)]
    for name in names:
        client.schedule("net", name, cron="0 7 * * *")
    console = Console(rig)
    first = console.page(f"{SCHEDULES}?q=s")
    following = console.page(re.search(r'rel="next" href="/t/default/(.*?)"', first)[1].replace("&amp;", "&"))
    listed = [re.findall(r'id="schedule-(.*?)"', page) for page in (first, following)]
    assert listed == [["s", *names[:PAGE]], [names[PAGE], "s"]]


@ON_SQLITE
def test_the_page_does_not_say_that_a_schedule_of_a_paused_jobnet_is_resumed(rig, client):
    console = Console(rig)
    client.pause("net", comment="<b>Audit")
    assert "Resume schedule" not in (page := console.page(SCHEDULES)) and "&lt;b&gt;Audit" in page
    client.pause("net", trigger="s", until="1h", catch_up=True)
    form = console.form(SCHEDULES, "resume", "Resume schedule")
    assert [console.send(form) for _ in range(2)] == [MESSAGES["still_paused"], MESSAGES["resume.unchanged"]]
    assert console.press(SCHEDULES, "resume", "Resume") == MESSAGES["resume"]
    client.pause("net", trigger="s", until="1h", catch_up=True)
    assert console.send(form) == MESSAGES["catching_up"]


@ON_SQLITE
def test_the_commands_say_what_has_happened(rig, client, monkeypatch, capsys):
    for module in (capacity, pauses, schedules, versions):
        monkeypatch.setattr(module, "connect", lambda *_: client)
    rig.play("08:01")

    def said(command, *arguments, **keys):
        command(*arguments, **keys)
        return " ".join("".join(capsys.readouterr()).split())

    client.pause("net", trigger="s", comment="Unpaid")
    client.tenant_pause(comment="Audit")
    assert re.search(r"default is paused, by .*\(Audit\)\. Trigger s of net .*\(Unpaid\)", said(schedules.list_, "net"))
    assert "no run-time schedules with x" in said(schedules.list_, "net", containing="x")
    assert re.match(r"Ended the pause .* nothing fires yet\. .*\(Audit\)", said(pauses.resume, "net", trigger="s"))
    for command, subject in (
        (capacity.tenant_resume, "default"),
        (capacity.tenant_pause, "default"),
        (pauses.pause, "net"),
        (pauses.resume, "net"),
        (capacity.node_drain, "a"),
        (capacity.node_resume, "a"),
    ):
        assert [said(command, subject).startswith("Nothing is changed") for _ in range(2)] == [False, True]
    assert said(versions.rollback, "net", 1).startswith("Nothing is changed")
