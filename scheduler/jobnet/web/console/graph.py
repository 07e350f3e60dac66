"""A run's jobs or a tenant's jobnets, laid out from left to right."""

from collections import Counter, defaultdict, deque
from collections.abc import Collection
from dataclasses import dataclass
from graphlib import TopologicalSorter
from itertools import takewhile
from statistics import fmean
from unicodedata import east_asian_width

from jobnet.views import JobInFull

JOBS_DRAWN = 60
NEAREST_DRAWN = 20
NEIGHBOURS_DRAWN = 8
HEIGHT, COLUMN_GAP, ROW_GAP, MARGIN = 46, 36, 12, 6
LEAST_COLUMNS, LABEL_COLUMNS, COLUMN_WIDTH, SMALL_COLUMN_WIDTH = 17, 30, 7.6, 6.4


@dataclass
class Box:
    name: str
    label: str
    x: int
    y: int
    width: int
    height: int

    def fitted(self, text: str) -> str:
        """Returns as much of a further line as the box has room for."""
        room = round((self.width - 20) / SMALL_COLUMN_WIDTH)
        return text if _columns(text) <= room else f"{_head(text, room - 1)}…"


@dataclass
class Graph:
    boxes: list[Box]
    edges: list[str]
    """As SVG paths."""
    width: int
    height: int


def graph_of(jobs: dict[str, JobInFull], chosen: str) -> Graph:
    return lay_out(part_drawn(_predecessors(jobs), chosen, JOBS_DRAWN), HEIGHT)


def part_drawn(before: dict[str, list[str]], chosen: str, most: int) -> dict[str, list[str]]:
    """With more than `most` names, only those nearest to the chosen one are drawn."""
    drawn = set(before) if len(before) <= most else _around(before, chosen)
    return {name: [each for each in sources if each in drawn] for name, sources in before.items() if name in drawn}


def lay_out(before: dict[str, list[str]], height: int) -> Graph:
    """`before` has no cycle, and `height` is that of a box."""
    column: dict[str, int] = {}
    for name in TopologicalSorter(before).static_order():
        column[name] = max((column[each] + 1 for each in before[name]), default=0)

    # An edge that crosses a column gets a slot in it, under its source's name, so that it passes behind no box.
    slots: list[dict[str, list[str]]] = [{} for _ in range(max(column.values()) + 1)]
    for name, sources in before.items():
        slots[column[name]][name] = sources
        for source in sources:
            for crossed in range(column[source] + 1, column[name]):
                slots[crossed][source] = [source]
    middles: list[dict[str, int]] = []
    for number, here in enumerate(slots):
        wanted = {name: fmean([middles[-1][each] for each in here[name]] or [0]) for name in here}
        middles.append({})
        floor = MARGIN
        for name in sorted(here, key=wanted.__getitem__):
            half = height // 2 if column[name] == number else 2
            middles[-1][name] = max(floor + half, round(wanted[name]))
            floor = middles[-1][name] + half + ROW_GAP

    labels, widths = _labels(before), [0] * len(slots)
    for name, number in column.items():
        widths[number] = max(widths[number], 20 + round(COLUMN_WIDTH * max(LEAST_COLUMNS, _columns(labels[name]))))

    def left(number: int) -> int:
        return MARGIN + sum(widths[:number]) + number * COLUMN_GAP

    edges = []
    for number, here in enumerate(slots):
        for name, sources in here.items():
            x, y, bend = left(number), middles[number][name], left(number) - COLUMN_GAP // 2
            ending = "m-6 -4 l6 4 l-6 4" if column[name] == number else f"h{widths[number]}"
            for start in (middles[number - 1][source] for source in sources):
                edges.append(f"M{x - COLUMN_GAP} {start} C{bend} {start} {bend - 6} {y} {x - 6} {y} h6 {ending}")
    boxes = [
        Box(
            name,
            labels[name],
            left(column[name]),
            middles[column[name]][name] - height // 2,
            widths[column[name]],
            height,
        )
        for name in before
    ]
    bottom = max(middle for each in middles for middle in each.values()) + height // 2 + MARGIN
    return Graph(boxes, edges, left(len(slots)) - COLUMN_GAP + MARGIN, bottom)


def _predecessors(jobs: dict[str, JobInFull]) -> dict[str, list[str]]:
    """An `include` job leads to its first jobs, and its last ones lead to what follows it."""
    followed = {each for job in jobs.values() for each in job.after}
    last: dict[str | None, list[str]] = defaultdict(list)
    for name, job in jobs.items():
        if name not in followed:
            last[job.parent].append(name)

    def ends_of(name: str) -> list[str]:
        return [end for child in last[name] for end in ends_of(child)] if name in last else [name]

    return {
        name: [end for each in job.after for end in ends_of(each)] or ([job.parent] if job.parent else [])
        for name, job in jobs.items()
    }


def _around(before: dict[str, list[str]], chosen: str) -> set[str]:
    following = defaultdict(list)
    for name, sources in before.items():
        for source in sources:
            following[source].append(name)
    near, todo = {chosen}, deque([chosen])
    while todo:
        name = todo.popleft()
        for other in (*before[name][:NEIGHBOURS_DRAWN], *following[name][:NEIGHBOURS_DRAWN]):
            if other not in near and len(near) < NEAREST_DRAWN:
                near.add(other)
                todo.append(other)
    return near


def _labels(names: Collection[str]) -> dict[str, str]:
    """Long names lose their middle. Those that would then read alike show where they differ."""
    half, alike = LABEL_COLUMNS // 2, defaultdict(list)
    for name in names:
        fits = _columns(name) <= LABEL_COLUMNS
        alike[name if fits else f"{_head(name, half - 1)}…{_head(name[::-1], half)[::-1]}"].append(name)
    labels = {}
    for label, same in alike.items():
        if len(same) == 1:
            labels[same[0]] = label
            continue
        shared = len(list(takewhile(lambda letters: len(set(letters)) == 1, zip(*same, strict=False))))
        start = max(0, shared - 4)
        labels |= {name: f"{_head(name, 7)}…{_head(name[start:], LABEL_COLUMNS - 13)}…" for name in same}
    uses = Counter(labels.values())
    return {name: f"{label}#{n}" if uses[label] > 1 else label for n, (name, label) in enumerate(labels.items(), 1)}


def _columns(text: str) -> int:
    return sum(2 if east_asian_width(character) in "WF" else 1 for character in text)


def _head(text: str, columns: int) -> str:
    return next(text[:end] for end in range(columns, -1, -1) if _columns(text[:end]) <= columns)
