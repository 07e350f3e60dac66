"""Adds the node's jobs to what a Celery worker tells Flower and `inspect`: its answers, heartbeats and task events."""

import json
import logging
import threading
from collections.abc import Callable
from functools import partial
from typing import Any
from uuid import UUID

from celery.worker import control, state
from kombu.utils.functional import maybe_list

from jobnet_worker.celery_node.node_process import NodeProcess
from jobnet_worker.node import Running

log = logging.getLogger(__name__)

TASK = "jobnet.job"
LEAVING_SECONDS = 1
_HARMLESS = ("ping", "clock", "heartbeat", "active_queues", "reserved", "revoked", "scheduled")
_NO_ANSWER = {"running": [], "attempts": 0, "pool": {}}
_panel: Any = control.Panel


class RemoteControl:
    def __init__(self, node: NodeProcess, worker: Any, is_all_of_it: bool) -> None:
        """`is_all_of_it` says that the worker has no tasks, and that its broker is the cluster's Redis."""
        self._node, self._worker, self._is_all_of_it = node, worker, is_all_of_it
        self._connected = threading.Event()
        self._thread: threading.Thread | None = None
        stock = dict(_panel.data)
        ours: dict[str, Callable[..., Any]] = {
            "active": self._active,
            "query_task": self._query_task,
            "registered": self._registered,
            "revoke": self._revoke,
            "enable_events": self._switch_events,
            "disable_events": self._switch_events,
        }
        if is_all_of_it:
            # Celery's own answers show the broker's settings, which hold a password for Unix sockets and Sentinel.
            # Its commands on pools, queues and time limits would go behind the leader's back.
            ours |= {"conf": _conf_without_broker, "stats": _stats_without_broker}
            _panel.data.clear()
            _panel.data.update((name, stock[name]) for name in _HARMLESS)
        _panel.data.update((name, partial(answer, stock[name])) for name, answer in ours.items())

    def start(self, patience: float) -> None:
        """Let the node take work once the worker is connected, or after so many seconds without."""

        def run() -> None:
            self._connected.wait(patience)
            self._node.ask("go", seconds=None)
            self._publish_events()

        self._thread = threading.Thread(target=run, name="jobnet-events", daemon=True)
        self._thread.start()

    def stop(self) -> None:
        """Once the node has ended. Its last events still go out, if the broker answers soon."""
        if self._thread:
            self._thread.join(LEAVING_SECONDS)

    def connected(self, consumer: Any) -> None:
        if consumer.heart:
            consumer.heart.eventer = _CountingJobs(consumer.heart.eventer, self._status)
        self._follow_events(consumer)
        self._connected.set()

    def stats(self) -> dict[str, Any]:
        status, config = self._status(), self._node.config
        node = {"pool": status["pool"]} | ({"autoscaler": status["autoscaler"]} if "autoscaler" in status else {})
        total = {**state.total_count, TASK: status["attempts"]}
        return {"total": total, "jobnet": {"node": config.name, **node}}

    def _status(self) -> dict[str, Any]:
        return dict(self._node.ask("status") or _NO_ANSWER)

    def _jobs(self) -> dict[str, dict[str, Any]]:
        """Each running attempt as Celery describes a request, by its id there."""
        found = {}
        for pid, *values in self._status()["running"]:
            running = Running(*values)
            task_id = str(UUID(running.attempt))
            found[task_id] = {
                "id": task_id,
                "name": running.name,
                "args": [f"run {running.run}"],
                "kwargs": {},
                "type": TASK,
                "hostname": self._worker.hostname,
                "time_start": running.started_at / 1e6,
                "acknowledged": True,
                "delivery_info": {},
                "worker_pid": pid,
            }
        return found

    def _active(self, stock: Any, panel: Any, **options: Any) -> Any:
        return [*stock(panel, **options), *self._jobs().values()]

    def _query_task(self, stock: Any, panel: Any, ids: Any, **options: Any) -> Any:
        jobs = self._jobs()
        return stock(panel, ids, **options) | {
            each: ("active", jobs[each]) for each in maybe_list(ids) or () if each in jobs
        }

    def _registered(self, stock: Any, panel: Any, **options: Any) -> Any:
        return [TASK] if self._is_all_of_it else [*stock(panel, **options), TASK]

    def _revoke(self, stock: Any, panel: Any, task_id: Any, terminate: bool = False, **options: Any) -> Any:
        """A job is stopped through the journal, whichever signal is named. Only `terminate` stops it."""
        jobs, ids = self._jobs(), maybe_list(task_id) or ()
        stopped = [each for each in ids if each in jobs and terminate]
        self._node.ask("interrupt", [UUID(each).hex for each in stopped])
        tasks = [each for each in ids if each not in jobs and not self._is_all_of_it]
        if tasks:
            answer = stock(panel, tasks, terminate, **options)
        return answer if tasks and not stopped else {"ok": f"terminate: {', '.join(stopped) or 'tasks unknown'}"}

    def _switch_events(self, stock: Any, panel: Any, **options: Any) -> Any:
        answer = stock(panel, **options)
        self._follow_events(panel.consumer)
        return answer

    def _follow_events(self, consumer: Any) -> None:
        """Slots write events only while the worker sends its own tasks', since they cost throughput."""
        sender = consumer.event_dispatcher
        self._node.ask("watch", bool(sender and sender.enabled and (not sender.groups or "task" in sender.groups)))

    def _publish_events(self) -> None:
        """On a connection of its own, since Celery's rests during a warm shutdown and a `solo` pool's task."""
        app, sender = self._worker.app, None
        for line in self._node.events.makefile("rb"):
            try:
                if sender is None:
                    sender = app.events.Dispatcher(
                        app.connection_for_write(heartbeat=0), self._worker.hostname, buffer_while_offline=False
                    )
                for kind, fields in json.loads(line):
                    sender.send(kind, retry=True, retry_policy={"max_retries": 1}, **fields)
            except Exception as error:
                log.debug("An event was not sent: %s", error)


class _CountingJobs:
    """Stands for the sender of a worker's heartbeats, which count its active and its processed tasks."""

    def __init__(self, sender: Any, status: Callable[[], dict[str, Any]]) -> None:
        self._sender, self._status = sender, status

    def __getattr__(self, name: str) -> Any:
        return getattr(self._sender, name)

    def send(self, kind: str, active: int, processed: int, **fields: Any) -> Any:
        status = self._status()
        return self._sender.send(
            kind, active=active + len(status["running"]), processed=processed + status["attempts"], **fields
        )


def _conf_without_broker(stock: Any, panel: Any, **_: Any) -> dict[str, Any]:
    return {name: value for name, value in stock(panel).items() if not name.startswith("broker_")}


def _stats_without_broker(stock: Any, panel: Any, **_: Any) -> dict[str, Any]:
    """The node's pool stands in for Celery's, which has no process."""
    stats = stock(panel)
    return {**stats, "broker": {"transport": "redis"}} | {
        key: each for key, each in stats["jobnet"].items() if key != "node"
    }
