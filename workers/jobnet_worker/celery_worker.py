"""The node as Celery's tools see it: a worker that answers remote control, and sends an event for each attempt.

Slots take their orders straight from Redis, so no job waits for this thread or fails with it.
"""

import json
import logging
import os
import threading
import time
from contextlib import suppress
from typing import Any

from celery.concurrency.base import BasePool
from celery.worker import WorkController, state
from celery.worker.consumer import Consumer

from jobnet_worker.app import make_app
from jobnet_worker.heartbeat import BEAT_SECONDS
from jobnet_worker.journal import Journal
from jobnet_worker.node import NodeConfig, SharedState
from jobnet_worker.pool import Pool
from jobnet_worker.remote_control import RemoteControl
from jobnet_worker.task_events import EventPipe

log = logging.getLogger(__name__)

RESTART_SECONDS = 5
LEAVING_SECONDS = 2


class PromptConsumer(Consumer):
    def ensure_connected(self, conn: Any) -> Any:
        """Celery's own pauses grow to half a minute, during which Flower would miss the node."""
        return conn.ensure_connection(
            interval_start=0.2, interval_step=0.2, interval_max=1, callback=state.maybe_shutdown
        )


class Controller(WorkController):
    owner: "CeleryWorker"
    consumer: Any

    def register_with_event_loop(self, hub: Any) -> None:
        """Celery calls this after each connection."""
        super().register_with_event_loop(hub)
        hub.add_reader(self.owner.events.reading_end, self._send_events)
        hub.call_repeatedly(BEAT_SECONDS, self.owner.control.update_state)
        self.owner.connected.set()

    def _send_events(self) -> None:
        for line in self.owner.events.read():
            for kind, fields in json.loads(line):
                self.consumer.event_dispatcher.send(kind, **fields)


class CeleryWorker:
    def __init__(
        self, config: NodeConfig, shared: SharedState, journal: Journal, pool: Pool, events: EventPipe
    ) -> None:
        self._config, self._shared = config, shared
        self.events, self.control = events, RemoteControl(config, shared, journal, pool)
        self.connected = threading.Event()
        self._app = make_app(config.address)
        self._thread = threading.Thread(target=self._run, name="celery", daemon=True)

    def start(self) -> None:
        self.control.install()
        self._thread.start()

    def _run(self) -> None:
        while state.should_stop is None:
            try:
                controller = Controller(
                    app=self._app,
                    hostname=self.control.hostname,
                    queues=[f"node.{self._config.name}"],
                    pool_cls=BasePool,
                    concurrency=1,
                    consumer_cls=PromptConsumer,
                    task_events=self._shared.watched,
                    without_gossip=True,
                    without_mingle=True,
                )
                controller.owner = self
                controller.start()
            except Exception:
                log.exception("Celery has failed.")
            if state.should_stop is None:
                log.error("Flower cannot see this node until Celery has started anew. Jobs go on.")
                time.sleep(RESTART_SECONDS)

    def stop(self) -> None:
        """It tells Flower that the node has left, if Redis answers soon."""
        state.should_stop = 0  # type: ignore[assignment]  # The exit code; Celery polls this.
        with suppress(BlockingIOError):
            os.write(self.events.writing_end, b"[]\n")
        self._thread.join(LEAVING_SECONDS)
