"""Celery's consumer waits for ever on a connection that silently hangs, so it is made to open another."""

import time
from typing import Any

import redis
from celery import bootsteps

from jobnet_worker.heartbeat import BEAT_SECONDS, Heartbeat

DEAF_SECONDS = 4


def reconnect_when_deaf(heartbeat: Heartbeat) -> type[bootsteps.Step]:
    class ReconnectWhenDeaf(bootsteps.StartStopStep):
        def register_with_event_loop(self, consumer: Any, hub: Any) -> None:
            """Called for each connection. Celery takes a connection error from a timer as its own."""
            connected_at = time.monotonic()

            def check() -> None:
                if min(time.monotonic() - connected_at, heartbeat.behind_for) > DEAF_SECONDS:
                    raise redis.ConnectionError("messages wait, and none arrives")

            hub.call_repeatedly(BEAT_SECONDS, check)

    return ReconnectWhenDeaf
