"""The worker's main process: Celery's consumer, a heartbeat thread beside it, and draining."""

import gc
import logging
import os
import signal
import threading
import time
import warnings
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any

import redis
from billiard.einfo import Traceback
from billiard.reduction import ForkingPickler
from celery import Celery, signals
from celery.exceptions import Ignore
from celery.worker import state
from kombu.transport.virtual import QoS

from jobnet_worker.app import make_app
from jobnet_worker.execution import Execution
from jobnet_worker.files import FileWatch
from jobnet_worker.heartbeat import BEAT_SECONDS, Heartbeat
from jobnet_worker.journal import Journal
from jobnet_worker.node import NodeConfig, SharedState
from jobnet_worker.pool import PoolSizer, PromptConsumer
from jobnet_worker.protocol.keys import QUEUELESS_TASK, TASK, queue_of
from jobnet_worker.protocol.messages import encode
from jobnet_worker.protocol.worker_side import NameTaken, WorkerSide
from jobnet_worker.runners.job import JobRunner
from jobnet_worker.slot_link import SlotLink

log = logging.getLogger(__name__)

HEALTH_FILE = "healthy"
ACKNOWLEDGEMENT_SECONDS = 10
STALLED_BEATS = 120
"""A worker that reaches Redis this often in a row and still takes no messages drains, and exits with 1."""
SHUTDOWN_SECONDS = 20


class JobFailed(Exception):
    """How a failed job shows in Flower. It carries no text of the user's."""


class Worker:
    def __init__(self, config: NodeConfig) -> None:
        self._config = config
        self._journal = Journal(config.folder)
        self._shared = SharedState(config.cap)
        self._link = self._connect(timeout=3)
        self._heartbeat = Heartbeat(config.name, config.flags, self._journal, self._shared, self._link, time.monotonic)
        self._files = FileWatch(config.name, config.workdir)
        self._stop_requests = self._stalled_beats = 0
        self._broken = False
        self._under_nohup = signal.getsignal(signal.SIGHUP) == signal.SIG_IGN
        self._refusal: NameTaken | None = None
        self._over = threading.Event()
        self._talk = threading.Thread(target=self._keep_talking, name="heartbeat", daemon=True)

    def _connect(self, timeout: float) -> WorkerSide:
        address = self._config.address
        return WorkerSide(address.connect(timeout), address.namespace, self._journal.incarnation)

    def run(self) -> None:
        """Until drained by SIGTERM or SIGINT. A second signal cancels the jobs that are still running."""
        config = self._config
        JobRunner(config, SlotLink(self._journal, self._shared, self._link)).check_app()
        self._heartbeat.beat()
        app = make_app(config.address)
        _adjust_celery(app)

        def execute(task: Any) -> str:
            return self._execute(task)

        for name in (TASK, QUEUELESS_TASK):
            app.task(name=name, bind=True, throws=(JobFailed,))(execute)
        PoolSizer.config, PoolSizer.shared, PoolSizer.heartbeat = config, self._shared, self._heartbeat
        signals.setup_logging.connect(_keep_our_logging)
        signals.worker_ready.connect(self._on_ready)
        signals.task_revoked.connect(self._on_revoked)
        least = max(1, min(config.autoscale[1], config.cap) if config.autoscale else config.cap)
        try:
            celery = app.Worker(
                hostname=f"jobnet@{config.name}",
                queues=[queue_of(config.name)],
                pool_cls="prefork",
                autoscale=(max(config.cap, 1), least),
                autoscaler_cls=PoolSizer,
                consumer_cls=PromptConsumer,
                without_gossip=True,
                without_mingle=True,
                quiet=True,
            )
            # Pool processes then share these objects' pages, and no collection walks them.
            gc.freeze()
            celery.start()
        finally:
            self._leave()
        if self._refusal:
            raise self._refusal
        if celery.exitcode or self._broken:
            raise SystemExit(1)  # The log says why.

    def _leave(self) -> None:
        self._shared.stop()
        self._over.set()
        if self._talk.is_alive():
            self._talk.join()
        self._sign_off()

    def _sign_off(self) -> None:
        with suppress(redis.RedisError, NameTaken):
            self._heartbeat.beat(last=True)
        (self._config.folder / HEALTH_FILE).unlink(missing_ok=True)
        log.info("Node %s has stopped.", self._config.name)

    def _on_ready(self, **_: Any) -> None:
        for number in (signal.SIGTERM, signal.SIGINT):
            signal.signal(number, self._on_signal)
        signal.signal(signal.SIGHUP, _carry_on if self._under_nohup else self._on_signal)
        self._heartbeat.loop_turned()
        self._talk.start()
        threading.Thread(
            target=self._files.run, args=[lambda found: self._link.report(encode(found))], daemon=True
        ).start()
        log.info("Node %s is up.", self._config.name)

    def _on_signal(self, number: int, _: object) -> None:
        self._stop_requests += 1
        self._shared.stop()

    def _on_revoked(self, request: Any, **_: Any) -> None:
        self._journal.stop(request.id)

    def _keep_talking(self) -> None:
        failing, draining, idle_since = False, False, None
        while not self._over.is_set():
            next_beat = time.monotonic() + BEAT_SECONDS
            try:
                self._talk_once(next_beat)
                if failing:
                    log.info("The heartbeat is back.")
                failing = False
            except NameTaken as refusal:
                self._refusal = refusal
                self._shared.stop()
            except Exception as error:
                if not failing:
                    log.warning("The heartbeat fails: %s", error)
                failing = True
            if self._shared.stopping and not draining:
                draining = True
                log.info("Draining: running jobs finish, and no more start. Signal again to cancel them.")
            if not self._heartbeat.busy:
                idle_since = idle_since or time.monotonic()
                unacknowledged = self._heartbeat.holds_anything and self._heartbeat.has_leader
                if not unacknowledged or time.monotonic() - idle_since > ACKNOWLEDGEMENT_SECONDS:
                    state.should_stop = 0  # type: ignore[assignment]  # The exit code; Celery polls this.
                if time.monotonic() - idle_since > ACKNOWLEDGEMENT_SECONDS + SHUTDOWN_SECONDS:
                    log.error("Celery does not shut down. No job runs, so the worker exits without it.")
                    self._sign_off()
                    os._exit(1)
            self._over.wait(next_beat - time.monotonic())

    def _talk_once(self, until: float) -> None:
        if self._stop_requests > 1:
            for attempt in self._journal.attempts():
                self._heartbeat.stop(attempt)
        stalled_beats, self._stalled_beats = self._stalled_beats, 0
        self._heartbeat.beat()
        self._stalled_beats = 0 if self._heartbeat.consuming else stalled_beats + 1
        if self._stalled_beats == STALLED_BEATS:
            log.error("Redis answers, but Celery takes no messages. The worker stops, so that it can be started anew.")
            self._broken = True
            self._shared.stop()
        if self._heartbeat.consuming or self._shared.stopping:
            with suppress(OSError):
                Path(self._config.folder, HEALTH_FILE).touch()
        while (wait := until - time.monotonic()) > 0.01 and (directive := self._link.directive(wait)):
            self._heartbeat.obey(directive)
            self._files.watches = self._heartbeat.watches

    @cached_property
    def _execution(self) -> Execution:
        """Made in each pool process."""
        link = self._connect(timeout=2)
        return Execution(
            self._journal, self._shared, link, JobRunner(self._config, SlotLink(self._journal, self._shared, link)).run
        )

    def _execute(self, task: Any) -> str:
        # A TERM sent to the whole process group means "drain", and Celery's revocation reaches the job as a note.
        before = signal.signal(signal.SIGTERM, _carry_on)
        try:
            result = self._execution.take(task.request.id, task.name == QUEUELESS_TASK)
        finally:
            signal.signal(signal.SIGTERM, before)
        if result is None:
            raise Ignore
        if result.state not in ("finished", "warning"):
            raise JobFailed(
                result.state if result.exit_code is None else f"{result.state}, exit code {result.exit_code}"
            )
        return result.state


def _adjust_celery(app: Celery) -> None:
    # Its objection to root is pickle, which this app refuses; and `--run-as` needs root.
    warnings.filterwarnings("ignore", "You're running the worker with superuser")
    # This touches only late acknowledgements, which this app does not use. Left off, it warns at each reconnection.
    app.conf.worker_cancel_long_running_tasks_on_connection_loss = True
    # The leader sends lost messages again. kombu would try to put them back, and dump them to a file if it cannot.
    QoS.restore_at_shutdown = False
    # With its frames, a pool process's word of a failure takes several writes. Celery forgets a half-read one when it
    # reconnects, and can never read that pipe again.
    ForkingPickler.register(Traceback, lambda _: (type(None), ()))  # type: ignore[attr-defined]


def _carry_on(number: int, _: object) -> None:
    """Unlike SIG_IGN, a handler is not inherited by jobs."""


def _keep_our_logging(**_: Any) -> None:
    """Celery leaves logging alone when this signal has a receiver."""
