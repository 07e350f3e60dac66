"""What a worker answers to Celery's remote control, which is how Flower talks to it.

Celery's own answers show the broker's settings, which hold a password for Unix sockets and Sentinel. Its commands on
pools, queues and time limits would kill jobs or break caps behind the leader's back.
"""

from typing import Any

from celery.worker import control

_HARMLESS = (
    *("ping", "clock", "heartbeat", "enable_events", "disable_events"),
    *("active", "active_queues", "query_task", "registered", "reserved", "revoked", "scheduled"),
)
_panel: Any = control.Panel
_STOCK = dict(_panel.data)


def restrict() -> None:
    _panel.data.clear()
    _panel.data.update({name: _STOCK[name] for name in _HARMLESS}, conf=_conf, stats=_stats, revoke=_revoke)


def _conf(state: Any, **_: Any) -> dict[str, Any]:
    return {name: value for name, value in _STOCK["conf"](state).items() if not name.startswith("broker_")}


def _stats(state: Any, **_: Any) -> dict[str, Any]:
    return {**_STOCK["stats"](state), "broker": {"transport": "redis"}}


def _revoke(state: Any, task_id: Any, terminate: bool = False, **_: Any) -> Any:
    """The job is stopped through its note. Any real signal would hit the pool process, and fail the job instead."""
    return _STOCK["revoke"](state, task_id, terminate=terminate, signal="SIGCONT")
