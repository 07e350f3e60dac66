"""Finding runs by parameter, date, parent, key and time, and items by their element."""

from datetime import timedelta

import pytest

from jobnet import BadInput, NotFound, Refused, simulate
from jobnet.store import param_search, tables
from jobnet.store.listing import Filter
from jobnet.timing.instants import HOUR, UTC, parse_bound, parse_time

SYNC = "{sync: {overlap: allow, params: {customer: '', more: ''}, jobs: {a: {run: 1s}}}}"
VALUES = [13, "13", 130, "013", 1.5, True, None, "", "a,", 'x","y', "}{", "100%", "a_c", "abc", "ABC", "é \\ '", "*"]
VALUES += [["a", "b"], {"customer": 13}, "x" * 3000, "x" * 3000 + "y"]


@pytest.fixture(autouse=True)
def _by_the_index(monkeypatch):
    monkeypatch.setattr(param_search, "MOST_RUNS_READ", 1)


def ids(runs):
    return [run.id for run in runs]


def test_values_are_compared_as_text_in_runs_that_are_new_live_delayed_or_ended(rig):
    rig.apply(SYNC)
    each_value = [{"customer": each, "more": "m"} for each in VALUES]
    made = rig.client.submit_many("sync", each_value)
    made.append(rig.client.submit("sync", {"more": [str(n) for n in range(300)], "customer": 13}))
    rig.play("08:05")
    made += rig.client.submit_many("sync", each_value, delay="1d")
    made += rig.client.submit_many("sync", each_value[:8])
    rig.one_pass()
    made += rig.client.submit_many("sync", each_value[:3])
    everything = rig.client.runs(limit=100)
    assert len(everything) == len(made)
    for text in {run.params["customer"] for run in made} | {"1", "nobody"}:
        wanted = [run.id for run in everything if run.params["customer"] == text]
        assert ids(rig.client.runs(params={"customer": text})) == wanted, text
    both = rig.client.runs("sync", params={"customer": 13, "more": "m"}, state="finished")
    assert ids(both) == [made[1].id, made[0].id]
    assert ids(rig.client.runs(params={"customer": 13}, state="finished", limit=1, before=made[1].id)) == [made[0].id]


def test_a_value_may_come_from_a_schedule_a_trigger_or_the_jobnet_and_outlasts_a_rename(rig):
    net = "{params: {region: süd, o: ''}, overlap: allow, jobs: {a: {run: 1s}}, %s}"
    rig.apply("{net: %s}" % (net % "triggers: {w: {cron: '1 8 * * *', params: {region: west}}}"))
    rig.client.schedule("net", "e", cron="2 8 * * *", params={"region": "east"})
    for params in ({}, {"region": "west"}, {"o": {"region": "x"}}):
        rig.client.submit("net", params)
    rig.play("08:05")
    rig.apply("{new: %s}" % (net % "was: net, triggers: {v: {was: w, cron: '1 8 * * *', params: {region: west}}}"))
    for jobnet in (None, "new"):
        found = [rig.client.runs(jobnet, params={"region": each}) for each in ("süd", "west", "east", "x")]
        assert [[run.trigger for run in runs] for runs in found] == [[None, None], ["v", None], ["e"], []]
    rig.client.acting("other").apply({"jobnets": {"n": {"jobs": {"a": {"run": "1s"}}}}})
    assert rig.client.acting("other").runs(params={"region": "west"}) == []


def test_postgresql_finds_a_value_by_its_index(rig):
    if not rig.database.postgresql:
        pytest.skip("SQLite has no such index")
    rig.apply(SYNC)
    rig.client.submit_many("sync", [{"customer": number} for number in range(20)], delay="1d")
    # For so few runs, any other index would be cheaper.
    others = (each.name for each in tables.runs.indexes if each.name != "jobnet_runs_by_param")
    rig.sql(f"DROP INDEX {', '.join(others)}")
    with rig.database.write() as connection:
        connection.exec_driver_sql("SET LOCAL enable_seqscan = off")
        found = param_search.candidates(connection, Filter("default"), [param_search.Wanted("customer", "13")], 50)
        scans = connection.exec_driver_sql("SELECT pg_stat_get_xact_numscans('jobnet_runs_by_param'::regclass)")
        assert (len(found), scans.scalar() > 0) == (1, True)


def test_by_business_date_and_parent(rig):
    rig.apply(SYNC)
    parent, child, other = (rig.client.submit("sync", business_date=f"2027-08-0{day}").id for day in "112")
    rig.sql(f"UPDATE jobnet_runs SET parent = '{parent}' WHERE id = '{child}'")
    assert ids(rig.client.runs(business_date="2027-08-02")) == [other]
    assert ids(rig.client.runs(parent=parent)) == [child]
    with pytest.raises(NotFound):
        rig.client.runs(parent="0" * 20)


def test_a_priority_is_stored_and_has_the_range_of_the_jobnets(rig):
    rig.apply(SYNC)
    made = [rig.client.submit("sync"), rig.client.submit("sync", priority=7)]
    made += rig.client.submit_many("sync", [{}], priority=-(10**9))
    assert [rig.client.show(run.id).priority for run in made] == [0, 7, -(10**9)]
    with pytest.raises(BadInput, match="priority"):
        rig.client.submit("sync", priority=10**9 + 1)


def test_a_what_if_submits_with_a_priority_and_a_simulation_lasts_a_duration():
    net = {"jobnets": {"net": {"overlap": "allow", "jobs": {"a": {"run": "true"}}}}}
    script = [{"at": f"2027-08-02 {hour}:00", "submit": "net", "priority": hour} for hour in (11, 13)]
    assert [run.priority for run in simulate(net, "2027-08-02 10:00", "2h", what_if={"script": script})] == [11]


def test_by_key(rig):
    rig.apply(SYNC)
    run, other = (rig.client.submit("sync", key=key, delay="1h") for key in ("a/b", "c"))
    rig.apply(SYNC.replace("sync: {", "new: {was: sync, "))
    assert rig.client.show_by_key("new", key="a/b").id == rig.client.cancel_by_key("sync", key="a/b").id == run.id
    rig.play("08:01")
    assert [rig.client.show(each.id).state for each in (run, other)] == ["cancelled", "waiting"]
    with pytest.raises(Refused, match="already ended"):
        rig.client.cancel_by_key("new", key="a/b")
    with pytest.raises(NotFound, match="no run with the key"):
        rig.client.cancel_by_key("new", key="d")
    for mistake in ({}, {"key": "c", "debounce": "c"}):
        with pytest.raises(BadInput, match="one of"):
            rig.client.cancel_by_key("new", **mistake)


def test_by_debounce(rig):
    rig.apply(SYNC.replace("1s", "1h"))
    started = rig.client.submit("sync", debounce="42")
    rig.play("08:01")
    assert rig.client.show_by_key("sync", debounce="42").id == started.id
    with pytest.raises(NotFound, match="yet to start"):
        rig.client.cancel_by_key("sync", debounce="42")
    rig.client.submit("sync", debounce="42", delay="1m")
    rig.one_pass()
    unseen = rig.client.submit("sync", debounce="42", delay="1m")
    assert rig.client.cancel_by_key("sync", debounce="42").id == unseen.id
    rig.play("08:10")
    assert [run.id for run in rig.client.runs() if run.started_at] == [started.id]
    assert rig.client.show_by_key("sync", debounce="42").id == unseen.id


def test_a_signal_to_one_run_must_fit_it(rig):
    waits = "{w: {wait_for: {signal: paid}, for_each: [1, 2]}}"
    rig.apply(f"{{pay: {{overlap: allow, jobs: {waits}}}, plain: {{jobs: {{a: {{run: 1h}}}}}}}}")
    run, second, plain = (rig.client.submit(name).id for name in ("pay", "pay", "plain"))
    rig.play("08:01")
    for client, error, said, arguments in (
        (rig.client, NotFound, "no run", {"run": "0" * 20}),
        (rig.client.acting("other"), NotFound, "no run", {"run": run}),
        (rig.client, Refused, "awaits the signal", {"run": plain}),
        (rig.client, BadInput, "not both", {"run": run, "business_date": "2027-08-02"}),
    ):
        with pytest.raises(error, match=said):
            client.signal("paid", **arguments)
    rig.client.signal("paid", run=run, key="k")
    for other in (second, None):
        with pytest.raises(Refused, match=f"sent paid to run {run}"):
            rig.client.signal("paid", run=other, key="k")
    rig.client.cancel(run)
    rig.play("08:02")
    rig.client.signal("paid", run=run, key="k")
    with pytest.raises(Refused, match="already ended"):
        rig.client.signal("paid", run=run, key="new")
    assert [each.options for each in rig.client.audit("paid")] == [{"run": run}]


def test_items_by_their_element(rig):
    rig.apply(
        """
        inner: {jobs: {each: {run: 1m, for_each: [x, '13'], item: part}}}
        net:
          params: {all: ''}
          jobs:
            first: {run: 1m}
            load: {run: 1m, for_each: all, max_parallel: 2}
            nest: {include: inner, for_each: [a, b]}
        """
    )
    run = rig.client.submit("net", {"all": [130, 13, "13", "013", "last"]}).id
    rig.play("08:00")

    def items(element, **more):
        return {name: job.item for name, job in rig.client.show(run, item=element, **more).jobs.items() if job.item}

    assert items("last") == {"load/4": "last"}
    rig.play("09:00")
    inner = {"nest/0": "a", "nest/0/each/1": "13", "nest/1": "b", "nest/1/each/1": "13"}
    assert items(13) == {"load/1": "13", "load/2": "13"} | inner
    assert items("13", items=1) == {"load/1": "13"}
    assert [each.job for each in rig.client.logs(run, "load", item=13)] == ["load/1", "load/2"]
    assert [each.job for each in rig.client.logs(run, item="b")] == ["nest/1/each/0", "nest/1/each/1"]
    assert [each.job for each in rig.client.logs(run, "nest/1/each/0", item="b")] == ["nest/1/each/0"]
    for job, element in ((None, "1"), ("first", "13")):
        with pytest.raises(NotFound, match="has no item"):
            rig.client.logs(run, job, item=element)


@pytest.mark.parametrize(
    ("text", "back", "ahead"), [("2h", -2, 2), ("1 day", -24, 24), ("+2h", 2, 2), ("-2h", -2, -2), ("0", 0, 0)]
)
def test_a_duration_counts_the_way_that_its_command_looks(text, back, ahead):
    assert [parse_bound(text, UTC, 5, ahead=each) for each in (False, True)] == [5 + back * HOUR, 5 + ahead * HOUR]


@pytest.mark.parametrize("text", ["2027-08-02", "20270802", "20270802T0900", "20270802t0900z", "2027/8/2 9:00 UTC"])
def test_a_time_is_still_a_time(text):
    assert parse_bound(text, UTC, 5) == parse_time(text, UTC)


def test_periods_take_durations(rig):
    rig.apply("{net: {triggers: {t: {cron: '0 7 * * *'}}, jobs: {a: {run: 1d}}}}")
    old = rig.client.submit("net")
    rig.jump("11:00")
    new = rig.client.submit("net", comment="New")
    assert ids(rig.client.runs(since="2h")) == ids(rig.client.runs(since=timedelta(hours=2))) == [new.id]
    assert ids(rig.client.runs(until="2h")) == ids(rig.client.cancel_many(until="2h", dry_run=True)) == [old.id]
    assert [each.comment for each in rig.client.audit(since="2h")] == ["New"]
    assert len(rig.client.backfill("net", "4d", "1d", dry_run=True).runs) == 3
    rig.client.override("net", "2027-08-05", skip=True)
    assert [len(rig.client.overrides(since="1d", until=each)) for each in ("2d", "3d")] == [0, 1]
    pause = rig.client.pause("net", start="1h", until="2h")
    assert (pause.begins.hour, pause.until.hour) == (12, 13)
    for text, said in (("2x", "unknown unit"), ("yesterday", "or as a duration")):
        with pytest.raises(BadInput, match=said):
            rig.client.runs(since=text)


def test_a_value_is_found_in_any_spelling_that_its_jobnet_takes_for_the_same(rig):
    rig.apply("""
        typed: {expects: {id: int}, params: {id: 8}, jobs: {a: {run: 1m}}}
        plain: {params: {id: ""}, jobs: {a: {run: 1m}}}
    """)
    seven, eight = rig.client.submit("typed", {"id": "07"}), rig.client.submit("typed")
    text, _ = (rig.client.submit("plain", {"id": each}) for each in ("007", "7"))
    rig.play("09:00")
    assert {run.id for run in rig.client.runs(params={"id": "007"})} == {seven.id, text.id}
    assert [run.id for run in rig.client.runs("typed", params={"id": "+8"})] == [eight.id]
