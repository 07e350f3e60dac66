"""`jobnet worker`: a Celery worker of jobnet's own app, which has no tasks and is a node."""

import logging
import signal
import threading
import time
from typing import Any

from celery.concurrency.base import BasePool
from celery.worker import WorkController, state
from celery.worker.consumer import Consumer

from jobnet_worker import install
from jobnet_worker.celery_node.node_process import NodeProcess
from jobnet_worker.celery_node.own_app import make_app

log = logging.getLogger(__name__)

RESTART_SECONDS = 5
LEAVING_SECONDS = 2


class PatientConsumer(Consumer):
    """Nothing that befalls it is a reason to stop the node."""

    def ensure_connected(self, conn: Any) -> Any:
        """Celery's own pauses grow to half a minute, during which Flower would miss the node."""
        return conn.ensure_connection(
            interval_start=0.2, interval_step=0.2, interval_max=1, callback=state.maybe_shutdown
        )

    def start(self) -> None:
        while True:
            try:
                return super().start()
            except Exception:
                log.exception("Flower cannot see this node until Celery has started anew. Jobs go on.")
                self.blueprint.restart(self)
                time.sleep(RESTART_SECONDS)


def serve(node: NodeProcess) -> int:
    """Returns the exit code, once a signal has drained the node. A second one cancels its jobs."""
    config = node.config
    app = make_app(config.address)
    install(app)
    worker: Any = WorkController(
        app=app,
        hostname=f"jobnet@{config.name}",
        queues=[f"node.{config.name}"],
        pool_cls=BasePool,
        concurrency=1,
        consumer_cls=PatientConsumer,
        task_events=False,
        without_gossip=True,
        without_mingle=True,
        own_node=node,
    )
    signals = []

    def on_signal(number: int, _: object) -> None:
        signals.append(number)
        if signals[1:]:
            node.cancel()
        else:
            node.drain()
            log.info("Signal again to cancel the running jobs.")

    for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
        if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:  # As under `nohup`.
            signal.signal(number, on_signal)
    # In a thread, so that the command ends with its node even if Celery hangs.
    celery = threading.Thread(target=worker.start, name="celery", daemon=True)
    celery.start()
    code = node.wait()
    celery.join(LEAVING_SECONDS)  # It tells Flower that the node has left, if Redis answers soon.
    return code
