import pytest

from jobnet import BadInput, NotFound

JOB = "jobs: {main: {run: 1m}}"


def test_apply_is_repeatable_and_versions_only_what_changed(rig):
    assert rig.apply(f"a: {{{JOB}}}\nb: {{{JOB}}}") == {"a": "created", "b": "created"}
    assert rig.apply(f"a: {{{JOB}}}\nb: {{priority: 1, {JOB}}}", dry_run=True) == {"a": "unchanged", "b": "updated"}
    assert [each.version for each in rig.client.list()] == [1, 1]
    rig.apply(f"b: {{priority: 1, {JOB}}}")
    assert [(each.name, each.version) for each in rig.client.list()] == [("a", 1), ("b", 2)]


def test_prune_touches_only_the_inputs_tenants_and_never_history(rig):
    rig.apply(f"a: {{{JOB}}}", {"tenant": "other"})
    rig.apply(f"a: {{triggers: {{t: {{cron: '0 * * * *'}}}}, {JOB}}}")
    rig.play("08:30")
    assert rig.apply(f"b: {{{JOB}}}", prune=True) == {"b": "created", "a": "deleted"}
    rig.play("10:30")
    assert rig.times("a") == ["02 08:00"]
    assert [each.name for each in rig.client.acting("other").list()] == ["a"]
    with pytest.raises(NotFound):
        rig.client.submit("a")


def test_a_run_keeps_the_version_that_it_was_made_with(rig):
    rig.apply("a: {jobs: {old: {run: 1m}}}")
    first = rig.client.submit("a")
    rig.apply("a: {jobs: {new: {run: 1m}}}")
    second = rig.client.submit("a")
    rig.play("08:05")
    assert [{name: job.state for name, job in rig.client.show(run.id).jobs.items()} for run in (first, second)] == [
        {"old": "finished"},
        {"new": "finished"},
    ]


def test_a_retimed_trigger_fires_nothing_at_the_edit_or_at_its_old_time(rig):
    rig.apply(f"a: {{triggers: {{t: {{cron: '30 11 * * 5'}}}}, {JOB}}}")
    rig.play("2027-08-05 23:00")
    rig.apply(f"a: {{triggers: {{t: {{cron: '0 11 * * 5'}}}}, {JOB}}}")
    rig.play("2027-08-07 00:00")
    assert rig.times("a") == ["06 11:00"]


def test_a_trigger_keeps_its_place_and_count_unless_it_is_retimed(rig):
    def apply(every, takes):
        rig.apply(f"a: {{triggers: {{t: {{every: {every}, count: 3}}}}, jobs: {{main: {{run: {takes}}}}}}}")

    apply("10m", "1m")
    rig.play("08:13")
    rig.client.pause("a", trigger="t")
    apply("10m", "2m")
    rig.play("08:33")
    rig.client.resume("a", trigger="t")
    rig.play("09:05")
    assert rig.times("a") == ["02 08:00", "02 08:10", "02 08:40"]
    rig.client.pause("a", trigger="t")
    apply("20m", "2m")
    rig.client.resume("a", trigger="t")
    rig.play("11:00")
    assert rig.times("a")[3:] == ["02 09:05", "02 09:25", "02 09:45"]


def test_a_jobnet_stays_paused_through_any_edit(rig):
    rig.apply(f"a: {{triggers: {{t: {{cron: '30 * * * *'}}}}, {JOB}}}")
    rig.client.pause("a")
    rig.client.tenant_pause()
    rig.apply(f"a: {{triggers: {{t: {{cron: '40 * * * *'}}}}, {JOB}}}")
    rig.play("09:00")
    rig.client.tenant_resume()
    rig.play("10:00")
    rig.client.resume("a")
    rig.play("11:00")
    assert rig.times("a") == ["02 10:40"]


@pytest.mark.parametrize("change", ["retime", "delete", "pause"])
def test_firings_of_an_outage_survive_a_change_made_during_it(rig, change):
    rig.apply(f"a: {{triggers: {{t: {{cron: '30 * * * *'}}}}, {JOB}}}")
    rig.jump("10:00")
    if change == "retime":
        rig.apply(f"a: {{triggers: {{t: {{cron: '0 0 1 1 *'}}}}, {JOB}}}")
    else:
        getattr(rig.client, change)("a")
    rig.jump("12:00")
    rig.play("13:00")
    assert rig.times("a", state="missed") == rig.times("a") == ["02 08:30", "02 09:30"]
    assert rig.sql("SELECT count(*) FROM jobnet_triggers") == [(int(change != "delete"),)]


def test_a_retimed_trigger_does_not_repeat_the_instant_that_just_fired(rig):
    rig.apply(f"a: {{triggers: {{t: {{cron: '0 9 * * *'}}}}, {JOB}}}")
    rig.play("09:00")
    rig.apply(f"a: {{triggers: {{t: {{cron: '0 9,10 * * *'}}}}, {JOB}}}")
    rig.play("11:00")
    assert rig.times("a") == ["02 09:00", "02 10:00"]


def test_an_included_jobnet_carries_its_changes_into_those_that_include_it(rig):
    rig.apply("inner: {jobs: {x: {run: 1m}}}")
    rig.apply("outer: {jobs: {part: {include: inner}}}")
    assert rig.apply("inner: {jobs: {y: {run: 1m}}}") == {"inner": "updated", "outer": "updated"}
    assert rig.client.jobnet("outer").jobs == ["part", "part/y"]
    assert list(rig.client.export("outer")["jobnets"]) == ["inner", "outer"]
    with pytest.raises(BadInput, match="would break the stored jobnet outer"):
        rig.client.delete("inner")
    with pytest.raises(BadInput, match="includ"):
        rig.apply(f"new: {{{JOB}}}\ninner: {{jobs: {{back: {{include: outer}}}}}}")
    assert [each.name for each in rig.client.list()] == ["inner", "outer"]


def test_a_one_off_job_is_part_of_the_first_run_after_each_time_that_it_is_added(rig):
    states = []
    for number, once in enumerate([True, True, False, True]):
        extra = ", once: {run: 1m, reschedule: false}" * once
        rig.apply(f"a: {{priority: {number}, jobs: {{main: {{run: 1m}}{extra}}}}}")
        run = rig.client.submit("a")
        rig.play(f"09:{number}0")
        states += [job.state for name, job in rig.client.show(run.id).jobs.items() if name == "once"]
    assert states == ["finished", "passed", "finished"]
