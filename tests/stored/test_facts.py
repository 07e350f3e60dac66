"""One contract for `Facts`: in memory, on SQLite, on PostgreSQL, and in memory over SQL, as a forecast has them."""

import inspect
from contextlib import ExitStack
from copy import deepcopy
from pathlib import Path

import pytest

from jobnet.definitions.reader import read
from jobnet.engine import facts as protocols
from jobnet.engine.dates.ledger import record_of
from jobnet.engine.messages import Changes, Event, KeptSignal, RateUse
from jobnet.engine.records import (
    DateOutcome,
    DateSearch,
    DeadlineRecord,
    Entry,
    JobRun,
    Jobs,
    Origin,
    Phase,
    Run,
    RunState,
)
from jobnet.engine.records.known_files import KnownFile
from jobnet.engine.records.overrides import Effect, Override, Window
from jobnet.engine.records.runs import Item
from jobnet.engine.records.unpaired import HeldEvent
from jobnet.simulation.memory import MemoryFacts
from jobnet.store import commands, cursors, deadlines, edits, overrides
from jobnet.store.catalog import Catalog
from jobnet.store.leader_store import LeaderStore
from jobnet.timing.instants import DAY, HOUR
from tests.stored.conftest import ZONE, Rig

A, NOW, TODAY = ("default", "a"), Rig.instant("08:00"), "2027-08-02"
MAIN = {"main": {"run": "1m"}}
DOCUMENT = {
    "timezone": ZONE.key,
    "resources": {"db": 2},
    "jobnets": {
        "a": {
            "lock": "{customer}",
            "params": {"customer": ""},
            "deadline": "12:00",
            "triggers": {"nine": {"cron": "0 9 * * *"}, "ten": {"cron": "0 10 * * *"}},
            "jobs": MAIN,
        },
        "b": {"triggers": {"t": {"events": {"all": [{"signal": "go"}, {"file": "/in/*"}]}}}, "jobs": MAIN},
    },
}


class InMemory:
    def __init__(self):
        self.facts = MemoryFacts()
        self.facts.apply(read([DOCUMENT], tenant="default"), NOW)

    def commit(self, changes):
        self.facts.commit(changes)

    def signal(self, name, day, params):
        self.facts.note_signal("default", name, day, params)

    def override(self, override, window):
        self.facts.overrides.put(override.jobnet_key, override.business_date, [override])
        self.facts.overrides.added_windows.append(window)


class InSql:
    def __init__(self, url, stack):
        self.rig = Rig(url, stack)
        self.rig.client.apply(DOCUMENT)
        self._connection = stack.enter_context(self.rig.database.read())
        self._store = LeaderStore(self.rig.database, self._connection, Catalog(), "leader")

    @property
    def facts(self):
        return self._store.facts

    def commit(self, changes):
        with self._store.turn():
            self._store.write(changes)

    def signal(self, name, day, params):
        signal = commands.new("default", "signal", name, NOW, "ann", None, {"params": params}, business_date=day)
        commands.add(self._connection, signal)

    def override(self, override, window):
        overrides.put(self._connection, [override])
        overrides.put_windows(self._connection, [window])
        self._store.facts.reload(edits.take(self._connection))


class InMemoryOverSql(InSql):
    """Its first commit is stored, and later ones are laid over that."""

    _over = None

    @property
    def facts(self):
        return self._over or self._fresh()

    def _fresh(self):
        facts = MemoryFacts(self._store.facts)
        for cursor, topics in cursors.that_may_fire(self._connection, NOW + 9 * DAY, 99, ()):
            facts.add_cursor(cursor, topics)
        for cursor in deadlines.cursors(self._connection, ["default"]):
            facts.deadlines.add_cursor(cursor)
        facts.run_keys = cursors.made_ahead(self._connection, NOW + 9 * DAY)
        return facts

    def commit(self, changes):
        if self._over:
            self._over.commit(changes)
        else:
            super().commit(changes)
            self._over = self._fresh()


@pytest.fixture(params=["memory", "sqlite", "postgresql", "memory over sqlite"])
def store(request, tmp_path):
    with ExitStack() as stack:
        if request.param == "memory":
            yield InMemory()
        elif request.param == "postgresql":
            yield InSql(request.getfixturevalue("postgres").new_database(), stack)
        else:
            yield (InSql if request.param == "sqlite" else InMemoryOverSql)(f"sqlite:///{tmp_path / 'db'}", stack)


only_stored = pytest.mark.parametrize("store", ["sqlite", "postgresql", "memory over sqlite"], indirect=True)
"""A simulation from files has no earlier leader, no edit and no run-time schedule, and sends no alert."""


def run_of(store, name, hour, state=RunState.FINISHED, day=TODAY, **more):
    at, version = NOW + hour * HOUR, next(store.facts.versions(A)).id
    run = Run(name, *A, version, at, day, state=state, **more)
    if state not in (RunState.NEW, RunState.WAITING):
        run.started_at, run.ended_at, run.jobs = at, at + 1, Jobs(main=JobRun("main", Phase.FINISHED))
    return run


def commit_runs(store, *runs):
    jobs = {(run.id, name): job for run in runs for name, job in (run.jobs or {}).items()}
    store.commit(Changes({run.id: run for run in runs}, jobs))


def record(day, outcome, lock="", at=NOW, tenant="default"):
    entry = Entry(f"run of {day}", lock, outcome, at, at, at, at, "nine", Origin.FIRING, "in_order", True, False, "b")
    return record_of((tenant, "a", lock, f"2027-08-{day:02}"), [entry])


def test_records_come_back_whole_by_their_keys(store):
    odd = 'name="a \\"b\\", ü"'
    stored = [
        record(1, DateOutcome.FAILED),
        record(1, DateOutcome.LIVE, odd),
        record(2, DateOutcome.WAIVED, tenant="x"),
    ]
    store.commit(Changes(dates=stored))
    store.commit(Changes(dates=[newer := record(1, DateOutcome.SUCCEEDED)]))
    keys = [each.key for each in stored[:2]] + [(*A, "", TODAY)]
    assert sorted(store.facts.dates.records(keys)) == [newer, stored[1]]


@pytest.mark.parametrize(
    ("search", "days"),
    [
        (DateSearch(), range(1, 31)),
        (DateSearch(after="2027-08-03", before="2027-08-28", newest_first=True), range(27, 3, -1)),
        (DateSearch(unsettled=True), [1, 2, *range(6, 31, 3)]),
        (DateSearch(success_since=NOW + 26, newest_first=True), [29, 28, 26]),
    ],
)
def test_a_search_finds_one_lock_values_records_in_order(store, search, days):
    outcomes = DateOutcome.FAILED, DateOutcome.SUCCEEDED, DateOutcome.SUCCEEDED
    stored = [record(day, outcomes[day % 3], at=NOW + day) for day in range(2, 31)]
    store.commit(Changes(dates=[*stored, record(5, DateOutcome.FAILED, "customer=1", NOW + 99)]))
    changed = record(1, DateOutcome.LIVE), record(2, DateOutcome.FAILED), record(3, DateOutcome.WAIVED)
    store.commit(Changes(dates=list(changed)))
    assert [int(each.business_date[-2:]) for each in store.facts.dates.search((*A, ""), search)] == list(days)


def test_a_dates_runs_are_the_latest_as_they_now_stand(store):
    waiting = run_of(store, "2", 2, RunState.WAITING)
    commit_runs(store, run_of(store, "1", 1, lock="customer=1"), waiting, run_of(store, "4", 4, day="2027-08-03"))
    commit_runs(store, run_of(store, "2", 2, RunState.ERROR), run_of(store, "3", 2, RunState.NEW))
    assert [(run.id, run.state) for run in store.facts.dates.runs((*A, ""), TODAY, 2)] == [("3", "new"), ("2", "error")]
    assert [run.id for run in store.facts.dates.runs((*A, ""), TODAY, 9)] == ["3", "2", "1"]
    assert store.facts.dates.run("1").jobs["main"].phase == Phase.FINISHED
    assert [run.id for run in store.facts.dates.runs((*A, "customer=1"), TODAY, 9)] == ["1"]
    assert store.facts.dates.run("5") is None


def test_the_last_success_is_the_last_that_was_scheduled_and_still_stands(store):
    runs = [run_of(store, str(hour), hour, lock=f"customer={hour % 2}") for hour in range(1, 5)]
    commit_runs(store, *runs, run_of(store, "5", 5, RunState.ERROR))
    commit_runs(store, run_of(store, "4", 4, RunState.ERROR, lock="customer=0", announced=True))
    found = [store.facts.last_success((*A, lock)) for lock in ("", "customer=0", "customer=9")]
    assert [run and run.id for run in found] == ["3", "2", None]
    assert store.facts.last_success((*A, ""), ["3"]).id == "2"


def test_debounced_runs_are_those_that_have_not_started(store):
    commit_runs(store, *(run_of(store, name, 1, RunState.WAITING, debounce=name[0]) for name in ("x1", "x2", "y1")))
    commit_runs(store, run_of(store, "x1", 1, debounce="x"))
    for _ in range(2):
        assert [run.id for run in store.facts.debounced(A, "x")] == ["x2"]


def test_items_and_spent_jobs_come_by_name(store):
    item = JobRun("load/0", Phase.ERROR, item=Item("load", 0, 1, "east"))
    store.commit(Changes(jobs={("1", item.name): item}, spent={(*A, "repair"), (*A, "other")}))
    assert [(job.phase, job.item) for job in store.facts.items("1", ["load/0", "load/1"]).values()] == [
        (item.phase, item.item)
    ]
    assert set(store.facts.spent(A, ["repair", "main"])) == {"repair"}


def test_signals_that_are_kept_by_their_digests(store):
    kept = [KeptSignal(number, NOW, {"n": number}, None) for number in (3, 4, 5, 6)]  # `apply` has stored two commands.
    for each in kept:
        store.signal("paid", None, each.params)
    places = [(NOW + each.id, each) for each in kept]
    store.commit(Changes(signals={"x": places, "y": places[1::2]}))
    store.commit(Changes(signal_uses={(4, *A)}))

    def found(jobnet, digests, since=NOW):
        return [each.params["n"] for each in store.facts.signals(("default", jobnet), digests, since)]

    assert [found("a", ["x"]), found("b", ["x", "y"]), found("a", ["y", "x"])] == [[3, 5, 6], [4, 6], [6]]
    assert [found("b", ["x"], NOW + 5), found("b", ["x", "z"])] == [[5, 6], []]
    assert [set(store.facts.signal_uses(each)) for each in (3, 4)] == [set(), {(4, *A)}]


def test_the_latest_child_of_a_job_and_its_jobs(store):
    runs = [run_of(store, name, 1, parent="p", key=f"child:{place}:{name}") for place, name in ("x1", "x2", "y3")]
    runs[1].jobs = Jobs(main=JobRun("main", Phase.FINISHED, outputs={"n": 1}))
    store.commit(Changes(runs={each.id: each for each in runs}, jobs={("2", "main"): runs[1].jobs["main"]}))
    assert (store.facts.child(A, "child:x:").id, store.facts.child(A, "child:z:")) == ("2", None)
    assert store.facts.child(A, "child:x:").jobs["main"].outputs == store.facts.jobs("2")["main"].outputs == {"n": 1}


def test_runs_beside_a_parents_children(store):
    runs = [run_of(store, "1", 5, parent="p", lock="x"), run_of(store, "2", 5, lock="y")]
    store.commit(Changes(runs={each.id: each for each in runs}))
    at = runs[0].scheduled_at
    asked = [("y", "p", at), (None, "p", at), ("x", "q", at), ("x", "p", at), (None, "p", at + 1)]
    assert [store.facts.has_run_beside(A, *each) for each in asked] == [True, True, True, False, False]


def test_definitions_and_tenants(store):
    (version,) = store.facts.versions(A)
    store.facts.prefetch([version.id])
    assert (version.applied_at, version.deleted_at, store.facts.definition(version.id).lock) == (
        NOW,
        None,
        ("customer",),
    )
    assert list(store.facts.versions(("other", "a"))) == []
    assert (store.facts.tenant("default").resources, store.facts.tenant("other").resources) == ({"db": 2}, {})


def test_due_triggers_follow_their_cursors(store):
    key = f"firing:ten:{NOW + 2 * HOUR}"
    commit_runs(store, run_of(store, "1", 2, key=key))
    assert (store.facts.next_due(), store.facts.due_triggers(NOW, 9)) == (NOW + HOUR, [])
    nine, ten = deepcopy(store.facts.due_triggers(NOW + DAY, 9))
    assert (nine.key, ten.key, store.facts.is_made(ten, key), store.facts.is_made(ten, key + "0")) == (
        "nine",
        "ten",
        True,
        False,
    )
    nine.next_at = nine.due_at = NOW + DAY
    store.commit(Changes(triggers={nine.id: nine}))
    assert [each.key for each in store.facts.due_triggers(NOW + DAY, 1)] == ["ten"]
    assert store.facts.trigger(nine.id).due_at == store.facts.cursor_of(A, "nine").due_at == NOW + DAY
    assert store.facts.cursor_of(A, "t") is None


def test_listeners_and_what_they_remember(store):
    facts, topic = store.facts, "file::/in/*"
    (cursor,) = facts.listeners("default", "signal:go", -1, None)
    assert (cursor.jobnet, facts.listeners("default", "signal:go", cursor.id, 5)) == ("b", [])
    assert [facts.has_listeners(tenant, "signal:go") for tenant in ("default", "other")] == [True, False]
    assert [each[:2] for each in facts.file_topics()] == [("default", topic)]
    facts.unpaired(cursor.id).add(HeldEvent(0, topic, NOW, None, {}))
    facts.known_files(cursor.id, topic).put(KnownFile("digest", topic, "node"))
    assert facts.unpaired(cursor.id).holds(topic) and "digest" in facts.known_files(cursor.id, topic)


def test_a_dates_latest_signal(store):
    for number in "12":
        store.signal("go", TODAY, {"n": number})
    latest = [store.facts.dated_signal("default", "go", day) for day in (TODAY, "2027-08-03")]
    assert [each and each.params for each in latest] == [{"n": "2"}, None]


def test_deadlines(store):
    store.commit(Changes(deadlines={(*A, TODAY): (met := DeadlineRecord(*A, TODAY, NOW, False, NOW, "1"))}))
    facts = store.facts.deadlines
    assert (facts.record(A, TODAY), facts.record(A, "2027-08-03")) == (met, None)
    assert (facts.next_look(), facts.due(NOW, 9)) == (NOW + 4 * HOUR, [])
    assert [(each.jobnet, each.business_date) for each in facts.due(NOW + DAY, 9)] == [("a", TODAY)]


def test_overrides_and_windows(store):
    skip = Override("1", *A, TODAY, Effect.SKIP, None, None, "ann", NOW, due_at=NOW + HOUR)
    store.override(skip, Window("2", "default", None, None, NOW, None, False, "ann", NOW))
    facts = store.facts.overrides
    assert [each.id for each in facts.on(A, TODAY)] == ["1"] and not list(facts.on(("default", "b"), TODAY))
    assert facts.due().firsts() == list(facts.on(A, TODAY))
    assert [len(facts.windows((tenant, "b"))) for tenant in ("default", "other")] == [1, 0]


@only_stored
def test_what_an_earlier_leader_left(store):
    event, use = Event("default", "signal:go", NOW, id="1"), RateUse(NOW + HOUR, "attempt", "crm", "default")
    failing, others = (*A, "customer=1"), ((*A, "customer=2"), (*A, ""), ("default", "b", "customer=1"))
    store.commit(Changes(events={"1": event}, rate_uses=[use], failing={failing: NOW}))
    assert [(each.id, each.topic) for each in store.facts.pending_events()] == [("1", "signal:go")]
    assert (store.facts.rate_uses(NOW), store.facts.rate_uses(NOW + HOUR)) == ([use], [])
    assert [store.facts.failing(each) for each in (failing, *others)] == [NOW, None, None, None]


@only_stored
def test_versions_come_newest_first_with_their_deletion(store):
    for number in range(1, 11):
        store.rig.jump_by(1)
        store.rig.client.apply({"jobnets": {"a": {"priority": number, "jobs": MAIN}}})
    store.rig.jump("09:00")
    store.rig.client.delete("a")
    versions = list(store.facts.versions(A))
    assert [store.facts.definition(each.id).own.priority for each in versions] == list(range(10, -1, -1))
    assert [each.deleted_at for each in versions[:2]] == [NOW + HOUR, None]


@only_stored
def test_schedules_come_by_lock_value_and_the_soonest_first(store):
    for name, hour, customer in (("x", 12, 1), ("y", 11, 1), ("z", 10, 2), ("paused", 9, 1)):
        store.rig.client.schedule("a", name, cron=f"0 {hour} * * *", params={"customer": customer})
    store.rig.client.pause("a", trigger="paused")
    assert {each.key for each in store.facts.schedules(A, "customer=1", 1)} == {"y", "paused"}
    assert {each.key for each in store.facts.schedules(A, "", 9)} == {"x", "y", "z", "paused"}
    store.rig.client.unschedule("a", "paused")
    asked = ("", NOW - 1), ("customer=1", NOW - 1), ("customer=2", NOW - 1), ("", NOW)
    assert [len(store.facts.former_schedules(A, *each, 9)) for each in asked] == [1, 1, 0, 0]


def test_the_contract_asks_every_question():
    source = Path(__file__).read_text()
    kinds = protocols.Facts, protocols.DateFacts, protocols.DeadlineFacts, protocols.OverrideFacts
    questions = {name for kind in kinds for name, _ in inspect.getmembers(kind, inspect.isfunction) if name[0] != "_"}
    assert {name for name in questions if f".{name}(" not in source} == set()
