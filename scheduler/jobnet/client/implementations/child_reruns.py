"""What stands against the rerun of a parent, among the failed children that it would rerun."""

from collections.abc import Iterable

from jobnet import store
from jobnet.client.context import Context
from jobnet.client.implementations.run_search import RunSearch
from jobnet.client.implementations.settled import Failures
from jobnet.definitions.compiled import Job, Plan, with_items
from jobnet.engine.graph.checks import require_version
from jobnet.engine.graph.graph import Graph
from jobnet.engine.graph.rerun import plan_rerun
from jobnet.engine.records import Redo, Run
from jobnet.errors import Refused
from jobnet.store.bulk import chunks
from jobnet.store.listing import Filter


class ChildReruns:
    def __init__(self, context: Context, connection: store.Connection, redo: Redo) -> None:
        self._context, self._connection, self._redo = context, connection, redo
        self._failures, self._search = Failures(context, connection), RunSearch(context, connection)

    def check(self, parent: Run, jobs: Iterable[Job]) -> None:
        """Refuse to start those jobs again, if one of their children, or a run below it, must not or cannot follow."""
        if self._redo.anew:
            return
        for jobnet in sorted({job.submits for job in with_items(jobs) if job.submits}):
            if not (children := store.children.failed(self._connection, parent.id, jobnet)):
                continue
            newest = store.jobnets.version_of(self._connection, parent.tenant, jobnet)
            if not self._redo.again:
                self._refuse_repeats(children)
            self._refuse_unknown(children)
            self._refuse_deadlock(parent, children)
            for child in children:
                require_version(child, newest or child.version, self._redo)
                self.check(child, self._plan(child).jobs.values())

    def _plan(self, run: Run) -> Plan:
        return run.plan_in(self._context.catalog.get(self._connection, run.version))

    def _mode(self, run: Run) -> str:
        return self._context.catalog.get(self._connection, run.version).business_dates

    def _refuse_repeats(self, children: list[Run]) -> None:
        """Judging takes several queries, and a whole fan-out may have failed, so most are ruled out together."""
        connection, (tenant, jobnet) = self._connection, children[0].jobnet_key
        later = store.children.latest_beside(connection, children[0])
        has_settled_dates = store.commands.given_to(connection, tenant, [jobnet], ("waive", "done"))
        decided = {each.subject for each in store.commands.to_runs_of(connection, tenant, jobnet, ["release"])}
        for child in children:
            # Under `once`, its job goes by whatever has taken the date.
            is_open = self._mode(child) == "any"
            is_overtaken = is_open and later.get(child.lock or "", 0) > child.scheduled_at
            if not (is_overtaken or child.id in decided or (is_open and has_settled_dates)):
                continue
            settled = self._failures.settled_itself(child)
            if is_overtaken and (other := self._twin_of(child)):
                state = "has succeeded" if other.ended_at else "is under way"
                why = f"Run {other.id}, with its parameters and for {other.business_date}, {state}."
            elif settled and (is_open or settled.reason == "declined"):
                why = settled.sentence
            else:
                continue
            raise Refused(
                f"This would rerun its child, run {child.id} of {jobnet} for {child.business_date}. {why} "
                "If that child needs no rerun, waive it or record it as done.",
                advice="If it does, use --again.",
            )

    def _twin_of(self, child: Run) -> Run | None:
        params = self._search.params_of(child)
        states = ["succeeded", "waiting", "running", "held"]
        where = Filter(child.tenant, [child.jobnet], states, since=child.scheduled_at + 1, lock=child.lock)
        found = (run for run in self._search.runs(where, params, 1) if run.parent != child.parent)
        return next((run for run in found if self._search.params_of(run) == params), None)

    def _refuse_unknown(self, children: list[Run]) -> None:
        for some in chunks([child.id for child in children if child.failed_job]):
            for run_id in sorted(store.listing.with_unknown_jobs(self._connection, some)):
                child = self._context.run(self._connection, run_id)
                try:
                    plan_rerun(child, Graph.of(child, self._plan(child)), None, None, False)
                except Refused as refusal:
                    raise Refused(f"Its child, run {run_id}, cannot be rerun. {refusal}") from None

    def _refuse_deadlock(self, parent: Run, children: list[Run]) -> None:
        """The rerun would wait for a later run of the parent's jobnet, whose child would wait for one of these."""
        plan, first = self._plan(parent), children[0]
        if parent.ended_at is None or self._mode(first) != "in_order" or not (plan.locks or plan.max_runs):
            return
        where = Filter(parent.tenant, [parent.jobnet], ["running", "held"], lock=None if plan.max_runs else parent.lock)
        for _, run_id in store.listing.positions(self._connection, where, 1):
            raise Refused(
                f"It would wait for run {run_id}, whose children wait for its own: {first.jobnet} is `in_order`. "
                f"First rerun its failed children, such as run {first.id}."
            )
