"""The node's main process: it keeps the pool, talks to the leader, and drains. `celery_node` starts it.

SIGTERM, SIGINT and SIGHUP drain it, however often they come, since a terminal and its worker may both send one. SIGQUIT
also cancels the jobs that are running.
"""

import logging
import os
import pickle
import signal
import socket
import sys
import threading
import time
from contextlib import closing, suppress
from functools import partial

import redis

from jobnet_worker import linux, logs, task_events
from jobnet_worker.files import FileWatch
from jobnet_worker.heartbeat import BEAT_SECONDS, Heartbeat
from jobnet_worker.journal import FolderInUse, Journal
from jobnet_worker.node import NodeConfig, SharedState, SlotStatus
from jobnet_worker.pool import Pool
from jobnet_worker.protocol import needs
from jobnet_worker.protocol.messages import Directive, encode
from jobnet_worker.protocol.worker_side import NameTaken, WorkerSide
from jobnet_worker.runners import fitness
from jobnet_worker.runners.app_host import AppHost
from jobnet_worker.runners.job import JobRunner
from jobnet_worker.runners.outcome import AppFailed, CannotRun
from jobnet_worker.slot import Slot
from jobnet_worker.slot_link import SlotLink
from jobnet_worker.tenants import TenantGuard, TenantsShareAUser
from jobnet_worker.worker_line import WorkerLine

log = logging.getLogger("jobnet_worker.main")  # As a script, its own name is __main__.

HEALTH_FILE = "healthy"
HEALTH_BYTES = 2048
ACKNOWLEDGEMENT_SECONDS = 10
GROWTH_SECONDS = 0.005
"""After a backlog was seen, for a slot to take it."""


class Node:
    def __init__(self, config: NodeConfig, line: socket.socket, events: int) -> None:
        """The Celery worker asks its questions on `line`, and reads the descriptor `events`."""
        self._config, self._line, self._events = config, line, events
        self._tenants = TenantGuard(config)
        self._journal = Journal(config.folder)
        self._shared = SharedState(config.cap)
        self._link = self._connect(timeout=3)
        self._heartbeat = Heartbeat(config.name, config.flags, self._journal, self._shared, self._link, time.monotonic)
        self._heartbeat.trusted = self._tenants.trusted
        self._pool = Pool(config, self._shared, self._serve)
        self._heartbeat.has_processes = self._pool.has_processes
        self._heartbeat.probe_runners = partial(fitness.probe, config)
        self._worker = WorkerLine(config, self._shared, self._journal, self._pool)
        self._files = FileWatch(config.name, config.workdir)
        self._cancelling = False
        self._refusal: Exception | None = None
        self._said_up = False

    def _connect(self, timeout: float) -> WorkerSide:
        address = self._config.address
        return WorkerSide(address.connect(timeout), address.namespace, self._config.name, self._journal.incarnation)

    def _serve(self, status: SlotStatus, lifeline: int) -> None:
        """In a slot's own process."""
        link = self._connect(timeout=2)
        runner = JobRunner(self._config, SlotLink(self._journal, self._shared, link, lifeline), status.index)
        Slot(self._journal, self._shared, status, link, runner, partial(task_events.announce, self._events)).serve()

    def run(self) -> None:
        """Returns once it has drained."""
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
        threading.Thread(target=self._worker.serve, args=[self._line], daemon=True).start()
        while not self._worker.may_work.wait(BEAT_SECONDS) and not self._shared.stopping:
            with suppress(redis.RedisError):
                self._heartbeat.beat()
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
            self._pool.close()

    def _catch_signals(self) -> None:
        def on_signal(number: int, _: object) -> None:
            self._cancelling |= number == signal.SIGQUIT
            self._shared.stop()

        for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP, signal.SIGQUIT):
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
                log.info("Draining: running jobs finish, and no more start.")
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
        if self._cancelling:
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


def main(config: NodeConfig, parent: int, line: int, events: int) -> int:
    """Returns the exit code, which is 2 where starting it again would not help."""
    linux.hide_from_own_user()
    linux.signal_on_parents_death(signal.SIGKILL)
    if os.getppid() != parent:
        return 1
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Until it has jobs, Ctrl-C just ends it.
    os.set_blocking(line, True)
    os.set_blocking(events, False)
    try:
        logs.start(config.log_format, config.log_level, config.log_file)
        Node(config, socket.socket(fileno=line), events).run()
    except redis.RedisError as error:
        refusal, code = config.address.failure(error), 1
    except (FolderInUse, NameTaken, needs.Unsuitable, AppFailed) as error:
        refusal, code = str(error), 1
    except (CannotRun, TenantsShareAUser) as error:
        refusal, code = str(error), 2
    except OSError as error:
        refusal, code = f"The worker cannot use {error.filename or config.folder}: {error.strerror}.", 1
    else:
        return 0
    logs.refuse(refusal, config.log_file)
    return code


if __name__ == "__main__":
    sys.exit(main(*pickle.load(sys.stdin.buffer)))
