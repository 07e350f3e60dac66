"""Which of many runs get a rerun, and what is said of each."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache

from jobnet import store
from jobnet.client.arguments import When
from jobnet.client.context import Context
from jobnet.client.implementations.run_search import MOST_IN_A_READ, RunSearch
from jobnet.client.implementations.settled import Failures
from jobnet.client.implementations.tag_limits import out_of_bounds
from jobnet.client.operations.run_commands import Restarted
from jobnet.engine.records import Run
from jobnet.errors import BadInput
from jobnet.store.listing import Filter
from jobnet.timing.instants import UTC, to_datetime

ROOM_FOR_A_REFUSAL = 500
UNDONE = ("error", "missed", "cancelled")
"""The states of the runs that filters may pick."""


class Reruns:
    def __init__(self, context: Context, connection: store.Connection) -> None:
        self._context, self._connection = context, connection
        self._answers: dict[str, Restarted] = {}
        self._parents: dict[str, str | None] = {}
        """Of the runs that are yet to be given their rerun."""

    def name(self, ids: list[str]) -> None:
        for run_id in dict.fromkeys(ids):
            try:
                self._add(self._context.run(self._connection, run_id, jobs=False))
            except BadInput as refusal:
                self._answers[run_id] = Restarted(run_id, refusal.sentence, False)

    def choose(
        self, jobnet: str | None, state: str | None, since: When | None, until: When | None, among: list[str] | None
    ) -> None:
        context, connection = self._context, self._connection
        zone = context.zone_of(connection, jobnet) if jobnet else UTC
        period = context.past_period(connection, zone, since, until)
        states = [state] if state else UNDONE if among else ["error"]
        where = Filter(
            context.tenant, [jobnet] if jobnet else None, states, *period, live=False, oldest_first=True, ids=among
        )
        failures, asked = Failures(context, connection), store.commands.pending(connection, context.tenant, "rerun")

        denied = cache(lambda name: out_of_bounds(context, connection, [name]).get(name))

        def judged(run: Run) -> Restarted:
            answer = self._add(run)
            if run.id in asked:
                del self._parents[run.id]
            elif settled := failures.settled(run):
                answer.left_out, answer.detail = settled.reason, settled.sentence
                del self._parents[run.id]
            elif refusal := denied(run.jobnet):
                answer.refusal = refusal
                del self._parents[run.id]
            return replace(answer, refusal=" " * ROOM_FOR_A_REFUSAL)

        found = RunSearch(context, connection).runs(where, {}, MOST_IN_A_READ)
        context.limits.whole(map(judged, found), "Nothing is changed. Choose fewer runs, with --since or --until.")

    def _add(self, run: Run) -> Restarted:
        definition = self._context.definition(self._connection, run.version)
        at = to_datetime(run.scheduled_at, run.plan_in(definition).zone if definition else UTC)
        was = "waiting" if run.state == "new" else str(run.state)
        self._parents[run.id] = run.parent
        answer = self._answers[run.id] = Restarted(run.id, None, False, run.jobnet, at, was)
        return answer

    def give(self, rerun: Callable[[str], None]) -> list[Restarted]:
        """`rerun` stores the command for one run, or refuses."""
        for run_id in self._answers:
            self._give(run_id, rerun)
        return list(self._answers.values())

    def _give(self, run_id: str, rerun: Callable[[str], None]) -> bool:
        """Returns whether the run is rerun, by its own command or by that of a run above it."""
        answer = self._answers[run_id]
        if run_id in self._parents:
            parent = self._parents.pop(run_id)
            if parent and parent in self._answers and self._give(parent, rerun):
                answer.left_out, answer.detail = "parent", f"The rerun of its parent, run {parent}, takes care of it."
            else:
                try:
                    rerun(run_id)
                except BadInput as refusal:
                    answer.refusal = refusal.sentence
        return not answer.refusal and answer.left_out in (None, "parent")
