"""A run's graph: its plan, and the items into which its `for_each` jobs have expanded.

An item is the job `load/7`, with any jobs that this includes. A run may have more items than fit in memory, so a graph
holds only some: those under way, or those that a command or a reader asks for. The rest are stored, or have yet to be
opened and have no record at all.
"""

import glob
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import Any
from urllib.parse import quote

from jobnet import limits
from jobnet.definitions.compiled import EACH, Job, Plan
from jobnet.definitions.names import hint
from jobnet.definitions.params import Params, text_of
from jobnet.engine.graph.item_specs import placed
from jobnet.engine.records import ENDED_JOB, Expansion, Item, JobRun, Jobs, Phase, Run
from jobnet.errors import NotFound
from jobnet_worker.work import Http

MOST_JOBS_READ = 2 * limits.ITEMS

ReadItems = Callable[[Sequence[str]], Mapping[str, JobRun]]
"""The records that one run has of these jobs of items."""
FirstItems = Callable[[JobRun, int], Iterable[int]]
"""At most so many numbers of a `for_each` job's items that a reader should get before the others."""


@dataclass(slots=True, eq=False)
class Graph:
    plan: Plan
    """Its `jobs` also has those of the items that are held. Its `order` does not."""
    jobs: Jobs
    _extended: bool = field(default=False, kw_only=True)

    @staticmethod
    def of(run: Run, plan: Plan) -> "Graph":
        """With no items, and apart from the run's own, so that adding some changes nothing."""
        known = run.jobs or Jobs()
        return Graph(plan, Jobs((name, known[name]) for name in plan.jobs if name in known))

    @staticmethod
    def with_items(run: Run, plan: Plan, first: FirstItems, read: ReadItems, most: int) -> "Graph":
        graph = Graph.of(run, plan)
        graph.add_items(plan.jobs.values(), first, read, most)
        return graph

    def add_items(self, specs: Iterable[Job], first: FirstItems, read: ReadItems, most: int) -> None:
        """For a reader: up to `most` items of each of these jobs that has any. Items within them share that number."""
        for spec in list(specs):
            if not (spec.fan_out and most and (expansion := self.expansion(spec.name))):
                continue
            room = max(most, MOST_JOBS_READ) - len(self.plan.jobs)
            holder, size = self.jobs[spec.name], min(most, expansion.width, max(0, room) // len(spec.fan_out.jobs))
            chosen = dict.fromkeys(first(holder, size))
            chosen.update(
                dict.fromkeys(islice((n for n in range(expansion.width) if n not in chosen), size - len(chosen)))
            )
            stored = read([name for number in chosen for name in names_in(spec, number)])
            for number in chosen:
                inside = self.add_item(spec, number, stored)
                for job in (self.jobs[each.name] for each in inside) if holder.phase in ENDED_JOB else ():
                    job.phase = Phase.CANCELLED if job.phase == Phase.IDLE else job.phase
                self.add_items(inside, first, read, most // size)

    def in_order(self, names: Iterable[str]) -> Iterator[str]:
        """These jobs, each followed by those of its items that the graph holds."""
        within: dict[str, list[str]] = {}
        for name in islice(self.plan.jobs, len(self.plan.order), None):
            item = self.jobs[name].item
            assert item
            within.setdefault(item.fan_out, []).append(name)
        todo = list(names)[::-1]
        while todo:
            yield (name := todo.pop())
            todo += reversed(within.get(name, ()))

    def expansion(self, name: str) -> Expansion | None:
        job = self.jobs.get(name)
        return job.expansion if job and self.plan.jobs[name].fan_out else None

    def holders(self, job: JobRun) -> Iterator[JobRun]:
        """The `for_each` jobs that it lies within, innermost first."""
        while job.item:
            job = self.jobs[job.item.fan_out]
            yield job

    def add_item(self, holder: Job, number: int, stored: Mapping[str, JobRun], element: Any = None) -> list[Job]:
        """Returns its jobs in the order of the flow. `element` is for one that has not been opened."""
        if not self._extended:
            self.plan, self._extended = replace(self.plan, jobs=dict(self.plan.jobs)), True
        expansion = self.jobs[holder.name].expansion
        assert holder.fan_out and expansion
        # A stored job's own text serves as its name, so that there are not two.
        names = [stored[name].name if name in stored else name for name in names_in(holder, number)]
        for name, template in zip(names, holder.fan_out.jobs, strict=True):
            job = stored.get(name)
            if job is None or not expansion.made(job):
                item = Item(holder.name, number, expansion.number, element if name is names[0] else None)
                once = self.jobs.get(template.pattern)
                fresh = JobRun(name, item=item, spent=bool(once and once.spent))
                if job:
                    fresh.attempts, fresh.earlier = job.attempts, job.earlier
                job = fresh
            self.jobs[name] = job
        specs = [self._spec_for(holder, number, *each) for each in zip(holder.fan_out.jobs, names, strict=True)]
        self.plan.jobs.update(zip(names, specs, strict=True))
        return specs

    def _spec_for(self, holder: Job, number: int, template: Job, name: str) -> Job:
        assert holder.fan_out
        root, cut = f"{holder.name}/{number}", len(holder.fan_out.jobs[0].name)
        rank = template.rank + (number + 1) * limits.JOBS_IN_JOBNET
        parent = holder.name if name == root else root + (template.parent or "")[cut:]
        keys: dict[str, Any] = {}
        if len(holder.fan_out.jobs) > 1:
            for key in ("after", "waits_for", "followers", "children", "recovered_by"):
                keys[key] = tuple(root + each[cut:] for each in getattr(template, key))
            keys["recovers"] = template.recovers and root + template.recovers[cut:]
        if template.awaits and any(each.kind == "file" for each in template.awaits):
            elements = self._elements(name)
            keys["awaits"] = tuple(
                replace(each, subject=_filled(each.subject, elements, glob.escape)) if each.kind == "file" else each
                for each in template.awaits
            )
        elif isinstance(template.work, Http):
            keys["work"] = _request(template.work, self._elements(name))
        if not keys:
            return placed(template, name, rank, parent)
        return replace(template, name=name, rank=rank, parent=parent, **keys)

    def _elements(self, name: str) -> Params:
        found: Params = {}
        while item := self.jobs[name].item:
            name, root = item.fan_out, self.jobs[f"{item.fan_out}/{item.number}"].item
            fan_out = self.plan.jobs[name].fan_out
            assert fan_out and root
            found.setdefault(fan_out.item, root.element)
        return found

    def reach(self, name: str, read: ReadItems, run_id: str) -> None:
        """Add the items that the job lies within, if any."""
        parts = name.split("/")
        for depth, part in enumerate(parts[1:], 1):
            holder = self.plan.jobs.get("/".join(parts[:depth]))
            expansion = holder and self.expansion(holder.name)
            if holder and expansion and part.isdecimal() and len(part) < 10 and int(part) < expansion.width:
                self.add_item(holder, int(part), read(names_in(holder, int(part))))
        if name not in self.plan.jobs:
            raise NotFound(f"Run {run_id} has no job {name}{hint(name, self.plan.jobs)}.")


def names_in(holder: Job, number: int) -> list[str]:
    """The jobs of one item, the item's own first."""
    assert holder.fan_out
    root, cut = f"{holder.name}/{number}", len(holder.fan_out.jobs[0].name)
    return [root + each.name[cut:] for each in holder.fan_out.jobs]


def list_name(holder: str) -> str:
    """Of the record that keeps the elements, so that the job's own, which changes with every item, stays small."""
    return f"{holder}/{EACH}"


def _filled(text: str, elements: Params, escape: Callable[[str], str]) -> str:
    """Requests and waits take no parameters, so they name an element in braces."""
    first, *rest = text.split("{")
    for part in rest:
        name, closed, after = part.partition("}")
        first += escape(text_of(elements[name])) + after if closed and name in elements else "{" + part
    return first


def _request(request: Http, elements: Params) -> Http:
    fields = {f"{{{name}}}": value for name, value in elements.items()}

    def fill(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: fill(each) for key, each in value.items()}
        if isinstance(value, list):
            return [fill(each) for each in value]
        return fields.get(value, value) if isinstance(value, str) else value

    url = _filled(request.url, elements, lambda text: quote(text, safe=""))
    return request.changed(url=url) if request.json is None else request.changed(url=url, json=fill(request.json))
