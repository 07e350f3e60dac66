"""Nodes as the leader last stored them, and what operators have laid over that."""

import json
from collections import defaultdict
from typing import Literal, NamedTuple

from sqlalchemy import Connection, select

from jobnet.engine.records import NodeFlags, NodeSettings, NodeSpec, spec_of
from jobnet.store import bulk, inbox, rows, tables
from jobnet.timing.instants import Instant


class StoredNode(NamedTuple):
    name: str
    state: str
    since: Instant
    hosted: int
    running: int
    queued: int
    own_flags: NodeFlags
    settings: NodeSettings
    problem: str | None
    """Why it cannot start jobs."""

    @property
    def flags(self) -> NodeFlags:
        return self.own_flags | self.settings.flags

    @property
    def spec(self) -> NodeSpec:
        return spec_of(self.name, self.flags)

    @property
    def shown_state(self) -> Literal["up", "draining", "down"]:
        """A drain counts at once, whether or not a leader has seen it."""
        draining = self.settings.drained or self.state == "stopping"
        return "down" if self.state == "down" or self.problem else "draining" if draining else "up"


class Sample(NamedTuple):
    at: Instant
    jobs: int
    cap: int


def by_name(connection: Connection) -> list[StoredNode]:
    laid_over = settings(connection)
    return [
        StoredNode(
            row.name,
            row.state,
            row.since,
            row.hosted,
            row.running,
            row.queued,
            NodeFlags.of(json.loads(row.flags)),
            laid_over.get(row.name, NodeSettings()),
            row.problem,
        )
        for row in connection.execute(select(tables.nodes).order_by(tables.nodes.c.name))
    ]


def settings(connection: Connection) -> dict[str, NodeSettings]:
    return inbox.node_settings(connection)


def put_settings(connection: Connection, name: str, new: NodeSettings) -> None:
    row = {"name": name, "flags": rows.to_json(new.flags.given()), "drained": new.drained}
    bulk.write(connection, (tables.node_settings, "put", [row]))


def usage(connection: Connection, names: list[str], since: Instant) -> defaultdict[str, list[Sample]]:
    """By node, oldest first."""
    stored, samples = tables.usage.c, defaultdict(list)
    query = select(stored.node, stored.at, stored.jobs, stored.cap).where(stored.at >= since, stored.node.in_(names))
    for name, *sample in connection.execute(query.order_by(stored.at)):
        samples[name].append(Sample(*sample))
    return samples


def not_down(connection: Connection) -> dict[str, str]:
    """The incarnation of each."""
    query = select(tables.nodes.c.name, tables.nodes.c.incarnation).where(tables.nodes.c.state != "down")
    return {row.name: row.incarnation for row in connection.execute(query)}
