"""The bootsteps by which a Celery worker starts, shows and stops its node."""

from __future__ import annotations

import logging
import threading
import time
from typing import TYPE_CHECKING, Any

from celery import bootsteps, signals
from celery.utils.nodenames import node_format
from celery.worker import state

from jobnet_worker.celery_node import flags

if TYPE_CHECKING:
    from jobnet_worker.celery_node.node_process import NodeProcess
    from jobnet_worker.celery_node.remote_control import RemoteControl
    from jobnet_worker.node import NodeConfig

log = logging.getLogger(__name__)

CONNECTING_SECONDS = 3
"""A node waits this long for its worker to reach the broker, so that Flower sees its first jobs. Then it goes ahead."""


def add_to(app: Any) -> None:
    app.user_options["worker"].update(flags.OPTIONS)
    app.steps["worker"].add(NodeStep)
    app.steps["consumer"].add(ShowStep)


class NodeStep(bootsteps.StartStopStep):
    label = "jobnet"
    requires = ("celery.worker.components:Pool",)

    def __init__(self, worker: Any, own_node: NodeProcess | None = None, **options: Any) -> None:
        """`jobnet worker` makes its node before it loads Celery, and gives that as `own_node`."""
        self._own_node, self._given = own_node, flags.given_in(options, worker.hostname)
        self.enabled = bool(own_node or self._given)
        worker.jobnet_control = None

    def create(self, worker: Any) -> Any:
        """No step has started yet, so a node that is refused leaves nothing to stop."""
        from jobnet_worker import linux
        from jobnet_worker.celery_node.node_process import NodeProcess
        from jobnet_worker.celery_node.remote_control import RemoteControl

        linux.hide_from_own_user()  # Its environment has the URL of Redis, and jobs may run as its user.
        self._node = self._own_node or NodeProcess(_config_of(self._given, worker))
        if not self._node.has_started():
            raise SystemExit(self._node.wait())
        self._control = worker.jobnet_control = RemoteControl(self._node, worker, is_all_of_it=bool(self._own_node))
        signals.worker_shutting_down.connect(self._on_signal)
        if hasattr(worker, "wait_for_soft_shutdown"):  # From Celery 5.5 on.
            self._soften(worker)
        return self._node

    def start(self, worker: Any) -> None:
        self._control.start(CONNECTING_SECONDS)
        threading.Thread(target=self._stop_with_the_node, name="jobnet-watch", daemon=True).start()

    def info(self, worker: Any) -> Any:
        return self._control.stats()

    def close(self, worker: Any) -> None:
        """Celery closes all steps before it waits for any, so tasks and jobs drain side by side."""
        self._node.drain()

    def stop(self, worker: Any) -> None:
        worker.exitcode = self._node.wait() or worker.exitcode
        self._control.stop()

    def terminate(self, worker: Any) -> None:
        self._node.cancel()
        self.stop(worker)

    def _on_signal(self, how: str, **_: Any) -> None:
        """This is at once, where `close` waits for a `solo` pool's task or a broker's next try."""
        self._node.cancel() if how == "Cold" else self._node.drain()

    def _soften(self, worker: Any) -> None:
        """Give jobs the `worker_soft_shutdown_timeout` too. Celery has no signal for it, and waits only for tasks."""
        wait_for_tasks = worker.wait_for_soft_shutdown

        def wait_for_both() -> None:
            self._node.drain()
            until = time.monotonic() + worker.app.conf.worker_soft_shutdown_timeout
            wait_for_tasks()
            self._node.wait(until)
            self._node.cancel()

        worker.wait_for_soft_shutdown = wait_for_both

    def _stop_with_the_node(self) -> None:
        """With no node it would look well and run no job. Whatever restarts the worker then brings both back."""
        code = self._node.wait()
        if state.should_stop is None and state.should_terminate is None:
            if code:
                log.error("The worker stops, since its node has ended with exit code %d.", code)
            state.should_stop = code  # type: ignore[assignment]


class ShowStep(bootsteps.StartStopStep):
    """Celery starts this anew with each connection to the broker."""

    label = "jobnet"
    requires = ("celery.worker.consumer.heart:Heart", "celery.worker.consumer.control:Control")

    def start(self, consumer: Any) -> None:
        control: RemoteControl | None = consumer.controller.jobnet_control
        if control:
            control.connected(consumer)


def _config_of(given: dict[str, Any], worker: Any) -> NodeConfig:
    from dataclasses import replace

    from jobnet.errors import JobnetError
    from jobnet.service.node_options import NodeOptions
    from jobnet_worker import logs

    log_file = node_format(worker.logfile, worker.hostname) if worker.logfile else None
    try:
        config = NodeOptions(**given).config()
    except JobnetError as error:
        logs.refuse(str(error), log_file)
        raise SystemExit(error.exit_code) from None
    autoscale = worker.options.get("autoscale")
    most = max(map(int, autoscale.split(",") if isinstance(autoscale, str) else autoscale or [worker.concurrency]))
    return replace(
        config, include=list(worker.include or ()), log_file=log_file, stands_for_app=False, first_index=most
    )
