"""A button that is pressed again, after Back or in a second tab, changes nothing and does not say that it has."""

from collections.abc import Callable
from typing import NamedTuple

import pytest

from jobnet.store import tables
from jobnet.web.console.outcomes import DONE, MESSAGES
from tests.stored.console import Console

pytestmark = pytest.mark.parametrize("database_url", ["sqlite"], indirect=True)

TODAY = "2027-08-02"
JOBNETS = """
    net: {tags: night, triggers: {t: {cron: '0 22 * * *'}}, jobs: {a: {run: 1h}, b: {run: 1m, after: a}}}
    bad: {jobs: {a: {run: 1s error}}}
    held: {jobs: {a: {run: 1m, hold: true}}}
"""
NET, TAG, SCHEDULES = "jobnets/net", "jobnets?tag=night", "jobnets/net/schedules"
DATE = f"{NET}?at={TODAY}"
LATER = {"start": f"{TODAY} 20:00", "until": f"{TODAY} 23:00"}
BOOKKEEPING = {tables.cluster, tables.edits, tables.sessions, tables.nodes, tables.usage}


class Case(NamedTuple):
    command: str
    page: str
    """`{run}` stands for the run that `prepare` returns."""
    prepare: Callable = lambda client: None
    label: str | None = None
    typed: dict = {}  # noqa: RUF012
    says: str | None = None
    """The key of the first press's message, if that is not the command."""


def run_of(jobnet):
    return lambda client: client.submit(jobnet)


def suspended(client):
    run = client.submit("net")
    client.backend.wake("commands")
    return client.suspend(run.id)


def paused_with_a_window(pause):
    return lambda client: [pause(client, **keys) for keys in (LATER, {})]


def edited(client):
    client.apply({"jobnets": {"net": {"jobs": {"other": {"run": "1m"}}}}})


CASES = {
    "submit": Case("submit", NET),
    **{
        f"{command} {how}": Case(command, page, typed=typed, says=says)
        for command, page in (("pause", NET), ("pause_tagged", TAG), ("tenant_pause", ""))
        for how, typed, says in (("plainly", {}, None), ("for 2h", {"until": "2h"}, None), ("later", LATER, "window"))
    },
    "pause in 1h": Case("pause", NET, typed={"start": "1h", "until": "3h"}, says="window"),
    "pause until a time": Case("pause", NET, typed={"until": LATER["until"], "catch_up": "true"}),
    "pause a schedule": Case("pause", SCHEDULES),
    "resume": Case("resume", NET, paused_with_a_window(lambda client, **keys: client.pause("net", **keys)), "Resume"),
    "resume a schedule": Case(
        "resume",
        SCHEDULES,
        paused_with_a_window(lambda client, **keys: client.pause("net", trigger="s", **keys)),
        "Resume schedule",
    ),
    "call off": Case("resume", NET, lambda client: client.pause("net", start="1h"), "Call off", says="called_off"),
    "resume_tagged": Case(
        "resume_tagged", TAG, paused_with_a_window(lambda client, **keys: client.pause(tag="night", **keys))
    ),
    "tenant_resume": Case(
        "tenant_resume", "", paused_with_a_window(lambda client, **keys: client.tenant_pause(**keys))
    ),
    "cancel": Case("cancel", "runs/{run}", run_of("net")),
    "cancel_many": Case("cancel_many", "many/cancel", run_of("net")),
    "suspend": Case("suspend", "runs/{run}", run_of("net")),
    "continue": Case("continue_", "runs/{run}", suspended),
    "rerun": Case("rerun", "runs/{run}", run_of("bad")),
    "rerun_many": Case("rerun_many", "many/rerun", run_of("bad")),
    "release": Case("release", "runs/{run}", run_of("held")),
    "mark": Case("mark", "runs/{run}?job=a", run_of("bad"), typed={"state": "finished"}),
    "skip": Case("override", DATE, label="Skip"),
    "hold": Case("override", DATE, label="Hold", typed={"hold": "b"}),
    "clear": Case("override", DATE, lambda client: client.override("net", TODAY, skip=True), "Clear"),
    "bypass in a run": Case("override", "runs/{run}?job=b", run_of("net"), "Bypass"),
    "waive a date": Case("waive", DATE),
    "waive a run": Case("waive", "runs/{run}", run_of("bad")),
    "rollback": Case("rollback", f"{NET}/versions", edited),
    "unschedule": Case("unschedule", SCHEDULES),
    "node_set": Case("node_set", "nodes", typed={"priority": "3"}),
    "node reset": Case("node_set", "nodes", lambda client: client.node_set("a", priority=3), "Reset"),
    "node_drain": Case("node_drain", "nodes"),
    "node_resume": Case("node_resume", "nodes", lambda client: client.node_drain("a")),
    "node_reload": Case("node_reload", "nodes"),
}


def stored(rig):
    """Returns every row that matters. The audit may note a command that was refused."""
    names = [each.name for each in tables.metadata.sorted_tables if each not in BOOKKEEPING]
    queries = {name: f"SELECT * FROM {name}" for name in names}
    queries[tables.commands.name] += " WHERE error IS NULL"
    return {(name, *row) for name, query in queries.items() for row in rig.sql(query)}


def test_each_command_has_a_case(database_url):
    assert {each.command for each in CASES.values()} == DONE.keys()


@pytest.mark.parametrize("name", CASES)
def test_a_second_press_changes_nothing(rig, name):
    case, console = CASES[name], Console(rig)
    rig.apply(JOBNETS)
    rig.client.schedule("net", "s", cron="0 23 * * *")
    rig.play("08:00")
    page = case.page.format(run=getattr(case.prepare(rig.client), "id", None))
    rig.play("08:01")
    form, other_tab = (console.form(page, case.command, case.label, **case.typed) for _ in range(2))
    before = stored(rig)
    assert console.send(form) == MESSAGES[case.says or case.command]
    rig.play("08:02")
    after, faults = stored(rig), []
    assert after != before
    for how, again, until in (("After Back", form, "08:03"), ("In another tab", other_tab, "08:04")):
        said = console.send(again)
        rig.play(until)
        if said and not said.startswith("Nothing is changed"):
            faults.append(f"{how} it says: {said}")
        before, after = after, stored(rig)
        if changed := {row[0] for row in before ^ after}:
            faults.append(f"{how} it changes {sorted(changed)}.")
    assert not faults, " ".join(faults)
