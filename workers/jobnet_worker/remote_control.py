"""What a worker answers to Celery's remote control, which is how Flower and `inspect` talk to it.

Celery's own answers show the broker's settings, which hold a password for Unix sockets and Sentinel. Its commands on
pools, queues and time limits would go behind the leader's back.
"""

from dataclasses import dataclass
from functools import partial
from types import SimpleNamespace
from typing import Any

from celery.worker import control
from celery.worker import state as celery_state
from kombu.utils.functional import maybe_list

from jobnet_worker.journal import Journal
from jobnet_worker.node import NodeConfig, Running, SharedState
from jobnet_worker.pool import Pool

TASK = "jobnet.job"
_HARMLESS = ("ping", "clock", "heartbeat", "active_queues", "reserved", "revoked", "scheduled")
_panel: Any = control.Panel
_STOCK = dict(_panel.data)


@dataclass(eq=False)
class Request:
    """A running attempt, in the place of one of Celery's requests."""

    running: Running
    hostname: str
    pid: int
    task = SimpleNamespace(acks_late=False)
    """Celery reads this when it loses its connection."""

    @property
    def id(self) -> str:
        return self.running.attempt

    def info(self, safe: bool = False) -> dict[str, Any]:
        return {
            "id": self.id,
            "name": self.running.name,
            "args": [f"run {self.running.run}"],
            "kwargs": {},
            "type": TASK,
            "hostname": self.hostname,
            "time_start": self.running.started_at / 1e6,
            "acknowledged": True,
            "delivery_info": {},
            "worker_pid": self.pid,
        }


class RemoteControl:
    def __init__(self, config: NodeConfig, shared: SharedState, journal: Journal, pool: Pool) -> None:
        self._config, self._shared, self._journal, self._pool = config, shared, journal, pool
        self.hostname = f"jobnet@{config.name}"
        self._requests: dict[str, Request] = {}

    def install(self) -> None:
        _panel.data.clear()
        _panel.data.update(
            {name: _STOCK[name] for name in _HARMLESS},
            conf=self._conf,
            stats=self._stats,
            active=self._active,
            query_task=self._query_task,
            registered=lambda state, **_: [TASK],
            revoke=self._revoke,
            enable_events=partial(self._switch_events, True),
            disable_events=partial(self._switch_events, False),
        )

    def update_state(self) -> None:
        """Celery's own heartbeat counts from its state, which holds requests only weakly."""
        found = ((each.status.running(), each.pid) for each in self._pool.processes)
        self._requests = {running.attempt: Request(running, self.hostname, pid) for running, pid in found if running}
        active: Any = celery_state.active_requests
        active.clear()
        active.update(self._requests.values())
        celery_state.all_total_count[0] = celery_state.total_count[TASK] = self._pool.attempts

    def _switch_events(self, on: bool, state: Any, **_: Any) -> Any:
        self._shared.watched = on
        return _STOCK["enable_events" if on else "disable_events"](state)

    def _conf(self, state: Any, **_: Any) -> dict[str, Any]:
        return {name: value for name, value in _STOCK["conf"](state).items() if not name.startswith("broker_")}

    def _stats(self, state: Any, **_: Any) -> dict[str, Any]:
        self.update_state()
        pool, pids = self._pool, [each.pid for each in self._pool.processes]
        stats = {**_STOCK["stats"](state), "broker": {"transport": "redis"}}
        stats["pool"] = {"implementation": "jobnet_worker.pool:Pool", "max-concurrency": pool.most, "processes": pids}
        if self._config.autoscale:
            stats["autoscaler"] = {"max": pool.most, "min": pool.fewest, "current": len(pids)}
        return stats

    def _active(self, state: Any, **_: Any) -> list[dict[str, Any]]:
        self.update_state()
        return [request.info() for request in self._requests.values()]

    def _query_task(self, state: Any, ids: Any, **_: Any) -> dict[str, tuple[str, dict[str, Any]]]:
        return {request.id: ("active", request.info()) for request in self._find(ids)}

    def _revoke(self, state: Any, task_id: Any, terminate: bool = False, **_: Any) -> dict[str, str]:
        """The job is stopped through the journal, whichever signal is named. Only `terminate` stops it."""
        attempts = [request.id for request in self._find(task_id)] if terminate else []
        for attempt in attempts:
            self._journal.interrupt(attempt)
        return {"ok": f"terminate: {', '.join(attempts) or 'tasks unknown'}"}

    def _find(self, ids: Any) -> list[Request]:
        self.update_state()
        return [self._requests[each] for each in maybe_list(ids) or () if each in self._requests]
