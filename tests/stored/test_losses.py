"""`apply` and `delete` lose nothing in silence."""

import pytest
import yaml

from jobnet.errors import Refused

REPORT = "report: {params: {%s: none}, overlap: allow, jobs: {main: {run: %s}}}"


def notes(rig, jobnets, **options):
    changes = rig.client.apply({"jobnets": yaml.load(jobnets, yaml.BaseLoader)}, **options)
    return " ".join(note for each in changes for note in each.notes)


@pytest.fixture
def delayed(rig):
    rig.apply(REPORT % ("customer", "1m"))
    for name in "ab":
        rig.client.schedule("report", name, cron="0 12 * * *", params={"customer": name})
    return rig.client.submit("report", {"customer": "c"}, delay="3h")


@pytest.mark.parametrize("dry_run", [False, True])
@pytest.mark.parametrize("by_prune", [False, True])
def test_a_deletion_that_loses_schedules_or_delayed_runs_needs_force(rig, delayed, by_prune, dry_run):
    def delete(**options):
        if by_prune:
            return notes(rig, "other: {jobs: {main: {run: 1m}}}", prune=True, dry_run=dry_run, **options)
        return " ".join(rig.client.delete("report", dry_run=dry_run, **options).notes)

    active, said = rig.client.submit("report"), "deletes 2 run-time schedules and cancels 1 delayed run"
    rig.play("08:00")
    with pytest.raises(Refused, match=f"(?s){said}.*--force") as refusal:
        delete()
    assert ("was: OLD" in str(refusal.value)) == by_prune
    assert len(rig.client.schedules("report")) == 2
    assert said in delete(force=True)
    rig.play("13:00")
    assert rig.client.show(delayed.id).state == ("finished" if dry_run else "cancelled")
    assert rig.client.show(active.id).state == "finished"
    assert len(rig.client.runs("report")) == (4 if dry_run else 2)


def test_a_parameter_that_is_set_cannot_be_dropped_in_silence(rig, delayed):
    said = "no longer declares customer, which is set by 2 run-time schedules and 1 delayed run"
    with pytest.raises(Refused, match=said):
        rig.apply(REPORT % ("client", "1m"))
    assert said in notes(rig, REPORT % ("client", "1m"), force=True)
    rig.client.schedule("report", "new", cron="0 12 * * *", params={"client": "x"})
    with pytest.raises(Refused, match="no longer declares client, which is set by 1 run-time schedule:"):
        rig.client.rollback("report", 1)


def test_a_parameter_that_nothing_sets_is_dropped(rig):
    rig.apply(REPORT % ("customer", "1m"))
    rig.client.schedule("report", "a", cron="0 12 * * *")
    rig.client.submit("report", delay="1h")
    assert rig.apply(REPORT % ("client", "1m")) == {"report": "updated"}


@pytest.mark.parametrize(("mode", "is_refused"), [("once", True), ("in_order", True), ("any", False)])
def test_what_may_be_a_rename_of_a_jobnet_with_dates_needs_was_or_force(rig, mode, is_refused):
    net = "%s: {business_dates: " + mode + ", jobs: {main: {run: 1m}}}"
    rig.apply(net % "old")
    if is_refused:
        with pytest.raises(Refused, match=f"deletes old, which is `{mode}`, and adds new"):
            rig.apply(net % "new", prune=True)
    assert rig.apply(net % "new", prune=True, force=is_refused) == {"new": "created", "old": "deleted"}


def test_a_delayed_run_takes_the_definition_that_is_current_when_it_falls_due(rig, delayed):
    debounced = rig.client.submit("report", debounce="x", delay="3h")
    rig.play("09:00")
    rig.apply(REPORT % ("customer", "7m"))
    rig.play("11:30")
    assert {rig.client.show(run.id).ended_at.strftime("%H:%M") for run in (delayed, debounced)} == {"11:07"}


def test_apply_names_the_code_that_a_live_run_still_needs(rig):
    net = (
        "bill: {serial: true, jobs: {a: {call: 'm:%s'}, gate: {run: 1m, hold: true}, b: {call: 'm:%s'}, c: {task: %s}}}"
    )
    rig.apply(net % ("first", "charge", "mail"))
    rig.client.submit("bill", delay="1h")
    assert notes(rig, net % ("one", "bill", "send"), dry_run=True) == ""
    run = rig.client.submit("bill")
    said = notes(rig, net % ("first", "bill", "send"))
    assert f"such as {run.id}, still need the function m:charge" in said and "task mail" in said and "first" not in said
