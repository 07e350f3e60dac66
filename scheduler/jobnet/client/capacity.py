"""Nodes, tenants' shares, and the state of the cluster."""

import json
from dataclasses import dataclass
from datetime import datetime
from typing import Annotated, Any

import redis
from pydantic import Field
from sqlalchemy import Connection, func, select

from jobnet.client.base import is_leading
from jobnet.client.routes import Name, Words, route
from jobnet.client.schedules import Schedules
from jobnet.definitions.names import hint
from jobnet.engine.nodes import spec_of
from jobnet.engine.records import LIVE
from jobnet.errors import BadInput, NotFound
from jobnet.settings import redis_unreachable
from jobnet.store import bulk, inbox, rows, tables
from jobnet.store.applying import lock_tenant
from jobnet.timing.instants import to_datetime
from jobnet.views import moment


@dataclass
class Node:
    name: str
    state: str
    """`up`, `draining` or `down`, as the leader last stored it."""
    since: datetime
    jobnets: int
    hosted: int
    jobs: str
    job_cap: int
    """At this time of day."""
    running: int
    queued: int
    timezone: str
    groups: list[str]
    priority: int
    tenants: list[str]
    overridden: list[str]
    """The flags that `node set` has replaced."""


@dataclass
class TenantShare:
    name: str
    weight: float
    max_runs: int | None
    paused: bool
    resources: dict[str, int]


@dataclass
class Status:
    healthy: bool
    problem: str | None
    leader: str | None
    leader_seen_at: datetime | None
    nodes: dict[str, int]
    runs: dict[str, int]
    """The tenant's live runs, by state."""
    broken_triggers: list[str]
    unsent_alerts: int


_SHOWN = {"silent": "up", "stopping": "draining"}


class Capacity(Schedules):
    @route("GET", "nodes", "viewer")
    def nodes(self) -> list[Node]:
        """By name. A tenant's token sees those that may run its work."""
        with self._database.read() as connection:
            now, settings = self._database.now(connection), inbox.node_settings(connection)
            stored = connection.execute(select(tables.nodes).order_by(tables.nodes.c.name)).all()
        found = []
        for row in stored:
            overrides, drained = settings.get(row.name, ({}, False))
            flags = json.loads(row.flags) | overrides
            spec = spec_of(row.name, flags)
            if self.confined and not spec.serves(self.tenant, None):
                continue
            state = row.state if row.state in ("down", "stopping") else "draining" if drained else "up"
            found.append(
                Node(
                    row.name,
                    _SHOWN.get(state, state),
                    to_datetime(row.since),
                    spec.jobnets,
                    row.hosted,
                    str(spec.jobs.peak if flags.get("jobs") is None else flags["jobs"]),
                    spec.cap_at(now),
                    row.running,
                    row.queued,
                    flags.get("timezone") or "UTC",
                    sorted(spec.groups),
                    spec.priority,
                    sorted(spec.tenants & {self.tenant} if self.confined else spec.tenants),
                    sorted(overrides),
                )
            )
        return found

    @route("PATCH", "nodes/{name}", "cluster")
    def node_set(
        self,
        name: Name,
        *,
        jobnets: int | None = None,
        jobs: Words | int | None = None,
        timezone: Words | None = None,
        priority: int | None = None,
        groups: list[Name] | None = None,
        reset: bool = False,
        comment: Words | None = None,
    ) -> None:
        """Replace some of a node's flags, at once and across restarts. `reset` first goes back to the worker's own."""
        given = {"jobnets": jobnets, "jobs": jobs, "timezone": timezone, "priority": priority, "groups": groups}
        given = {flag: value for flag, value in given.items() if value is not None}
        if not given and not reset:
            raise BadInput("Nothing is changed: give a cap, a zone, a priority or groups, or reset the node.")
        self._change_node(name, "node set", comment, given, reset=reset)

    @route("POST", "nodes/{name}/drain", "cluster")
    def node_drain(self, name: Name, *, comment: Words | None = None) -> None:
        """The node finishes the runs that it hosts and takes no new work, across restarts, until `node_resume`."""
        self._change_node(name, "node drain", comment, {}, drained=True)

    @route("POST", "nodes/{name}/resume", "cluster")
    def node_resume(self, name: Name, *, comment: Words | None = None) -> None:
        """Undo `node_drain`."""
        self._change_node(name, "node resume", comment, {}, drained=False)

    def _change_node(
        self,
        name: str,
        action: str,
        comment: str | None,
        flags: dict[str, Any],
        reset: bool = False,
        drained: bool | None = None,
    ) -> None:
        with self._database.write() as connection:
            now, settings = self._database.hold_leader(connection), inbox.node_settings(connection)
            known = dict(connection.execute(select(tables.nodes.c.name, tables.nodes.c.flags)).all())
            if name not in known and name not in settings:
                raise NotFound(f"There is no node {name}{hint(name, known)}.")
            overrides, was_drained = settings.get(name, ({}, False))
            overrides = flags if reset else overrides | flags
            spec_of(name, json.loads(known.get(name, "{}")) | overrides)
            row = {
                "name": name,
                "flags": rows.to_json(overrides),
                "drained": was_drained if drained is None else drained,
            }
            bulk.write(connection, (tables.node_settings, "put", [row]))
            self._record(connection, action, name, comment, now, **flags, reset=reset)
        self.backend.wake("commands")

    @route("GET", "tenants", "viewer")
    def tenants(self) -> list[TenantShare]:
        """A tenant's token sees only its own."""
        query = select(tables.tenants).order_by(tables.tenants.c.name)
        with self._database.read() as connection:
            found = connection.execute(query.where(tables.tenants.c.name == self.tenant) if self.confined else query)
            return [
                TenantShare(row.name, row.weight, row.max_runs, row.paused, json.loads(row.resources)) for row in found
            ]

    @route("PATCH", "settings", "cluster")
    def tenant_set(
        self,
        *,
        weight: Annotated[float, Field(ge=0.001, le=1_000_000)] | None = None,
        max_runs: Annotated[int, Field(ge=0, le=1_000_000_000)] | None = None,
        no_max_runs: bool = False,
        comment: Words | None = None,
    ) -> None:
        """Set this client's tenant's share of scarce slots, and the most runs that it may have hosted at once."""
        with self._database.write() as connection:
            was = lock_tenant(connection, self.tenant, create=True)
            quota = None if no_max_runs else was.max_runs if max_runs is None else max_runs
            bulk.write(
                connection,
                (tables.tenants, "update", [{"name": self.tenant, "weight": weight or was.weight, "max_runs": quota}]),
            )
            now = self._database.hold_leader(connection)
            self._record(
                connection,
                "tenant set",
                self.tenant,
                comment,
                now,
                weight=weight,
                max_runs=max_runs,
                no_max_runs=no_max_runs,
            )
        self.backend.wake("commands")

    @route("POST", "pause", "cluster")
    def tenant_pause(self, *, comment: Words | None = None) -> None:
        """As `pause`, for every jobnet of this client's tenant."""
        self._set_paused(True, None, None, comment)

    @route("POST", "resume", "cluster")
    def tenant_resume(self, *, comment: Words | None = None) -> None:
        """Undo `tenant_pause`. Jobnets that were paused one by one stay so."""
        self._set_paused(False, None, None, comment)

    @route("GET", "status", "viewer")
    def status(self) -> Status:
        """Healthy means that a leader is making progress and Redis answers."""
        with self._database.read() as connection:
            cluster = connection.execute(select(tables.cluster)).one()
            leading = is_leading(cluster.leader, cluster.seen_at, self._database.now(connection))
            runs = self._live_counts(connection)
            triggers = tables.triggers.c
            broken = select(triggers.tenant, triggers.jobnet, triggers.key, triggers.error).where(
                triggers.error.is_not(None)
            )
            unsent = select(func.count()).select_from(tables.alerts)
            if self.confined:
                broken, unsent = (
                    broken.where(triggers.tenant == self.tenant),
                    unsent.where(tables.alerts.c.tenant == self.tenant),
                )
            set_aside = [f"{'/'.join(names)}: {error}" for *names, error in connection.execute(broken.limit(100))]
            alerts = connection.execute(unsent).scalar_one()
        problem = None if leading else "No scheduler is leading. Start one with `jobnet up` or `jobnet scheduler`."
        settings = self.backend.settings
        if settings.redis_url:
            try:
                self.backend.redis.ping()
            except redis.RedisError as error:
                problem = str(redis_unreachable(settings.redis(), error))
        states = [node.state for node in self.nodes()]
        nodes = {state: states.count(state) for state in ("up", "draining", "down")}
        leader = cluster.leader if leading else None
        return Status(problem is None, problem, leader, moment(cluster.seen_at), nodes, runs, set_aside, alerts)

    def _live_counts(self, connection: Connection) -> dict[str, int]:
        runs = tables.runs.c
        query = select(runs.state, func.count()).where(runs.state.in_(("new", *LIVE)), runs.tenant == self.tenant)
        counts = dict.fromkeys(LIVE, 0) | dict(connection.execute(query.group_by(runs.state)).all())
        counts["waiting"] += counts.pop("new", 0)
        return counts
