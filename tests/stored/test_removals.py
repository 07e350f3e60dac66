"""What is stored under the name of a schedule, a trigger or a jobnet ends with it, and still explains the past."""

from importlib import import_module

import pytest
from alembic.migration import MigrationContext
from alembic.operations import Operations

from jobnet import store

TODAY, TOMORROW = "2027-08-02", "2027-08-03"
CRON = "0 9,12,15 * * *"
ON_SQLITE = pytest.mark.parametrize("database_url", ["sqlite"], indirect=True)
NET = "net: {jobs: {a: {run: 1m}}%s}"
DECLARED = NET % f", triggers: {{s: {{cron: '{CRON}'}}}}"


def scheduled(rig):
    rig.apply(NET % "")
    rig.client.schedule("net", "s", cron=CRON)


def declared(rig):
    rig.apply(DECLARED)


def in_a_transaction(rig):
    with rig.database.engine.connect() as connection, connection.begin():
        rig.client.unschedule("net", "s", connection=connection)


def before_the_upgrade(rig):
    """Removes a schedule as releases did that left all else behind."""
    with rig.database.write() as connection:
        store.schedules.remove(connection, store.schedules.named(connection, "default", "net", ["s"]), rig.now)
        rig.client.context.record(connection, "schedule delete", "net", None, rig.now, trigger="s")


def upgrade(rig, monkeypatch):
    migration = import_module("jobnet.store.migrations.versions.0008_left_behind")
    with monkeypatch.context() as patched, rig.database.write() as connection:
        patched.setattr(migration.time, "time_ns", lambda: rig.now * 1000)
        with Operations.context(MigrationContext.configure(connection)):
            migration.end_what_is_left()


WAYS = {
    "unschedule": (scheduled, lambda rig: rig.client.unschedule("net", "s")),
    "in a transaction": (scheduled, in_a_transaction),
    "delete with a schedule": (scheduled, lambda rig: rig.client.delete("net", force=True)),
    "delete": (declared, lambda rig: rig.client.delete("net")),
    "apply": (declared, lambda rig: rig.apply(NET % "")),
}


def runs(rig):
    return [(f"{run.scheduled_at:%d %H:%M}", run.state) for run in reversed(rig.client.runs("net"))]


def finished(*times):
    return [(each, "finished") for each in times]


@ON_SQLITE
@pytest.mark.parametrize("way", WAYS)
def test_a_namesake_inherits_no_window(rig, way):
    make, remove = WAYS[way]
    make(rig)
    rig.client.pause("net", trigger="s", until="2d", comment="Upgrade")
    rig.client.pause("net", trigger="s", start="6h")
    rig.play("10:00")
    remove(rig)
    assert [each.pauses for each in rig.client.list()] in ([], [[]])
    rig.play("11:00")
    make(rig)
    rig.play("16:00")
    assert runs(rig) == finished("02 12:00", "02 15:00")
    assert "Upgrade" in " ".join(rig.client.why("net", f"{TODAY} 09:00", trigger="s").sentences)
    first = rig.client.report(start=TODAY, until=TODAY).rows[0]
    assert (first.state, first.reason) == ("no_run", "paused")


def override_much(rig):
    rig.client.override("net", TODAY, trigger="s", at="12:00", move="13:00")
    rig.client.override("net", TODAY, trigger="s", hold="a")
    rig.client.override("net", TOMORROW, trigger="s", skip=True)


@pytest.mark.parametrize("way", ["unschedule", "delete with a schedule", "delete"])
def test_a_namesake_inherits_no_override(rig, way):
    make, remove = WAYS[way]
    make(rig)
    override_much(rig)
    rig.play("12:30")
    rig.client.cancel_many("net")
    remove(rig)
    assert [str(each.business_date) for each in rig.client.overrides()] == [TODAY] * len(rig.client.overrides()) != []
    make(rig)
    rig.play(f"{TOMORROW} 10:00")
    assert runs(rig) == [("02 09:00", "cancelled"), *finished("02 15:00", "03 09:00")]
    assert "moved to" in " ".join(rig.client.why("net", f"{TODAY} 12:00", trigger="s").sentences)


@ON_SQLITE
@pytest.mark.parametrize("way", ["unschedule", "delete", "apply"])
def test_a_skip_still_holds_for_the_firings_that_no_scheduler_had_come_to(rig, way):
    make, remove = WAYS[way]
    make(rig)
    rig.client.override("net", TODAY, trigger="s", skip=True)
    rig.jump("15:30")
    remove(rig)
    rig.apply(NET % ", triggers: {s: {cron: '0 18 * * *'}}")
    rig.play("19:00")
    assert runs(rig) == [
        ("02 09:00", "skipped"),
        ("02 12:00", "skipped"),
        ("02 15:00", "skipped"),
        *finished("02 18:00"),
    ]


@ON_SQLITE
def test_a_namesake_can_be_given_the_same_override(rig):
    scheduled(rig)
    rig.client.override("net", TODAY, trigger="s", skip=True)
    rig.play("10:00")
    rig.client.unschedule("net", "s")
    scheduled(rig)
    rig.client.override("net", TODAY, trigger="s", skip=True)
    rig.play("12:30")
    assert runs(rig) == [("02 09:00", "skipped"), ("02 12:00", "skipped")]


@ON_SQLITE
def test_a_schedule_that_has_run_out_stays_listed_with_its_window(rig):
    rig.apply(NET % "")
    rig.client.schedule("net", "s", every="1h", count=1)
    rig.client.pause("net", trigger="s", start="6h")
    rig.play("12:00")
    ((window,),) = (each.pauses for each in rig.client.schedules("net") if each.next_at is None)
    assert len(rig.client.resume("net", trigger="s", start=window.begins)) == 1


@pytest.mark.parametrize("is_inherited", [False, True])
def test_the_upgrade_ends_what_was_left_behind_and_nothing_else(rig, monkeypatch, is_inherited):
    scheduled(rig)
    rig.client.schedule("net", "kept", cron=CRON)
    override_much(rig)
    for name in ("s", "kept"):
        rig.client.pause("net", trigger=name, until="3d")
        rig.client.pause("net", trigger=name, start="6h")
    rig.client.override("net", TOMORROW, trigger="kept", skip=True)
    rig.jump("08:30")
    before_the_upgrade(rig)
    rig.jump("08:40")
    if is_inherited:
        scheduled(rig)
    upgrade(rig, monkeypatch)
    assert [each.trigger for each in rig.client.jobnet("net").pauses] == ["kept"] * 2
    assert [each.trigger for each in rig.client.overrides(since=TOMORROW)] == ["kept"]
    scheduled(rig)
    rig.play(f"{TOMORROW} 10:00")
    assert runs(rig) == finished("02 09:00", "02 12:00", "02 15:00", "03 09:00")
