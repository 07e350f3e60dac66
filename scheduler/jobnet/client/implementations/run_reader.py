"""One stored run, whose large parts are read only as they are asked for, and a few megabytes at a time."""

from collections.abc import Iterable, Iterator
from copy import copy
from functools import partial
from typing import NamedTuple, cast

from redis import RedisError

from jobnet import store
from jobnet.client.arguments import Element
from jobnet.client.context import Context
from jobnet.client.implementations.audit import record_of
from jobnet.client.implementations.error_search import last_lines
from jobnet.client.implementations.item_search import add_items_of, failed_items, lies_in
from jobnet.client.limits import by_weight
from jobnet.client.operations.runs import Output
from jobnet.engine import records
from jobnet.engine.graph.graph import Graph
from jobnet.run_views import job_view, started_attempts, view_of
from jobnet.store.bulk import chunks
from jobnet.timing.instants import UTC
from jobnet.views import JobInFull, Progress, Record, RunInFull

RUN_ACTIONS = ("cancel", "suspend", "continue", "rerun", "release", "mark", "waive", "done", "override_job")
ALL_COMMANDS = 2**31 - 1


class Tried(NamedTuple):
    """An attempt that started on a node, and so may have printed something."""

    job: str
    number: int
    attempt: records.Attempt


class RunReader:
    def __init__(self, context: Context, connection: store.Connection, run_id: str) -> None:
        self._context, self._connection = context, connection
        self.run = run = context.run(connection, run_id)
        self._definition = context.definition(connection, run.version)
        self._graph = Graph.of(run, run.plan_in(self._definition)) if self._definition else None
        self._zone = self._graph.plan.zone if self._graph else UTC
        self._first = partial(store.jobs.most_urgent, connection, run_id)
        self._read = partial(store.jobs.items, connection, run_id, outputs=False)
        self._has_redis = True

    def choose_all(self, items: int, job: str | None, element: Element | None = None) -> list[str]:
        """Returns the names of all jobs, with so many items of each, and the item that `job` lies in."""
        if (graph := self._graph) is None:
            return sorted(self.run.jobs or ())
        own = graph.plan.jobs
        if element is None:
            graph.add_items(own.values(), self._first, self._read, items)
        else:
            add_items_of(self._connection, self.run, graph, str(element), items)
        if job and job not in graph.plan.jobs:
            graph.reach(job, self._read, self.run.id)
        return list(graph.in_order(own))

    def choose_within(self, job: str | None, items: int, element: Element | None = None) -> list[str]:
        """Returns the names of one job and those within it, or of all, with so many items of each."""
        self._context.catalog.get(self._connection, self.run.version)  # It refuses a broken definition.
        graph = self._graph
        assert graph
        if element is not None:
            own = graph.plan.jobs
            found = add_items_of(self._connection, self.run, graph, str(element), items, job)
            return [name for name in graph.in_order(own) if name in found and lies_in(name, job)]
        if job:
            graph.reach(job, self._read, self.run.id)
        chosen = [name for name in graph.plan.jobs if lies_in(name, job)]
        graph.add_items(map(graph.plan.jobs.__getitem__, chosen), self._first, self._read, items)
        return list(graph.in_order(chosen))

    def choose_failed(self, text: str, most: int) -> tuple[list[str], int]:
        """Returns the names of the first items' jobs that failed with that text, and how many there are in all."""
        return failed_items(self._connection, self.run, self._graph, text, most) if self._graph else ([], 0)

    def job(self, name: str) -> records.JobRun:
        """The record of a chosen job, without its outputs and earlier attempts."""
        return (self._graph.jobs if self._graph else self.run.jobs or records.Jobs())[name]

    def head(self) -> RunInFull:
        """The view of the run, with no jobs or commands."""
        blocker = self._context.blockers(self._connection, [self.run]).get(self.run.id)
        return cast(RunInFull, view_of(self.run, self._definition, blocker, full=True, with_jobs=False))

    def views_of(self, jobs: list[records.JobRun]) -> dict[str, JobInFull]:
        specs = self._graph.plan.jobs if self._graph else {}
        views = {
            job.name: cast(JobInFull, job_view(self.run, job, specs.get(job.name), self._zone, full=True))
            for job in jobs
        }
        for job, line in zip(jobs, last_lines(self._connection, [(self.run.id, job) for job in jobs]), strict=True):
            views[job.name].last_line = line
        in_python = (job for job in jobs if views[job.name].kind in ("call", "task"))
        running = {job.attempts[-1].id: views[job.name] for job in in_python if job.phase == records.Phase.RUNNING}
        try:
            told = self._context.backend.redis.progress(list(running)) if running and self._has_redis else []
        except RedisError:
            told, self._has_redis = [], False
        for view, numbers in zip(running.values(), told, strict=False):
            view.progress = (
                Progress(*(int(each) if each.is_integer() else each for each in numbers)) if numbers else None
            )
        return views

    def jobs_in_full(self, names: Iterable[str]) -> Iterator[tuple[str, JobInFull]]:
        """Yields each of these jobs with its outputs and all its attempts."""
        for chunk in chunks(map(self.job, names)):
            weights = store.jobs.output_weights(self._connection, self.run.id, chunk) if self.run.jobs else {}
            for some in by_weight(chunk, partial(_weight_of_job, weights)):
                # These are copies, so that the graph keeps no outputs.
                jobs = list(map(copy, some))
                store.jobs.add_outputs(self._connection, self.run.id, [job for job in jobs if job.name in weights])
                for job in jobs:
                    store.jobs.add_earlier_attempts(self._connection, self.run.id, [job])
                yield from self.views_of(jobs).items()

    def commands(self, after: int) -> Iterator[Record]:
        """Yields the commands to the run that follow the one with that id, oldest first."""

        def read(last: Record | None, count: int) -> list[Record]:
            return self.some_commands(count, last.id if last else after)

        return (each for some in self._context.page.steps(read, ALL_COMMANDS) for each in some)

    def some_commands(self, count: int, after: int | None = None) -> list[Record]:
        """Returns so many commands to the run, oldest first: those that follow `after`, or else the latest."""
        run = self.run
        found = store.commands.some_given_to(self._connection, run.tenant, run.id, RUN_ACTIONS, count, after)
        return [record_of(each, self._zone) for each in found]

    def attempts(self, names: Iterable[str]) -> Iterator[Tried]:
        for job in map(copy, map(self.job, names)):
            store.jobs.add_earlier_attempts(self._connection, self.run.id, [job])
            numbered = enumerate(started_attempts(job), 1)
            yield from (Tried(job.name, number, each) for number, each in numbered if each.node)

    def outputs(self, attempts: Iterable[Tried]) -> Iterator[Output]:
        """Yields what each of these attempts printed."""
        for chunk in chunks(attempts):
            weights = store.runs.output_weights(self._connection, self.run.id, [each.attempt.id for each in chunk])
            for some in by_weight(chunk, partial(_weight_of_attempt, weights)):
                # Redis is read first, since the text of an attempt that ends meanwhile moves from there to SQL.
                texts = {each.id: self._so_far(each.id) for _, _, each in some if each.state is None}
                texts |= store.runs.outputs(self._connection, self.run.id, (each.id for _, _, each in some))
                for name, number, each in some:
                    yield Output(name, number, each.state or "running", *texts.get(each.id, ("", 0)))

    def _so_far(self, attempt: str) -> tuple[str, int]:
        try:
            return self._context.backend.redis.output(attempt) if self._has_redis else ("", 0)
        except RedisError:
            self._has_redis = False
            return "", 0


def _weight_of_job(weights: dict[str, int], job: records.JobRun) -> int:
    return weights.get(job.name, 0)


def _weight_of_attempt(weights: dict[str, int], tried: Tried) -> int:
    """A running attempt counts as if it had printed the most that is kept, which is 1 MiB."""
    return weights.get(tried.attempt.id, 0 if tried.attempt.state else 2**20)
