"""The scheduler process: stand by, lead, and after any failure stand by again."""

import gc
import logging
import os
import socket
import time
from contextlib import suppress

import redis

from jobnet.engine.facts import FactsUnavailable
from jobnet.engine.messages import Changes
from jobnet.engine.records import Ids
from jobnet.errors import JobnetError, Unreachable
from jobnet.service.alerts import AlertSender
from jobnet.service.leader import Leader, Resources
from jobnet.service.lease import LEASE_SECONDS, Lease
from jobnet.service.liveness import SchedulerLiveness
from jobnet.service.lookout import Lookout, StandingStill, Undecided, own_nodes
from jobnet.service.retention import Pruner
from jobnet.service.schedule_requests import CarryOut, RequestedSchedules
from jobnet.service.step_size import LONG_PASS_SECONDS
from jobnet.service.watch_process import WatchProcess
from jobnet.settings import Settings, redis_unreachable
from jobnet.store import cluster, schema
from jobnet.store.catalog import Catalog
from jobnet.store.database import Database
from jobnet.store.leader_store import Superseded
from jobnet.timing.instants import SECOND
from jobnet_worker.protocol import needs
from jobnet_worker.protocol.election import Deposed
from jobnet_worker.protocol.leader_side import LeaderSide

log = logging.getLogger(__name__)
run_log = logging.getLogger("jobnet.runs")

STANDBY_SECONDS = 0.1
RETRY_SECONDS = 0.3
STILL_SECONDS = 0.5
LOOK_SECONDS = 1
LEADER_LOOK_SECONDS = 10
LONGEST_WAIT_SECONDS = 0.25
REDIS_TICK_SECONDS = 0.11
"""An idle Redis notices that a blocking read has timed out only on its next tick, so the last stretch is polled."""
RUNS_LOGGED_IN_A_PASS = 20
TROUBLE = ("error", "missed")


class Scheduler:
    def __init__(self, settings: Settings, carry_out_requests: CarryOut) -> None:
        self._carry_out_requests = carry_out_requests
        self._settings, self._address = settings, settings.redis()
        self._database = Database(settings.database())
        self._link = LeaderSide(self._address.connect(), self._address.namespace)
        name = f"{socket.gethostname()}:{os.getpid()}"
        self._resources = Resources(
            name,
            self._database,
            Catalog(),
            self._link,
            Ids(),
            time.monotonic,
            settings.node_lease,
            settings.node_forget,
        )
        self._liveness = SchedulerLiveness(settings)
        self._lookout = Lookout(self._database, self._link, settings.node_lease, time.monotonic, own_nodes(settings))
        self._look_at = 0.0
        self._stopping = False
        self._last_said = ""

    def stop(self) -> None:
        """Safe in a signal handler."""
        self._stopping = True

    def run(self) -> None:
        """Raises if it cannot start. Once started, it outlasts any outage."""
        schema.prepare(self._database, upgrade=True)
        try:
            needs.check(self._address)
        except needs.Unsuitable as lack:
            raise JobnetError(str(lack)) from None
        except redis.RedisError as error:
            raise redis_unreachable(self._address, error) from None
        # A pass frees what it makes by itself, and frequent collections would walk every waiting run.
        gc.freeze()
        gc.set_threshold(20_000, 20, 50)
        while not self._stopping:
            self._liveness.beat()
            try:
                if awaited := self._awaited():
                    self._say(logging.INFO, f"Waiting for {awaited}.")
                    time.sleep(STANDBY_SECONDS)
                elif self._link.election.acquire(LEASE_SECONDS):
                    self._look_at = 0
                    self._lead()
                else:
                    self._say(logging.INFO, "Standing by: another scheduler leads.")
                    time.sleep(STANDBY_SECONDS)
            except Undecided as error:
                self._say(logging.INFO, str(error))
                time.sleep(STANDBY_SECONDS)
            except StandingStill as error:
                self._say(logging.ERROR, str(error))
                time.sleep(STILL_SECONDS)
            except (Deposed, Superseded) as error:
                self._say(logging.WARNING, f"No longer leading: {error}.")
            except (redis.RedisError, Unreachable, FactsUnavailable) as error:
                said = redis_unreachable(self._address, error) if isinstance(error, redis.RedisError) else error
                self._say(logging.ERROR, f"{said} Trying again.")
                if not isinstance(error, redis.RedisError):
                    self._count_failure(error)
                time.sleep(RETRY_SECONDS)
            except (ClustersMixed, schema.SchemaTooNew):
                raise
            except Exception as error:
                log.exception("A pass failed. Taking over afresh.")
                self._count_failure(error)
                time.sleep(RETRY_SECONDS)
        log.info("The scheduler has stopped.")

    def _count_failure(self, error: Exception) -> None:
        """So that `status` fails while passes keep failing. An outage leaves no count, and shows by itself."""
        cause = error if isinstance(error, Unreachable) else error.__cause__ or error
        with suppress(Unreachable), self._database.read() as connection:
            cluster.count_failure(connection, ascii(getattr(cause, "orig", cause))[:500])

    def _awaited(self) -> str | None:
        """Returns what must happen before it may lead. A standby asks once a second, and a new leader once more."""
        if time.monotonic() < self._look_at:
            return None
        with self._database.read() as connection:
            seen = self._lookout.check(connection)
            self._check_namespace(seen.past.database_id)
            awaited = self._lookout.awaits(connection, seen)
        self._look_at = 0 if awaited else time.monotonic() + LOOK_SECONDS
        return awaited

    def _check_namespace(self, database_id: str) -> None:
        if not self._link.belongs_to(database_id):
            namespace = self._address.namespace
            raise ClustersMixed(
                f"Namespace {namespace} in Redis at {self._address} belongs to another database. Give this cluster its "
                f"own JOBNET_NAMESPACE or, if that database is gone for good, delete the key {namespace}:database."
            )

    def _say(self, level: int, sentence: str) -> None:
        if sentence != self._last_said:
            self._last_said = sentence
            log.log(level, sentence)

    def _lead(self) -> None:
        with Lease(self._link.election) as lease, self._database.read() as connection:
            seen = self._lookout.check(connection)
            if seen.past.recovery and seen.past.recovery.awaits_jobs and self._lookout.awaits(connection, seen):
                return  # The recovery came after its last look. With the lease held, no other can.
            leader = Leader(self._resources, connection)
            self._say(logging.INFO, f"Leading, as {self._resources.name}.")
            check_at = time.monotonic() + LEADER_LOOK_SECONDS
            with (
                AlertSender(self._database, self._settings.web_url) as sender,
                Pruner(self._database),
                RequestedSchedules(self._database, self._carry_out_requests),
                WatchProcess(self._database, self._settings.database(), sender.wake) as watch,
            ):
                while not self._stopping:
                    lease.progress()
                    self._liveness.beat()
                    if time.monotonic() >= check_at:
                        # Behind a pooler, a failover that has lost nothing does not end the term.
                        check_at = time.monotonic() + LEADER_LOOK_SECONDS
                        self._lookout.check(connection)
                    if changes := self._turn(leader):
                        _log_runs(changes)
                        watch.notice(changes)
                        if changes.alerts:
                            sender.wake()
            leader.run_pass(self._link.receive(0, leader.reports_wanted)[0], {"nodes"})
            leader.resign()

    def _turn(self, leader: Leader) -> Changes | None:
        if slack := leader.engine.slack:
            time.sleep(slack / SECOND)
        work, look = leader.idle_for()
        wait = min(work - REDIS_TICK_SECONDS, look, LONGEST_WAIT_SECONDS)
        if wait < 0.01 and min(work, look) > 0:
            wait = 0 if work < REDIS_TICK_SECONDS + 0.01 else 0.01
        reports, wakes = self._link.receive(wait, leader.reports_wanted)
        wakes -= leader.answered
        if reports or wakes or min(leader.idle_for()) <= 0:
            began = time.monotonic()
            changes = leader.run_pass(reports, wakes)
            if not self._database.postgresql and (took := time.monotonic() - began) > LONG_PASS_SECONDS / 2:
                # SQLite keeps no queue of writers, so a client gets its turn only in a gap between passes.
                time.sleep(min(took / 4, LONG_PASS_SECONDS))
            return changes
        if wait <= 0:
            time.sleep(0.002)
        return None


class ClustersMixed(JobnetError):
    """Two databases share one Redis namespace."""


def _log_runs(changes: Changes) -> None:
    """Trouble is always logged. The rest is in the history, and is logged on request."""
    chatty = run_log.isEnabledFor(logging.INFO)
    for run in changes.started[:RUNS_LOGGED_IN_A_PASS] if chatty else ():
        run_log.info("%s/%s started on %s (run %s).", run.tenant, run.jobnet, run.node or "no node", run.id)
    ended = [run for run in changes.runs.values() if run.ended_at and (chatty or run.state in TROUBLE)]
    for run in ended[:RUNS_LOGGED_IN_A_PASS]:
        level = logging.WARNING if run.state in TROUBLE else logging.INFO
        run_log.log(level, "%s/%s ended %s (run %s). %s", run.tenant, run.jobnet, run.state, run.id, run.detail or "")
    for cursor in changes.triggers.values():
        if cursor.error:
            log.error("Trigger %s of %s/%s is set aside: %s", cursor.key, cursor.tenant, cursor.jobnet, cursor.error)
