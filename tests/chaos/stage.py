"""Two schedulers and four workers on their own Redis and PostgreSQL, each worker behind a proxy."""

import sys
from contextlib import ExitStack
from pathlib import Path

import psycopg

from tests.chaos.load import BURST_NODE, BURST_TENANT, JOB_CAP, JOBNET_CAP, NODES
from tests.chaos.proxy import Proxy
from tests.harness.cluster import JOBNET, Cluster
from tests.harness.servers import PostgresServer, RedisServer
from tests.harness.waiting import until

LEASE_SECONDS = 8
SCHEDULERS = ("first", "second")
ROOT = Path(__file__).parents[2]


class Stage:
    def __init__(self, folder, without=None):
        self._folder = folder
        self._command = (sys.executable, "-m", "tests.chaos.launcher", without) if without else (JOBNET,)
        self.parts = {}
        """The current process of each scheduler and node."""
        self.losses, self.acknowledged = [], []
        """The restores of the database, and the ids of the load's submissions."""

    def __enter__(self):
        with ExitStack() as stack:
            self.redis, self.postgres = (
                stack.enter_context(RedisServer("--enable-debug-command", "local")),
                stack.enter_context(PostgresServer()),
            )
            self.proxies = {node: stack.enter_context(Proxy(self.redis.socket)) for node in NODES}
            self._database_url = self.postgres.new_database()
            self.cluster = Cluster(self._folder, self._database_url, self.redis.url, node_lease=f"{LEASE_SECONDS}s")
            stack.enter_context(self.cluster)
            self.cluster.env |= {"PYTHONPATH": str(ROOT), "TMPDIR": str(self._folder)}
            for name in (*SCHEDULERS, *NODES):
                self._launch(name)
            for name in self.parts:
                self._await(name)
            until(lambda: list(self.cluster.node_states().values()) == ["up"] * len(NODES), what="all nodes are up")
            self._stack = stack.pop_all()
        return self

    def __exit__(self, *_):
        self._stack.close()

    def _launch(self, name):
        if name in SCHEDULERS:
            arguments, env = ["scheduler"], {}
        else:
            tenant, jobnets = (BURST_TENANT, JOB_CAP) if name == BURST_NODE else ("default", JOBNET_CAP)
            arguments = ["worker", "--node", name, f"--tenant={tenant}", f"--jobnets={jobnets}", f"--jobs={JOB_CAP}"]
            env = {"JOBNET_REDIS_URL": self.proxies[name].url}
        self.parts[name] = self.cluster.start(*arguments, env=env, command=self._command)

    def _await(self, name):
        """As a service manager would, start it again if it gave up because a server was down just then."""

        def started():
            process = self.parts[name]
            over, log = process.poll() is not None, process.log.read_text()
            if over:
                assert "Cannot use" in log and "Traceback" not in log, log
                self._launch(name)
            return not over and any(words in log for words in ("is up", "Leading", "Standing by"))

        until(started, what=f"{name} has started", every=0.1)

    def restart(self, name):
        self.parts[name].wait()
        self._launch(name)
        self._await(name)

    def ask(self, query):
        """The rows, or None while the database is down."""
        try:
            with psycopg.connect(self._database_url) as connection:
                return connection.execute(query).fetchall()
        except psycopg.OperationalError:
            return None

    def leader(self, other_than=None):
        def found():
            [(leader,)] = self.ask("SELECT leader FROM jobnet_cluster") or [[None]]
            pid = (leader or "").rpartition(":")[2]
            return next((name for name in SCHEDULERS if str(self.parts[name].pid) == pid and name != other_than), None)

        return until(found, what="a scheduler leads", every=0.1)
