"""Tags, and the commands that select jobnets by one."""

from pathlib import Path

import pytest
import yaml

from jobnet import store
from jobnet.cli import definitions as definition_commands
from jobnet.cli import overrides as override_commands
from jobnet.cli import pauses as pause_commands
from jobnet.client.implementations import date_changes
from jobnet.errors import BadInput, NotFound, Refused
from jobnet_worker.protocol.messages import Result

JOB = "jobs: {j: {run: 1m}}"
DAY = "2027-08-02"


def at(hour, tags="night", keys=""):
    return f"{{tags: {tags}, triggers: {{t: {{cron: '0 {hour} * * *'}}}}, {JOB}, {keys}}}"


def states(rig, **filters):
    return sorted((run.jobnet, run.state) for run in rig.client.runs(**filters))


def with_tag(rig, tag, tenant="default", **options):
    with rig.database.read() as connection:
        return store.jobnets.with_tag(connection, tenant, tag, **options)


def test_a_tag_is_matched_whole_and_exactly_in_its_own_tenant(rig):
    rig.apply(f"""
        b: {{tags: [night, a_b], {JOB}}}
        a: {{tags: night, {JOB}}}
        c: {{tags: [Night, nightly, a-b], {JOB}}}
        d: {{{JOB}}}
    """)
    rig.apply(f"e: {{tags: night, {JOB}}}", {"tenant": "other"})
    assert [with_tag(rig, tag) for tag in ("night", "a_b", "Night", "nigh", "%")] == [["a", "b"], ["b"], ["c"], [], []]
    with pytest.raises(BadInput, match="the tag name 'a b' holds ' '"):
        rig.apply(f"a: {{tags: [a b], {JOB}}}")


def test_tags_follow_defaults_edits_rollbacks_renames_and_deletion(rig):
    rig.apply(f"a: {{{JOB}}}\nb: {{tags: [], {JOB}}}", {"defaults": {"jobnet": {"tags": ["night", "ledger"]}}})
    assert with_tag(rig, "night") == ["a"]
    assert rig.apply(f"a: {{tags: [ledger, night], {JOB}}}") == {"a": "unchanged"}
    rig.apply(f"a: {{{JOB}}}")
    assert with_tag(rig, "night") == []
    rig.client.rollback("a", 1)
    rig.apply(f"z: {{was: a, tags: [ledger, night], {JOB}}}")
    assert with_tag(rig, "night") == ["z"]
    rig.client.delete("z")
    assert (with_tag(rig, "night"), with_tag(rig, "night", even_deleted=True)) == ([], ["z"])


def test_tagging_a_jobnet_edits_none_that_include_it(rig):
    rig.apply(f"inner: {{{JOB}}}\nouter: {{jobs: {{i: {{include: inner}}}}}}")
    assert rig.apply(f"inner: {{tags: night, {JOB}}}") == {"inner": "updated"}
    assert with_tag(rig, "night") == ["inner"]


def test_a_tag_selects_what_is_listed(rig):
    due = "deadline: '23:00'"
    rig.apply(f"a: {at(9, keys=due)}\nab: {at(9, 'day', due)}\nabc: {at(9, '[day, night]', due)}\ngone: {at(9)}")
    rig.play("09:05")
    rig.apply(f"z: {at(9, keys=f'was: a, {due}')}")
    client = rig.client
    client.delete("gone")
    for name in ("ab", "abc"):
        client.override(name, "2027-08-03", skip=True)
    assert [(each.name, each.tags) for each in client.list(tag="night")] == [
        ("abc", ["day", "night"]),
        ("z", ["night"]),
    ]
    assert [each.name for each in client.list(tag="night", containing="ab", limit=1)] == ["abc"]
    assert client.list(tag="night", after="z") == []
    assert [name for name, _ in states(rig, tag="night")] == ["abc", "gone", "z"]
    assert {each.jobnet for each in client.deadlines(tag="night", until="2d")} == {"abc", "z"}
    assert [each.jobnet for each in client.overrides(tag="night")] == ["abc"]
    for method in (client.list, client.runs, client.deadlines, client.overrides, client.pause, client.resume):
        with pytest.raises(NotFound, match=r"has the tag nigth \(did you mean night\?\)"):
            method(tag="nigth")
    for method in (client.runs, client.deadlines, client.overrides, client.pause, client.resume):
        with pytest.raises(BadInput, match="not both"):
            method("z", tag="night")
    with pytest.raises(BadInput, match="Name a jobnet or give a tag"):
        client.pause()


def test_a_pause_of_a_tag_stops_its_triggers_and_schedules_and_is_in_each_audit(rig):
    rig.apply(f"a: {at(9)}\nb: {{tags: night, {JOB}}}\nc: {at(9, 'day')}")
    rig.client.schedule("b", "own", cron="0 9 * * *")
    rig.play("08:01")
    made = rig.client.pause(tag="night", comment="Strike")
    assert (made.scope, made.jobnets) == ("tag", ["a", "b"])
    assert [[pause.comment for pause in each.pauses] for each in rig.client.list()] == [["Strike"], ["Strike"], []]
    rig.play("09:05")
    rig.client.resume(tag="night")
    rig.play("2027-08-03 09:05")
    assert [rig.times(name) for name in "abc"] == [["03 09:00"], ["03 09:00"], ["02 09:00", "03 09:00"]]
    for name in "ab":
        said = [(each.action, each.options) for each in rig.client.audit(name, limit=2)]
        assert said == [("resume", {"tag": "night"}), ("pause", {"tag": "night"})]


def test_resuming_a_tag_calls_off_only_the_window_that_it_names(rig):
    rig.apply(f"a: {at(9)}\nb: {at(9)}")
    for start in ("10:00", "12:00"):
        rig.client.pause(tag="night", start=f"{DAY} {start}", until=f"{DAY} 13:00")
    rig.client.pause("a")
    assert [each.jobnets for each in rig.client.resume(tag="night")] == [["a"]]
    assert rig.client.resume(tag="night") == []
    assert [len(each.pauses) for each in rig.client.list()] == [2, 2]
    for start, hour in ((f"{DAY} 12:00", 12), (f"{DAY} 10:00", 10)):
        (window,) = rig.client.resume(tag="night", start=start)
        assert (window.begins.hour, window.jobnets) == (hour, ["a", "b"])
    assert [each.pauses for each in rig.client.list()] == [[], []]


def test_one_command_skips_the_banks_night_and_the_next_night_runs(rig):
    document = yaml.safe_load(next((Path(__file__).parents[2] / "examples/bank-night").glob("job*.yaml")).read_text())
    del document["defaults"]["jobnet"]["notify"]
    rig.client.apply(document)
    rig.answer = lambda order: Result(order.attempt, "finished", rig.now, rig.now, output_bytes=0)
    rig.play("12:00")
    skipped = {each.jobnet for each in rig.client.override(tag="night", date=DAY, skip=True)}
    assert {each.name for each in rig.client.list()} - skipped == {"month-end"}
    rig.play("2027-08-03 12:00")
    assert {state for _, state in states(rig, business_date=DAY)} == {"skipped"}
    assert [each for each in rig.client.deadlines() if each.state == "missed" and str(each.business_date) == DAY] == []
    # The same again finds the firings skipped already, which is no reason to refuse.
    rig.client.override(tag="night", date=DAY, skip=True)
    rig.play("2027-08-03 19:05")
    assert ("cut-off", "finished") in states(rig, business_date="2027-08-03")


def test_a_jobnet_that_cannot_skip_refuses_all_and_is_named(rig):
    rig.apply(f"early: {at(9)}\nlate: {at(22)}\nby-hand: {{tags: [night, manual], {JOB}}}")
    rig.client.submit("by-hand")
    rig.play("09:05")
    with pytest.raises(Refused, match=r"1 of the 3 jobnets .*\nearly: Run \w+ of early .* already ended finished"):
        rig.client.override(tag="night", date=DAY, skip=True)
    assert rig.client.overrides() == [] and rig.client.audit("late", limit=1)[0].action == "apply"
    with pytest.raises(Refused, match="No jobnet with the tag manual has a firing to come"):
        rig.client.override(tag="manual", date=DAY, skip=True)
    with pytest.raises(BadInput, match="only --skip or --clear"):
        rig.client.override(tag="night", date=DAY, hold="j")


def test_clearing_a_tags_date_lets_it_run(rig):
    rig.apply(f"a: {at(9)}\nb: {at(9)}\nc: {at(9, 'day')}")
    for tag in ("night", "day"):
        rig.client.override(tag=tag, date=DAY, skip=True)
    rig.client.override("b", DAY, clear=True)
    assert rig.client.override(tag="night", date=DAY, clear=True) == []
    with pytest.raises(NotFound, match="has an override"):
        rig.client.override(tag="night", date=DAY, clear=True)
    rig.play("09:05")
    assert states(rig) == [("a", "finished"), ("b", "finished"), ("c", "skipped")]
    assert [each.summary for each in rig.client.audit("a", limit=2)] == [
        f"overrode (clear, tag night, date {DAY})",
        f"overrode (skip, tag night, date {DAY})",
    ]


@pytest.mark.parametrize("redone_while_held", [0, 20])
def test_a_run_that_starts_while_the_skip_is_worked_out_refuses_it(rig, monkeypatch, redone_while_held):
    rig.apply(f"a: {at(9)}\nb: {at(22)}")
    rig.play("08:59")
    work_out = date_changes._Plans.work_out

    def then_fire(*given):
        work_out(*given)
        monkeypatch.setattr(date_changes._Plans, "work_out", work_out)
        rig.play("09:00")

    monkeypatch.setattr(date_changes, "REDONE_WHILE_HELD", redone_while_held)
    monkeypatch.setattr(date_changes._Plans, "work_out", then_fire)
    with pytest.raises(Refused, match=r"\na: Run \w+ of a .* cancel it"):
        rig.client.override(tag="night", date=DAY, skip=True)
    assert rig.client.overrides() == []


def test_the_commands_say_what_a_tag_has_reached(rig, monkeypatch, capsys):
    rig.apply(f"a: {at(9, '[night, ledger]')}\nb: {{tags: night, {JOB}}}\nc: {at(9, 'day')}")
    for module in (definition_commands, override_commands, pause_commands):
        monkeypatch.setattr(module, "connect", lambda *_: rig.client)
    definition_commands.list_(tag="night")
    override_commands.override(tag="night", date=DAY, skip=True)
    rig.client.pause("a", trigger="t")
    pause_commands.pause(tag="night")
    pause_commands.resume(tag="night")
    printed = capsys.readouterr()
    said = (
        "ledger, night",
        f"Skipped Monday {DAY} for 1 jobnet.",
        "Nothing to skip: b.",
        "Paused 2 jobnets with the tag",
    )
    assert [each for each in said if each not in printed.out] == []
    assert "a/t" in printed.err
