"""The real leader and SQL on a virtual clock, with played workers. No other file here knows jobnet's insides."""

import sqlite3
import tempfile
from contextlib import ExitStack, closing, contextmanager
from fnmatch import fnmatchcase
from pathlib import Path
from random import Random
from unittest.mock import patch

from sqlalchemy import NullPool, create_engine
from sqlalchemy.orm import Session

from jobnet import Client
from jobnet.client.backend import Backend
from jobnet.definitions.params import texts_of
from jobnet.engine.records import Ids
from jobnet.service.leader import Leader, Resources
from jobnet.service.retention import Pruner
from jobnet.store.catalog import Catalog
from jobnet_worker.protocol.client_side import ClientSide
from jobnet_worker.protocol.keys import PROTOCOL, SILENCE_SECONDS
from jobnet_worker.protocol.leader_side import LeaderSide
from jobnet_worker.protocol.messages import Beat, Began, Listing, Loaded, Result, Watch, encode
from jobnet_worker.protocol.worker_side import WorkerSide
from tests.seeded.redis_model import Connection, RedisModel
from tests.stored.conftest import VirtualDatabase
from tests.year.names import first_name
from tests.year.record import Attempt
from tests.year.story import DAY, MINUTE, instant

MICRO = 1_000_000
LEASE = 5 * MINUTE
PASSES_IN_AN_INSTANT = 500


@contextmanager
def sqlite_databases():
    """Yields a function that gives an empty database. It is always the same one, so SQL is compiled only once."""
    with ExitStack() as stack:
        folder = stack.enter_context(tempfile.TemporaryDirectory(dir="/dev/shm" if Path("/dev/shm").is_dir() else None))
        database = stack.enter_context(closing(VirtualDatabase(f"sqlite:///{folder}/year.db")))
        Backend(Client().backend.settings, database).database  # noqa: B018  # Creates the tables.
        file, blank = (stack.enter_context(closing(sqlite3.connect(at))) for at in (f"{folder}/year.db", ":memory:"))
        file.backup(blank)

        def empty():
            blank.backup(file)
            return database

        yield empty


@contextmanager
def postgresql_databases(server):
    with ExitStack() as stack:
        yield lambda: stack.enter_context(closing(VirtualDatabase(server.new_database())))


class Cluster(ExitStack):
    def __init__(self, database, now, nodes, outcome_of):
        """`outcome_of(attempt)` gives the seconds that an attempt takes, and its state."""
        super().__init__()
        self.enter_context(patch("jobnet.client.implementations.run_commands.ANSWER_SECONDS", 0))
        self.now, self.outcome_of, self._database, self._ids = now, outcome_of, database, Ids(Random(0))
        database.clock = lambda: round(self.now * MICRO)
        self.redis = Connection(RedisModel(lambda: self.now, lambda key, value, push: push()), lambda: None)
        self._link = LeaderSide(self.redis, "year", self.redis.exchange)
        self._backend = Backend(Client().backend.settings, database)
        self._backend.redis, self._backend.ids = ClientSide(self.redis, "year", self.redis.exchange), self._ids
        self._backend.witnesses = self._link
        self._backend.database  # noqa: B018  # Creates the tables.
        self._term, self.leader, self.looks = self.enter_context(ExitStack()), None, []
        self.log, self.files = [], {}
        self.workers = {name: Worker(self, name, flags) for name, flags in nodes.items()}

    def client(self, tenant):
        client = Client(tenant)
        client.backend = self._backend
        return client

    @contextmanager
    def callers_transaction(self):
        engine = create_engine(self._database.url.replace("postgresql:", "postgresql+psycopg:"), poolclass=NullPool)
        with Session(engine) as session, session.begin():
            yield session

    def take_over(self):
        self.stop_leading()
        assert self._link.election.acquire(10**12)
        for worker in self.workers.values():
            worker.beat()
        resources = Resources(
            "year", self._database, Catalog(), self._link, self._ids, lambda: self.now, LEASE * MICRO, DAY * MICRO
        )
        self.leader = Leader(resources, self._term.enter_context(self._database.read()))
        for worker in self.workers.values():
            worker.repeat_reports()
        self.notice_silence()

    def stop_leading(self):
        self._link.election.resign()
        self._term.close()
        self.leader = None

    def notice_silence(self):
        """A real leader looks at its nodes each second. This one looks when a silence begins to count."""
        if not all(worker.up for worker in self.workers.values()):
            self.looks += [self.now + SILENCE_SECONDS + 1, self.now + LEASE + 1]

    def sweep(self):
        Pruner(self._database).prune()

    def alerts(self):
        """No channel is bound, so every alert is still stored."""
        with self._database.read() as connection:
            return connection.exec_driver_sql("SELECT tenant, what, run_id FROM jobnet_alerts").all()

    def play(self, until):
        """Plays all that happens up to and including that instant, but makes no pass at which nothing is due."""
        passes = 0
        while True:
            wake = self.leader and self.leader.next_wake()
            times = [*self.looks, *(at for worker in self.workers.values() for at in worker.times())]
            at = min([*times, wake / MICRO if wake else until + 1])
            if at > until:
                self.now = until
                return
            passes = 0 if at > self.now else passes + 1
            assert passes < PASSES_IN_AN_INSTANT, "The leader never comes to rest."
            self.now = max(self.now, at)
            self.one_pass()

    def one_pass(self):
        self.looks = [at for at in self.looks if at > self.now]
        for worker in self.workers.values():
            worker.report()
        if self.leader:
            reports, wakes = self._link.receive(0, 500)
            self.leader.run_pass(reports, wakes | {"nodes"})
            if any([worker.obey() for worker in self.workers.values()]):  # noqa: C419  # Each must obey.
                self.looks.append(self.now)


class Worker:
    """It starts whatever it is sent, so that only the leader keeps the caps. All workers see the same files."""

    def __init__(self, cluster, name, flags):
        self._cluster, self._name, self._flags, self._starts = cluster, name, flags, 0
        self._running, self._unacknowledged, self._loaded = {}, {}, {}
        self.start()

    def start(self):
        self._starts += 1
        self.up, self._beats, self._watches, self._listed = True, 0, {}, {}
        self._incarnation = f"{self._name}.{self._starts}.random"
        self._side = WorkerSide(
            self._cluster.redis, "year", self._name, self._incarnation, self._cluster.redis.exchange
        )

    def die(self):
        for attempt in self._running.values():
            attempt.end, attempt.state = self._cluster.now, "lost"
        self.up, self._running = False, {}

    def times(self):
        files = self._cluster.files.values()
        settling = (at + Watch.of(key).settle / MICRO for key in self._watches if self.up for at in files)
        return [*(each.end for each in self._running.values()), *(at for at in settling if at > self._cluster.now)]

    def beat(self):
        if self.up:
            self._beats += 1
            held = {key: round(each.start * MICRO) for key, each in (self._running | self._unacknowledged).items()}
            self._loaded = {key: at for key, at in self._loaded.items() if key in held}
            about = self._name, self._incarnation, self._beats, "up", self._flags, held, PROTOCOL
            self._side.beat(Beat(*about, loaded=self._loaded))

    def repeat_reports(self):
        self._listed = {}
        for key, attempt in self._unacknowledged.items():
            self._send_result(key, attempt)

    def _send_result(self, key, attempt):
        ended, started = round(attempt.end * MICRO), round(attempt.start * MICRO)
        about = key, attempt.state, ended, started, attempt.exit_code
        self._side.report(encode(Result(*about, output_bytes=0, loaded_at=self._loaded.get(key))))

    def report(self):
        for key in [key for key, attempt in self._running.items() if attempt.end <= self._cluster.now]:
            self._unacknowledged[key] = self._running.pop(key)
            self._send_result(key, self._unacknowledged[key])
        self.beat()
        self._listed = {}
        self._list_files()

    def _list_files(self):
        """Returns whether it had news."""
        news = False
        for key, mark in self._watches.items() if self.up and self._cluster.leader else ():
            glob, settle = Watch.of(key)
            files = [
                (path, str(at), round(at * MICRO))
                for path, at in self._cluster.files.items()
                if fnmatchcase(path, glob) and at + settle / MICRO <= self._cluster.now
            ]
            if files and self._listed.get(key) != mark:
                self._listed[key], news = mark, True
                self._side.report(encode(Listing(self._name, glob, files, settle)))
        return news

    def obey(self):
        """Returns whether the leader has something to hear at once. Only a rate needs a job's start so soon."""
        if not self.up:
            return False
        news, sent = False, self._cluster.leader.engine.attempts
        while key := self._side.next_attempt(False, 1) or self._side.next_attempt(True, 1):
            # A new leader offers again what it does not know to have begun.
            if (order := self._side.claim(key)) and key not in self._running | self._unacknowledged:
                self._begin(order)
                news |= key in sent and bool(sent[key].spec.uses)
        while directive := self._side.listen(1):
            self._watches = directive.watches
            for key in directive.drop:
                self._unacknowledged.pop(key, None)
            for key in self._running.keys() & directive.stop:
                self._running[key].end, self._running[key].state = self._cluster.now, "cancelled"
        return self._list_files() or news

    def _begin(self, order):
        now = self._cluster.now
        attempt = Attempt(
            *(order.tenant, first_name(order.jobnet), order.job, order.run, order.business_date),
            *(instant(order.scheduled_at), texts_of(order.params), order.work["run"], order.number, self._name, now),
            len(self._cluster.log),
        )
        takes, state = attempt.meant = self._cluster.outcome_of(attempt)
        if order.timeout and takes * MICRO > order.timeout:
            takes, state = order.timeout / MICRO, "error"
        elif state == "error":
            attempt.exit_code = 1
        attempt.end, attempt.state = now + takes, state
        self._running[order.attempt] = attempt
        self._cluster.log.append(attempt)
        self._side.report(encode(Began(order.attempt, round(now * MICRO))))
        if order.reports_load:
            self._loaded[order.attempt] = round(now * MICRO)
            self._side.report(encode(Loaded(order.attempt, round(now * MICRO))))
