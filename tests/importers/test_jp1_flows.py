"""The flows that are imported from JP1, played in the simulation."""

import pytest

from tests.importers.jp1_units import DAILY, arrows, imported, job, net, unit


def ends(run) -> dict[str, str]:
    return {
        name: f"{each.state} {each.ended_at:%H:%M}" if each.ended_at else each.state for name, each in run.jobs.items()
    }


def test_a_job_follows_all_its_predecessors() -> None:
    found = net(arrows("a>c b>c"), job("c"), job("a"), job("b"))
    assert found.notes == []
    assert found.play() == ("finished", {"a", "b", "c"})
    assert found.play(b=1) == ("error", {"a", "b"})


@pytest.mark.parametrize(
    ("condition", "true_for"),
    [
        ("", {1, 2, 3, 4}),
        ("ej=ge; ejc=3;", {3, 4}),
        ("ej=lt; ejc=2;", {0, 1}),
        ("ej=le; ejc=0;", {0}),
        ("ej=eq; ejc=2;", {2}),
        ("ej=ne; ejc=2;", {0, 1, 3, 4}),
        ("ej=ri; ejl=1; ejh=3;", {1, 2, 3}),
        ("ej=ri; ejl=1; ejh=3; ejm=gt; eju=lt;", {2}),
        ("ej=ro; ejl=1; ejh=3;", {0, 4}),
    ],
)
def test_a_judgment_runs_its_dependent_if_true_and_its_followers_either_way(condition, true_for) -> None:
    found = net(arrows("a>if if?d if>z"), job("a", "wth=0; tho=4;"), unit("if", "jdj", condition), job("d"), job("z"))
    assert found.notes == []
    for code in range(5):
        assert found.play(a=code)[1] == {"a", "z"} | ({"d"} if code in true_for else set()), code
    assert found.play(a=5) == ("error", {"a"})


def test_the_followers_of_a_judgment_wait_for_its_dependent_and_stop_if_that_fails() -> None:
    found = net(arrows("a>if if?d if>z"), job("a"), unit("if", "jdj", "ej=eq;"), job("d"), job("z"))
    (run,) = found.runs(jobs={"net/d": {"takes": "1h"}})
    assert ends(run)["z"] == "finished 10:03"
    assert found.play(d=1) == ("error", {"a", "d"})


def test_judgments_in_a_row_test_the_same_code_one_after_the_other() -> None:
    judgments = unit("one", "jdj", "ej=ge; ejc=1;"), unit("two", "jdj", "ej=eq; ejc=2;")
    jobs = job("a", "wth=0; tho=4;"), job("d1", "wth=0; tho=4;"), job("d2"), job("z")
    found = net(arrows("a>one one?d1 one>two two?d2 two>z"), *judgments, *jobs)
    assert found.play() == ("finished", {"a", "z"})
    assert found.play(a=1, d1=2)[1] == {"a", "d1", "z"}
    assert found.play(a=2)[1] == {"a", "d1", "d2", "z"}
    assert found.play(a=2, d1=9) == ("error", {"a", "d1"})


def test_a_normal_code_reaches_a_judgment_as_a_warning_and_is_named() -> None:
    found = net(arrows("a>if if?d"), job("a", "tho=4;"), unit("if", "jdj"), job("d"))
    assert found.play(a=3) == ("warning", {"a", "d"})
    assert found.lost == ["/net/a: tho"]


def test_a_jobnet_has_the_code_0_for_a_judgment_even_after_a_warning() -> None:
    inner = unit("in", "n", "", job("a", "wth=0; tho=4;"))
    found = net(arrows("in>if if?d"), inner, unit("if", "jdj", "ej=eq;"), job("d"))
    assert found.play(**{"in/a": 3}) == ("warning", {"d"})


def test_a_judgment_of_a_file_goes_by_a_job_that_tests_it() -> None:
    judgment = unit("if", "jdj", 'ej=ef; ejf="/in/x";')
    found = net(arrows("a>if if?d if>z"), job("a"), judgment, job("d"), job("z"))
    assert found.play(**{"if": 0}) == ("finished", {"a", "d", "z"})
    assert found.play(**{"if": 1}) == ("warning", {"a", "z"})
    assert found.play(a=1) == ("error", {"a"})


def test_recovery_units_run_only_after_a_failure_and_the_run_still_fails() -> None:
    found = net(arrows("a>z a>r r>r2"), job("a"), job("z"), job("r", kind="rj"), job("r2", kind="rj"))
    assert found.notes == []
    assert found.play() == ("finished", {"a", "z"})
    assert found.play(a=1) == ("error", {"a", "r", "r2"})
    assert found.play(a=1, r=1) == ("error", {"a", "r"})


def test_a_recovery_unit_needs_all_its_predecessors_to_fail() -> None:
    found = net(arrows("a>r b>r"), job("a"), job("b"), job("r", kind="rj"))
    assert found.play() == ("finished", {"a", "b"})
    assert found.play(a=1) == ("error", {"a", "b"})
    assert found.play(a=1, b=1) == ("error", {"a", "b", "r"})


def test_a_recovery_judgment_tests_the_code_of_the_failure() -> None:
    units = job("a"), unit("if", "rjdj", "ej=eq; ejc=7;"), job("d", kind="rj"), job("r", kind="rj")
    found = net(arrows("a>if if?d if>r"), *units)
    assert found.play() == ("finished", {"a"})
    assert found.play(a=1) == ("error", {"a", "r"})
    assert found.play(a=7) == ("error", {"a", "d", "r"})


def test_thresholds_tell_a_warning_from_a_failure_and_only_some_codes_are_retried() -> None:
    found = net(arrows("a>z"), job("a", "wth=0; tho=4; abr=y; rec=2; rei=5; rjs=10; rje=19;"), job("z"))
    assert found.play(a=4) == ("warning", {"a", "z"})
    assert found.play(a=[5, 0]) == ("error", {"a"})
    assert found.play(a=[10, 19, 0]) == ("finished", {"a", "z"})
    assert found.play(a=[10, 10, 10, 0]) == ("error", {"a"})


def test_the_first_event_releases_an_or_job() -> None:
    events = unit("file", "flwj", 'flwf="/in/*.csv";'), unit("event", "evwj", "evwid=1a:0;")
    found = net(arrows("a>file a>event file>or event>or or>z"), job("a"), *events, unit("or", "orj"), job("z"))
    assert found.notes == []
    assert found.play() == ("running", {"a"})
    for step in ({"file": "/in/x.csv"}, {"signal": "jp1-0000001A"}):
        (run,) = found.runs(script=[{"at": "2027-08-02 12:00", **step}])
        assert (run.state, ends(run)["z"]) == ("finished", "finished 12:01")


def test_a_timer_beside_an_event_lets_the_flow_go_on_without_it() -> None:
    events = unit("event", "evwj", "evwid=1;"), unit("timer", "tmwj", "tmitv=30;")
    found = net(arrows("event>or timer>or or>z"), *events, unit("or", "orj"), job("z"))
    (run,) = found.runs()
    assert (run.state, ends(run)["z"]) == ("warning", "finished 09:32")
    assert found.lost == ["/net/timer: tmitv"]


@pytest.mark.parametrize(("ending", "outcome"), [("kl", ("error", set())), ("wr", ("warning", {"z"}))])
def test_a_watch_that_runs_out_of_time_ends_as_ets_says(ending, outcome) -> None:
    found = net(arrows("w>z"), unit("w", "flwj", f'flwf="/in/x"; etm=5; ets={ending};'), job("z"))
    assert found.play() == outcome


@pytest.mark.parametrize(("flco", "state"), [("y", "finished"), ("n", "running")])
def test_a_file_that_is_already_there_counts_only_with_flco(flco, state) -> None:
    found = net("", unit("w", "flwj", f'flwf="/in/[1]?*"; flco={flco};'))
    (run,) = found.runs(script=[{"at": "2027-08-02 08:00", "file": "/in/[1]?.csv"}])
    assert run.state == state


def test_a_timer_delays_its_followers() -> None:
    (run,) = net(arrows("t>z"), unit("t", "tmwj"), job("z")).runs()
    assert ends(run)["z"] == "finished 09:12"


def test_nested_and_empty_jobnets_keep_their_place_in_the_flow() -> None:
    inner = unit("in", "n", arrows("b>none none>c"), job("b"), unit("none", "n"), job("c"))
    found = net(arrows("a>in in>z in>mend"), job("a"), inner, job("z"), unit("mend", "rn", "", job("r")))
    assert found.notes == []
    (good,), (bad,) = found.runs(), found.runs(jobs={"net/in/b": {"ends": 1}})
    assert [ends(good)[each] for each in ("in/c", "z", "mend")] == ["finished 09:04", "finished 09:05", "passed"]
    assert [ends(bad)[each] for each in ("in/c", "z", "mend/r")] == ["error", "error", "finished 09:03"]


def test_a_nested_jobnet_with_its_own_rule_runs_on_fridays_and_its_followers_daily() -> None:
    weekly = unit("in", "n", "de=n; ln=1,1; sd=1,fr; cy=1,(1,w); st=1,13:00;", job("b"))
    found = net(arrows("in>never never>z"), weekly, unit("never", "n", "sd=0,ud;", job("c")), job("z"))
    assert found.notes == []
    runs = [ends(run) for run in found.runs("2027-08-09")]
    assert [each["z"] for each in runs] == ["finished 09:01"] * 4 + ["finished 13:02"] + ["finished 09:01"] * 2
    assert [each["in"].split()[0] for each in runs] == ["passed"] * 4 + ["finished"] + ["passed"] * 2
    assert {each["never"] for each in runs} == {"passed"}


def test_a_nested_rule_goes_by_the_business_day_of_its_root() -> None:
    weekly = unit("in", "n", "de=n; sd=fr; cy=(1,w);", job("b"))
    root = unit("net", "n", "sd=2027/08/02; st=02:00; cy=(1,d);", unit("mid", "n", "", weekly))
    runs = imported(unit("g", "g", "stt=06:00;", root)).runs("2027-08-10")
    assert [f"{run.scheduled_at:%a %H:%M}" for run in runs if "finished" in ends(run)["mid/in"]] == ["Sat 02:00"]


def test_a_nested_rule_that_is_linked_to_one_of_several_is_named() -> None:
    found = net("sd=2,2027/08/02; st=2,15:00;", unit("in", "n", "de=n; sd=fr; cy=(1,w);", job("b")))
    assert (found.lost, found.is_enabled()) == (["/net/in: ln"], False)


@pytest.mark.parametrize(("mode", "at"), [("and", "12:01"), ("or", "10:01")])
def test_a_unit_waits_for_jobs_and_jobnets_of_other_roots(mode, at) -> None:
    other = unit("other", "n", DAILY + arrows("in>long"), unit("in", "n", "", job("x・y")), job("long"))
    third = unit("third", "n", DAILY, job("a"))
    waiter = unit("net", "n", DAILY, job("z", f"eun=/g/other/in/x・y; eun=/g/third; mm={mode};"))
    found = imported(unit("g", "g", "", waiter, other, third))
    assert found.notes == []
    takes = {"g.other/in/x-y": {"takes": "1h"}, "g.other/long": {"takes": "9h"}, "g.third/a": {"takes": "3h"}}
    (run,) = (each for each in found.runs(jobs=takes) if each.jobnet == "g.net")
    assert ends(run)["z"] == f"finished {at}"


@pytest.mark.parametrize(("nmg", "state"), [("y", "finished"), ("n", "running")])
def test_a_root_goes_on_without_a_jobnet_that_is_not_due_only_with_nmg(nmg, state) -> None:
    other = unit("other", "n", "sd=2027/08/20;", job("a"))
    assert imported(other, unit("net", "n", DAILY + f"eun=/other; nmg={nmg};", job("z"))).play()[0] == state


@pytest.mark.parametrize(("root", "first"), [("ha=y;", ""), ("", "ha=y;")])
def test_a_hold_stops_the_flow(root, first) -> None:
    assert net(root + arrows("a>z"), job("a", first), job("z")).play() == ("held", set())


@pytest.mark.parametrize(
    ("params", "second"), [("", "skipped"), ("ms=mlt;", "08-03 10:00"), ("ms=mlt; mp=y;", "08-03 09:00")]
)
def test_a_run_that_is_due_while_the_last_is_active(params, second) -> None:
    run = net(params, job("a")).runs("2027-08-04", jobs={"net/a": {"takes": ["25h", "1m"]}})[1]
    assert (f"{run.started_at:%m-%d %H:%M}" if run.started_at else run.state) == second


def condition(mode: str) -> str:
    return unit(".CONDITION", "rc", f"cond={mode};", unit("e", "evwj", "evwid=1;"), unit("f", "flwj", 'flwf="/in/x";'))


@pytest.mark.parametrize(("mode", "starts"), [("and", ["12:00"]), ("or", ["10:00", "12:00"])])
def test_a_start_condition_makes_the_runs_from_its_rules_first_time_on(mode, starts) -> None:
    found = net("wc=un; wt=un;", condition(mode), job("a"))
    assert found.notes == []
    signals = [{"at": f"2027-08-02 {time}", "signal": "jp1-00000001"} for time in ("08:00", "10:00")]
    runs = found.runs(script=[*signals, {"at": "2027-08-02 12:00", "file": "/in/x"}])
    assert [f"{run.started_at:%H:%M}" for run in runs] == starts


def test_a_rule_for_the_day_of_registration_opens_a_watch_at_its_time() -> None:
    found = imported(unit("net", "n", "sd=en; st=22:00; wc=un; wt=un;", condition("or"), job("a")))
    assert (found.notes, found.jobnets["net"]["triggers"]["start-condition"]["begins"]) == ([], "2027-08-02 22:00")


def test_a_rule_for_the_day_of_registration_is_named_beside_others() -> None:
    found = net("sd=2,en; st=2,22:00;", job("a"))
    assert (found.lost, found.is_enabled(), len(found.runs())) == (["/net: sd"], True, 1)


def test_a_start_condition_that_no_rule_turns_on_leaves_the_clock_in_charge() -> None:
    found = net("", condition("and"), job("a"))
    assert (found.lost, found.play()) == (["/net/.CONDITION: ty"], ("finished", {"a"}))
    assert not net("wc=un;", condition("and"), job("a")).is_enabled()


def test_a_watch_with_a_limit_is_named_and_disabled() -> None:
    found = net("wc=1; wt=18:00;", condition("or"), job("a"))
    assert (found.lost, found.is_enabled()) == (["/net: wc", "/net: wt"], False)


def test_a_timer_as_a_start_condition_repeats_the_jobnet() -> None:
    found = net("wc=un; wt=un; ed=2027/08/02;", unit(".CONDITION", "rc", "", unit("t", "tmwj", "tmitv=360;")), job("a"))
    assert [f"{run.started_at:%H:%M}" for run in found.runs("2027-08-05")] == ["15:00", "21:00"]


@pytest.mark.parametrize(
    ("params", "late"),
    [("sy=09:10; ey=25:00;", {"start": "10m", "end": "960m"}), ("sy=1,M5; fd=30;", {"start": "5m", "end": "30m"})],
)
def test_late_times_count_from_the_scheduled_start(params, late) -> None:
    assert net(params, job("a")).jobnets["net"]["late"] == late


@pytest.mark.parametrize("awaited", ["never", "never/b"])
def test_a_wait_ends_with_a_unit_that_was_bypassed(awaited) -> None:
    other = unit("other", "n", DAILY, unit("never", "n", "sd=0,ud;", job("b")))
    runs = imported(other, unit("net", "n", DAILY, job("z", f"eun=/other/{awaited};"))).runs()
    assert [run.state for run in runs] == ["finished", "finished"]


@pytest.mark.parametrize("awaited", ["if", "d/b", "r"])
def test_a_wait_for_a_unit_on_a_branch_is_named(awaited) -> None:
    units = job("a"), unit("if", "jdj"), unit("d", "n", "", job("b")), job("r", kind="rj")
    other = unit("other", "n", DAILY + arrows("a>if if?d a>r"), *units)
    found = imported(other, unit("net", "n", DAILY, job("z", f"eun=/other/{awaited};")))
    assert (found.lost, found.is_enabled()) == (["/net/z: eun"], False)
