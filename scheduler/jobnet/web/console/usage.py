"""A node's use against its cap over the last day, as SVG paths in a box of 100 by 100."""

from __future__ import annotations

from dataclasses import dataclass

from jobnet import store
from jobnet.client.operations.nodes import Node
from jobnet.service.stats import USAGE_STEP
from jobnet.timing.instants import DAY, Instant, parse_zone
from jobnet.web.console.timeline import Axis


@dataclass
class Chart:
    node: Node
    axis: Axis
    top: int
    peak: int
    use: str
    cap: str


def charts_of(connection: store.Connection, nodes: list[Node], now: Instant) -> list[Chart]:
    samples = store.nodes.usage(connection, [node.name for node in nodes], now - DAY)
    return [_chart(node, samples[node.name], Axis(now - DAY, now, parse_zone(node.timezone))) for node in nodes]


def _chart(node: Node, samples: list[store.nodes.Sample], axis: Axis) -> Chart:
    top = max([1, node.job_cap, *(max(jobs, cap) for _, jobs, cap in samples)])
    use, line, reached = [], [], None
    for at, jobs, cap in samples:
        left, right = axis.x(at), axis.x(at + USAGE_STEP)
        if jobs:
            use.append(f"M{left} 100V{100 - 100 * jobs / top:.1f}H{right}V100Z")
        # The line breaks where the node was down.
        line.append(f"{'L' if at == reached else 'M'}{left} {100 - 100 * cap / top:.1f}H{right}")
        reached = at + USAGE_STEP
    return Chart(node, axis, top, max((jobs for _, jobs, _ in samples), default=0), "".join(use), "".join(line))
