"""The real client, leader and SQL on a virtual clock, on SQLite and on PostgreSQL."""

import shutil
from contextlib import ExitStack, closing
from dataclasses import replace
from zoneinfo import ZoneInfo

import pytest
import yaml
from msgspec import structs
from sqlalchemy import BigInteger, bindparam

from jobnet import Client
from jobnet.client.backend import Backend
from jobnet.engine.records import Ids
from jobnet.service.leader import Leader, Resources
from jobnet.store import schema
from jobnet.store.catalog import Catalog
from jobnet.store.database import Database
from jobnet.timing.instants import DAY, MINUTE, SECOND, parse_duration, parse_time
from jobnet_worker.large_values import LargeValues
from jobnet_worker.protocol.client_side import ClientSide
from jobnet_worker.protocol.keys import PROTOCOL
from jobnet_worker.protocol.leader_side import LeaderSide
from jobnet_worker.protocol.messages import Beat, Began, Loaded, Result, encode
from jobnet_worker.protocol.worker_side import WorkerSide
from tests.harness.pass_costs import Meter
from tests.seeded.redis_model import Connection, RedisModel

ZONE = ZoneInfo("Europe/Paris")


class VirtualDatabase(Database):
    def __init__(self, url, *clock):
        super().__init__(url, *clock)
        self.url = url

    def now_column(self):
        return bindparam("virtual_now", callable_=self.clock, type_=BigInteger)

    def now(self, connection):
        return self.clock()


class Rig:
    """One node, on which a job's `run` line is how long it takes and how it ends, such as `10m error`."""

    def __init__(self, url, stack):
        self.now = self.instant("2027-08-02 08:00")
        self._elapsed, self._stack, self._ends, self._beats = 0, stack, [], 0
        self.database = VirtualDatabase(url, lambda: self.now)
        stack.callback(self.database.close)
        self._redis = Connection(RedisModel(lambda: self._elapsed, lambda key, value, push: push()), lambda: None)
        self.client = Client("default")
        self.client.backend = Backend(self.client.backend.settings, self.database)
        self.client.backend.redis = ClientSide(self._redis, "rig", self._redis.exchange)
        self._node = WorkerSide(self._redis, "rig", "a", "folder.1.random", self._redis.exchange)
        self._large = LargeValues(self._node.value)
        self._link, self.leader = LeaderSide(self._redis, "rig", self._redis.exchange), None
        self._resources, self.meter, self.clock_error = None, Meter(self._redis, None), 0
        self.outputs_of = lambda order: {}
        self.answer = lambda order: None
        """It may return a result, which then stands in place of the job."""
        self.flags, self._reported = {}, []

    @staticmethod
    def instant(text):
        return parse_time(text if "-" in text else f"2027-08-02 {text}", ZONE)

    def apply(self, jobnets, top=None, **options):
        document = {"timezone": ZONE.key, **(top or {}), "jobnets": yaml.load(jobnets, yaml.BaseLoader)}
        return {each.jobnet: each.change for each in self.client.apply(document, **options)}

    def jump(self, text):
        """With no scheduler looking. It may also go back."""
        self._set(self.instant(text))

    def jump_by(self, seconds):
        self._set(self.now + int(seconds * SECOND))

    def _set(self, instant):
        self._elapsed += max(0, instant - self.now) / SECOND
        self.now = instant

    def take_over(self):
        self.client.backend.database  # noqa: B018  # Creates the tables.
        self._link.election.resign()
        assert self._link.election.acquire(10**9)
        self.leader = None
        self._beat()
        self._resources = self._resources or Resources(
            "rig", self.database, Catalog(), self._link, Ids(), lambda: self._elapsed, 5 * MINUTE, DAY
        )
        self.leader = Leader(
            replace(self._resources, catalog=Catalog()), self._stack.enter_context(self.database.read())
        )
        # As a worker does with results that no leader has stored.
        self._ends += [each for each in self._reported if each.attempt in self.leader.engine.attempts]
        self._reported = []

    def play(self, text):
        """Up to and including that instant."""
        until = self.instant(text)
        if self.leader is None:
            self.take_over()
        while True:
            self._pass()
            times = [at for at in (self.leader.next_wake(), *(result.at for result in self._ends)) if at is not None]
            if self.now >= until and min(times, default=until + 1) > until:
                return
            self._set(max(self.now, min(until, *times, until)))

    def _beat(self):
        self._beats += 1
        self._reported = [
            each for each in self._reported if not self.leader or each.attempt in self.leader.engine.attempts
        ]
        held = {result.attempt: result.started_at + self.clock_error for result in (*self._ends, *self._reported)}
        at = self.now + self.clock_error
        loaded = {each.attempt: each.loaded_at + self.clock_error for each in self._ends if each.loaded_at}
        about = "a", "folder.1.random", self._beats, "up", self.flags, held, PROTOCOL
        self._node.beat(Beat(*about, at=at, loaded=loaded))

    def _pass(self):
        while self.one_pass() or self._redis.llen("rig:reports"):
            pass

    def one_pass(self):
        """Returns whether a job has started."""
        for result in [each for each in self._ends if each.at <= self.now]:
            self._ends.remove(result)
            self._reported.append(result)
            off = {"at": result.at + self.clock_error, "started_at": result.started_at + self.clock_error}
            off["loaded_at"] = result.loaded_at and result.loaded_at + self.clock_error
            self._node.report(encode(structs.replace(result, **off)))
        self._beat()
        self.meter.take_pass(self.leader, self._link, {"nodes"})
        busy = False
        while attempt := self._node.next_attempt(False, 1) or self._node.next_attempt(True, 1):
            if order := self._node.claim(attempt):
                assert self._large.fill_in(order)
                if result := self.answer(order):
                    self._ends.append(result)
                    busy = True
                    continue
                takes, _, state = order.work["run"].partition(" ")
                self._node.report(encode(Began(order.attempt, self.now + self.clock_error)))
                if order.reports_load:
                    self._node.report(encode(Loaded(order.attempt, self.now + self.clock_error)))
                self._ends.append(
                    Result(
                        order.attempt,
                        state or "finished",
                        self.now + parse_duration(takes),
                        self.now,
                        outputs=self.outputs_of(order),
                        output_bytes=0,
                        loaded_at=self.now if order.reports_load else None,
                    )
                )
                busy = True
        return busy

    def times(self, jobnet, **filters):
        """Of its runs, oldest first."""
        return [
            run.scheduled_at.strftime("%d %H:%M") for run in reversed(self.client.runs(jobnet, limit=2000, **filters))
        ]

    def sql(self, statement):
        with self.database.read() as connection:
            result = connection.exec_driver_sql(statement)
            return result.all() if result.returns_rows else None


def _with_tables(url):
    with closing(Database(url)) as database:
        schema.prepare(database)
    return url


@pytest.fixture(scope="session")
def blank_file(tmp_path_factory):
    file = tmp_path_factory.mktemp("blank") / "jobnet.db"
    _with_tables(f"sqlite:///{file}")
    return file


@pytest.fixture(scope="session")
def blank_database(postgres):
    return _with_tables(postgres.new_database())


@pytest.fixture(params=["sqlite", "postgresql"])
def database_url(request, tmp_path):
    """A rig's tables are copied, since migrating would take half of a test's time."""
    copied, fixture = "rig" in request.fixturenames, request.getfixturevalue
    if request.param == "postgresql":
        server = fixture("postgres")
        yield (url := server.new_database(copy_of=fixture("blank_database") if copied else None))
        server.drop_database(url)
        return
    if copied:
        shutil.copy(fixture("blank_file"), tmp_path / "jobnet.db")
    yield f"sqlite:///{tmp_path / 'jobnet.db'}"


@pytest.fixture
def rig(database_url, monkeypatch, virtual_time):
    monkeypatch.setattr("jobnet.client.implementations.run_commands.ANSWER_SECONDS", 0)
    with ExitStack() as stack:
        yield Rig(database_url, stack)


@pytest.fixture
def rig_without_tables(database_url):
    with ExitStack() as stack:
        yield Rig(database_url, stack)
