"""A run's flow, laid out from left to right."""

from collections import defaultdict, deque
from dataclasses import dataclass
from graphlib import TopologicalSorter
from statistics import fmean
from unicodedata import east_asian_width

from jobnet.views import JobInFull

JOBS_DRAWN = 60
NEIGHBOURS_DRAWN = 8
WIDTH, HEIGHT, COLUMN_GAP, ROW_GAP, MARGIN = 156, 46, 40, 12, 6
LABEL_COLUMNS = 18


@dataclass
class Box:
    name: str
    label: str
    job: JobInFull
    x: int
    y: int


@dataclass
class Graph:
    boxes: list[Box]
    edges: list[str]
    """As SVG paths."""
    width: int
    height: int
    box: tuple[int, int] = WIDTH, HEIGHT


def graph_of(jobs: dict[str, JobInFull], chosen: str) -> Graph:
    """A large flow is cut down to the jobs nearest to the chosen one."""
    before = _predecessors(jobs)
    drawn = set(jobs) if len(jobs) <= JOBS_DRAWN else _around(before, chosen)
    before = {name: [each for each in before[name] if each in drawn] for name in jobs if name in drawn}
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
            half = HEIGHT // 2 if column[name] == number else 2
            middles[-1][name] = max(floor + half, round(wanted[name]))
            floor = middles[-1][name] + half + ROW_GAP

    def left(number: int) -> int:
        return MARGIN + number * (WIDTH + COLUMN_GAP)

    edges = []
    for number, here in enumerate(slots):
        for name, sources in here.items():
            x, y, bend = left(number), middles[number][name], left(number) - COLUMN_GAP // 2
            ending = "m-6 -4 l6 4 l-6 4" if column[name] == number else f"h{WIDTH}"
            for start in (middles[number - 1][source] for source in sources):
                edges.append(f"M{x - COLUMN_GAP} {start} C{bend} {start} {bend - 6} {y} {x - 6} {y} h6 {ending}")
    boxes = [
        Box(name, _shortened(name), jobs[name], left(column[name]), middles[column[name]][name] - HEIGHT // 2)
        for name in before
    ]
    height = max(middle for each in middles for middle in each.values()) + HEIGHT // 2 + MARGIN
    return Graph(boxes, edges, left(len(slots)) - COLUMN_GAP + MARGIN, height)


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
            if other not in near and len(near) < JOBS_DRAWN // 3:
                near.add(other)
                todo.append(other)
    return near


def _shortened(name: str) -> str:
    """Keeps the end, where the names of one flow tend to differ."""
    columns = 0
    for count, character in enumerate(reversed(name)):
        columns += 2 if east_asian_width(character) in "WF" else 1
        if columns > LABEL_COLUMNS:
            return "…" + name[len(name) - count + 1 :]
    return name
