"""The worker's main process: it keeps the pool, talks to the leader, and drains."""

import logging
import os
import signal
import threading
import time
from contextlib import closing, suppress
from functools import partial

import redis

from jobnet_worker.files import FileWatch
from jobnet_worker.heartbeat import BEAT_SECONDS, Heartbeat
from jobnet_worker.journal import Journal
from jobnet_worker.node import NodeConfig, SharedState, SlotStatus
from jobnet_worker.pool import Pool
from jobnet_worker.protocol import needs
from jobnet_worker.protocol.messages import Directive, encode
from jobnet_worker.protocol.worker_side import NameTaken, WorkerSide
from jobnet_worker.runners import fitness
from jobnet_worker.runners.app_host import AppHost
from jobnet_worker.runners.job import JobRunner
from jobnet_worker.slot import Slot
from jobnet_worker.slot_link import SlotLink
from jobnet_worker.task_events import EventPipe
from jobnet_worker.tenants import TenantGuard, TenantsShareAUser

log = logging.getLogger(__name__)

HEALTH_FILE = "healthy"
HEALTH_BYTES = 2048
ACKNOWLEDGEMENT_SECONDS = 10
CELERY_START_SECONDS = 3
GROWTH_SECONDS = 0.005
"""After a backlog was seen, for a slot to take it."""


class Worker:
    def __init__(self, config: NodeConfig) -> None:
        self._config = config
        self._tenants = TenantGuard(config)
        self._journal = Journal(config.folder)
        self._shared = SharedState(config.cap)
        self._link = self._connect(timeout=3)
        self._heartbeat = Heartbeat(config.name, config.flags, self._journal, self._shared, self._link, time.monotonic)
        self._heartbeat.trusted = self._tenants.trusted
        self._pool = Pool(config, self._shared, self._serve)
        self._heartbeat.has_processes = self._pool.has_processes
        self._heartbeat.probe_runners = partial(fitness.probe, config)
        self._events = EventPipe()
        self._files = FileWatch(config.name, config.workdir)
        self._stop_requests = 0
        self._refusal: Exception | None = None
        self._said_up = False

    def _connect(self, timeout: float) -> WorkerSide:
        address = self._config.address
        return WorkerSide(address.connect(timeout), address.namespace, self._config.name, self._journal.incarnation)

    def _serve(self, status: SlotStatus, lifeline: int) -> None:
        """In a slot's own process."""
        link = self._connect(timeout=2)
        runner = JobRunner(self._config, SlotLink(self._journal, self._shared, link, lifeline))
        Slot(self._journal, self._shared, status, link, runner, self._events.announce).serve()

    def run(self) -> None:
        """Until drained by SIGTERM or SIGINT. A second signal cancels the jobs that are still running."""
        config = self._config
        needs.check(config.address)
        with closing(AppHost(config)) as host:
            host.start()
            self._run_node()
        if self._refusal:
            raise self._refusal
        log.info("Node %s has stopped.", config.name)

    def _run_node(self) -> None:
        config = self._config
        self._heartbeat.beat()
        self._catch_signals()
        self._pool.maintain()
        # The first slots are forked before Celery is loaded, and are the smaller for it.
        from jobnet_worker.celery_worker import CeleryWorker

        celery = CeleryWorker(config, self._shared, self._journal, self._pool, self._events)
        celery.start()
        celery.connected.wait(CELERY_START_SECONDS)
        threading.Thread(
            target=self._files.run, args=[lambda found: self._link.report(*map(encode, found))], daemon=True
        ).start()
        self._heartbeat.ready = self._tenants.decided
        if not self._tenants.decided:
            log.info("This worker has secrets, so it asks the scheduler which tenants there are.")
        try:
            self._keep_talking()
        finally:
            self._shared.stop()
            with suppress(redis.RedisError, NameTaken):
                self._heartbeat.beat(last=True)
            (config.folder / HEALTH_FILE).unlink(missing_ok=True)
            celery.stop()
            self._pool.close()

    def _catch_signals(self) -> None:
        def on_signal(number: int, _: object) -> None:
            self._stop_requests += 1
            self._shared.stop()

        for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
            if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:  # As under `nohup`.
                signal.signal(number, on_signal)

    def _keep_talking(self) -> None:
        """Returns once the node has drained."""
        heartbeat = self._heartbeat
        failing, draining, idle_since = False, False, None
        while True:
            next_beat = time.monotonic() + BEAT_SECONDS
            if self._shared.stopping and not draining and not self._refusal:
                draining = True
                log.info("Draining: running jobs finish, and no more start. Signal again to cancel them.")
            try:
                self._pool.maintain()
                self._beat()
                if heartbeat.busy or heartbeat.holds_anything:
                    self._listen(next_beat)
                if failing:
                    log.info("The heartbeat is back.")
                failing = False
            except (NameTaken, TenantsShareAUser) as refusal:
                self._refusal = refusal
                self._shared.stop()
            except Exception as error:
                if not failing:
                    log.warning("The heartbeat fails: %s", error)
                failing = True
            if not heartbeat.busy:
                idle_since = idle_since or time.monotonic()
                unacknowledged = heartbeat.holds_anything and heartbeat.has_leader
                if not unacknowledged or time.monotonic() - idle_since > ACKNOWLEDGEMENT_SECONDS:
                    return
            time.sleep(max(0, next_beat - time.monotonic()))

    def _beat(self) -> None:
        if self._stop_requests > 1:
            for attempt in self._journal.attempts():
                self._heartbeat.stop(attempt)
        self._heartbeat.beat()
        if self._heartbeat.takes_work or self._shared.stopping:
            self._show_health()
        if self._heartbeat.takes_work and not self._heartbeat.problem and not self._said_up:
            self._said_up = True
            log.info("Node %s is up.", self._config.name)

    def _show_health(self) -> None:
        """The file is blank or names the problem. It is written in place, for which even a full disk has room."""
        with (
            suppress(OSError),
            open(os.open(self._config.folder / HEALTH_FILE, os.O_WRONLY | os.O_CREAT, 0o666), "wb") as file,
        ):
            file.write((self._heartbeat.problem or "").encode(errors="replace").ljust(HEALTH_BYTES))

    def _listen(self, until: float) -> None:
        while (wait := until - time.monotonic()) > 0.01:
            heard = self._link.listen(wait, self._pool.can_grow_for())
            if isinstance(heard, Directive):
                self._obey(heard)
            elif heard:
                self._pool.grow(heard)
                time.sleep(GROWTH_SECONDS)

    def _obey(self, directive: Directive) -> None:
        self._heartbeat.obey(directive)
        self._pool.follow_cap()
        self._files.watches = directive.watches if self._heartbeat.takes_work else {}
        if directive.tenants is not None and not self._refusal:
            self._tenants.learn(directive.tenants)
            self._heartbeat.trusted, self._heartbeat.ready = self._tenants.trusted, True
