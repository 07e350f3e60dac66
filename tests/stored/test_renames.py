"""`was` carries over all that is stored under a jobnet's or a trigger's former name."""

import pytest

from jobnet.errors import BadInput, NotFound, Refused

POST = "%s: {%s business_dates: in_order, triggers: {%s: {%s cron: '0 22 * * *'}}, jobs: {main: {run: %s}}}"


def post(name="old", was=None, trigger="night", trigger_was=None, takes="10m"):
    return POST % (name, f"was: {was}," * bool(was), trigger, f"was: {trigger_was}," * bool(trigger_was), takes)


def dates(rig, jobnet, **filters):
    return [(run.business_date.day, run.state) for run in reversed(rig.client.runs(jobnet, **filters))]


def test_history_dates_versions_and_keys_go_with_the_jobnet(rig):
    rig.apply(post())
    first = rig.client.submit("old", business_date="2027-08-01", key="k")
    rig.play("2027-08-03 08:00")
    assert rig.apply(post("new", "old"), prune=True) == {"new": "renamed"}
    assert rig.apply(post("new", "old"), prune=True) == {"new": "unchanged"}
    rig.play("2027-08-04 08:00")

    assert [each.name for each in rig.client.list()] == ["new"]
    assert dates(rig, "new") == dates(rig, "old") == [(1, "finished"), (2, "finished"), (3, "finished")]
    assert {run.jobnet for run in rig.client.runs()} == {"new"} == {rig.client.show(first.id).jobnet}
    assert [each.version for each in rig.client.history("new")] == [2, 1]
    assert rig.client.submit("new", business_date="2027-08-01", key="k").id == first.id
    with pytest.raises(Refused, match="new runs each business date once"):
        rig.client.submit("old", business_date="2027-08-02")
    assert rig.client.backfill("new", "2027-08-02", "2027-08-04").runs == []
    assert [each.action for each in rig.client.audit("new")] == ["backfill", "apply", "rename", "apply"]
    assert rig.client.list()[0].last_run == rig.client.runs("new")[0].id


def test_a_live_run_keeps_its_lock_and_those_behind_it_their_places(rig):
    net = "%s: {%s jobs: {a: {run: 10m}, b: {run: 10m, after: a}}}"
    rig.apply(net % ("old", ""))
    runs = rig.client.submit_many("old", [{}, {}])
    delayed = rig.client.submit("old", delay="2h")
    rig.play("08:05")
    rig.apply(net % ("new", "was: old,"))
    runs.append(rig.client.submit("new"))
    orders = []
    rig.outputs_of = lambda order: orders.append(order.jobnet) or {}
    rig.play("11:00")
    starts = [rig.client.show(run.id).started_at.strftime("%H:%M") for run in (*runs, delayed)]
    assert starts == ["08:00", "08:20", "08:40", "10:00"] and orders == ["new"] * 7


def test_schedules_pauses_overrides_and_jitter_go_with_the_jobnet(rig):
    triggers = "{a: {cron: '0 9 * * *', jitter: 30m}, b: {cron: '0 11 * * *'}}"
    net = "%s: {%s overlap: allow, triggers: " + triggers + ", jobs: {m: {run: 1m}}}"
    rig.apply(net % ("old", ""))
    rig.client.schedule("old", "customer", cron="0 12 * * *")
    rig.client.pause("old", trigger="b")
    rig.client.override("old", date="2027-08-03", trigger="customer", move="13:00")
    rig.play("23:00")
    rig.apply(net % ("new", "was: old,"), prune=True)
    rig.play("2027-08-03 23:00")
    runs = list(reversed(rig.client.runs("new")))
    assert rig.times("new") == ["02 09:00", "02 12:00", "03 09:00", "03 13:00"]
    assert runs[0].started_at.time() == runs[2].started_at.time() != runs[0].scheduled_at.time()
    assert [each.name for each in rig.client.schedules("old")] == ["customer"]


FOLLOWERS = """
waiter: {jobs: {wait: {wait_for: {jobnet: %(name)s}}, then: {run: 1m, after: wait}}}
both: {triggers: {t: {events: {all: [{jobnet: %(name)s}, {signal: go}]}}}, jobs: {main: {run: 1m}}}
outer: {jobs: {inner: {include: %(name)s}}}
"""


@pytest.mark.parametrize("referred", [None, "old", "new"])
def test_other_jobnets_follow_it_under_either_name(rig, referred):
    rig.apply("old: {jobs: {main: {run: 1m}}}" + FOLLOWERS % {"name": "old"})
    rig.client.schedule("outer", "s", events={"any": [{"jobnet": "old"}]})
    rig.client.submit("old", business_date="2027-08-01")
    waiter = rig.client.submit("waiter")
    rig.play("08:10")
    changes = rig.apply("new: {was: old, jobs: {main: {run: 1m}}}" + FOLLOWERS % {"name": referred} * bool(referred))
    assert {changes.get(name) for name in ("waiter", "both", "outer")} == {referred and "unchanged"}
    rig.client.signal("go")
    rig.play("08:20")
    assert dates(rig, "both") == [(1, "finished")]  # It had kept the success from before.
    assert rig.client.show(waiter.id).state == "running"

    rig.apply("new: {jobs: {main: {run: 1m}}}")
    assert set(rig.apply(FOLLOWERS % {"name": "new"}).values()) == {"unchanged"}
    rig.client.submit("new")
    rig.play("08:30")
    assert rig.client.show(waiter.id).state == "finished"
    assert dates(rig, "outer") == [(1, "finished"), (2, "finished")]
    with pytest.raises(NotFound):
        rig.client.submit("old")


def test_a_former_name_can_be_used_again_and_a_rename_undone(rig):
    rig.apply(post())
    rig.play("23:00")
    rig.apply(post("new", "old"))
    with pytest.raises(Refused, match="still answers to that name"):
        rig.apply(post())
    rig.apply(post("third", "new") + "\n" + post())
    assert dates(rig, "old") == []
    rig.client.submit("old", business_date="2027-08-02")
    rig.play("2027-08-03 23:00")
    assert dates(rig, "old") == dates(rig, "third") == [(2, "finished"), (3, "finished")]
    assert len(rig.client.runs()) == 4
    rig.apply(post("new", "third"))
    rig.client.prune("1m")
    assert dates(rig, "new") == [(3, "finished")]
    with pytest.raises(Refused, match="once"):
        rig.client.submit("new", business_date="2027-08-02")


def test_another_tenants_jobnet_of_that_name_is_left_alone(rig):
    other = rig.client.acting("other")
    other.apply({"jobnets": {"old": {"jobs": {"main": {"run": "1m"}}}}})
    rig.apply(post())
    run = other.submit("old")
    rig.apply(post("new", "old"))
    rig.play("09:00")
    assert [(each.id, each.jobnet, each.state) for each in other.runs("old")] == [(run.id, "old", "finished")]


@pytest.mark.parametrize(
    ("edit", "error", "cause"),
    [
        (post("new", "old") + "\n" + post(), BadInput, "cannot also have a jobnet old"),
        (post("a", "old") + "\n" + post("b", "old"), BadInput, "cannot both have been old"),
        (post("taken", "old"), Refused, "both are stored"),
        (post("old", None, "night", "night"), BadInput, "cannot also have a trigger night"),
        (post("taken", None, "a", "b"), Refused, "both are stored"),
    ],
)
def test_a_rename_that_would_join_two_is_refused(rig, edit, error, cause):
    rig.apply(post() + "\ntaken: {triggers: {a: {every: 1h}, b: {every: 2h}}, jobs: {main: {run: 1m}}}")
    with pytest.raises(error, match=cause):
        rig.apply(edit)
    assert [each.name for each in rig.client.list()] == ["old", "taken"]


def test_a_dry_run_renames_nothing(rig):
    rig.apply(post() + FOLLOWERS % {"name": "old"})
    before = rig.client.export()
    assert rig.apply(post("new", "old", "evening", "night"), dry_run=True)["new"] == "renamed"
    assert rig.client.export() == before and rig.client.next("old")[0].trigger == "night"


@pytest.mark.parametrize("cron", ["0 22", "30 22"])
def test_a_trigger_keeps_its_history_pause_and_overrides(rig, cron):
    rig.apply(post())
    rig.play("2027-08-03 08:00")
    rig.client.override("old", date="2027-08-04", trigger="night", skip=True)
    rig.client.pause("old", trigger="night", start="2027-08-05 00:00", until="2027-08-06 00:00")
    rig.apply(post("old", None, "evening", "night").replace("0 22", cron))
    rig.play("2027-08-05 23:00")
    assert dates(rig, "old") == [(2, "finished"), (3, "finished"), (4, "skipped")]
    assert {run.trigger for run in rig.client.runs("old")} == {"evening"}
    assert "night" not in str(rig.client.why("old", "2027-08-02"))
    assert rig.client.backfill("old", "2027-08-02", "2027-08-04", trigger="night", dry_run=True).runs == []


def test_a_renamed_trigger_goes_on_with_its_count_grid_and_waiting_firings(rig):
    net = "n: {params: {p: ''}, triggers: {%s every: 1h, count: 3, params: {p: set}}}, jobs: {main: {run: 90m}}}"
    seen = []
    rig.outputs_of = lambda order: seen.append(order.params["p"]) or {}
    rig.apply(net % "a: {")
    rig.play("09:10")
    rig.apply(net % "b: {was: a,")
    rig.play("20:00")
    assert rig.times("n") == ["02 08:00", "02 09:00", "02 10:00"] and seen == ["set"] * 3
    rig.client.rerun(rig.client.runs("n")[-1].id, all=True, latest=True)
    rig.play("23:00")
    assert seen == ["set"] * 4 and {run.trigger for run in rig.client.runs("n")} == {"b"}


def test_a_rollback_keeps_the_names_and_what_they_were(rig):
    rig.apply(post(takes="20m"))
    rig.apply(post("new", "old", "evening", "night"))
    rig.client.rollback("old", to=1)
    rig.client.pause("old", trigger="night")
    rig.play("2027-08-03 08:00")
    assert dates(rig, "new") == []
    rig.client.resume("new", trigger="evening")
    rig.client.waive("new", date="2027-08-02")
    rig.play("2027-08-04 08:00")
    [run] = rig.client.runs("new")
    assert (run.trigger, f"{run.ended_at:%H:%M}") == ("evening", "22:20")


def test_a_was_that_names_nothing_does_not_let_dates_be_pruned(rig):
    rig.apply(post())
    with pytest.raises(Refused, match="with the stored name"):
        rig.apply(post("new", "olf"), prune=True)
