"""Whether a failure still needs a person. The console's Overview and a rerun of many runs both ask here."""

from functools import cache, partial
from itertools import islice
from typing import NamedTuple

from jobnet import store
from jobnet.client.context import Context
from jobnet.client.implementations.run_search import RunSearch
from jobnet.client.operations.run_commands import LeftOut
from jobnet.engine.records import JOB_SUCCEEDED, SUCCEEDED, DateOutcome, Phase, Run
from jobnet.errors import NotFound
from jobnet.store.commands import StoredCommand
from jobnet.store.listing import Filter
from jobnet.timing.instants import Instant
from jobnet.timing.periods import DUSK

SUCCESSES_COMPARED = 50
"""Each has all the failed run's values. It differs only if it has further parameters."""
_NEEDS_NO_MORE = (*JOB_SUCCEEDED, Phase.PASSED)


class Settled(NamedTuple):
    reason: LeftOut
    sentence: str


class Failures:
    def __init__(self, context: Context, connection: store.Connection) -> None:
        self._context, self._connection = context, connection
        self._search, self._ledger = RunSearch(context, connection), store.dates.ledger(connection)
        self._waivers = cache(partial(_times_of_waivers, connection, context.tenant))
        self._said_of = cache(self._read_parent)

    def settled(self, run: Run) -> Settled | None:
        """Why a run that has ended without success needs no rerun, if it needs none."""
        return self.settled_itself(run) or self._by_its_parent(run)

    def settled_itself(self, run: Run) -> Settled | None:
        if run.ended_at is None:
            return None
        definition = self._context.definition(self._connection, run.version)
        by_date = definition is not None and definition.business_dates != "any"
        given = store.commands.given_to(self._connection, run.tenant, [run.id], ("waive", "done", "release", "rerun"))
        given = [each for each in given if not each.error]
        return (
            self._by_its_commands(run, given)
            or self._by_its_date(run, run.ended_at, by_date)
            or self._by_a_success(run, by_date)
        )

    def _by_its_parent(self, run: Run) -> Settled | None:
        """What was said of the parent, or of the job that goes by it, holds for a child."""
        if not run.parent or run.ended_at is None:
            return None
        settled, marked = self._said_of(run.parent)
        if run.id in marked:
            return Settled("done", f"{marked[run.id]} has marked its job in its parent, run {run.parent}.")
        return settled and Settled(settled.reason, f"{settled.sentence} That was said of its parent, run {run.parent}.")

    def _read_parent(self, parent: str) -> tuple[Settled | None, dict[str, str]]:
        """Also, by child, who has marked its job as needing no more."""
        try:
            run = self._context.run(self._connection, parent, jobs=False)
        except NotFound:
            return None, {}
        marks = store.commands.given_to(self._connection, run.tenant, [parent], ["mark"])
        jobs = ((store.jobs.named(self._connection, parent, each.options["job"]), each.who) for each in marks)
        marked = {job.child: who for job, who in jobs if job and job.child and job.phase in _NEEDS_NO_MORE}
        settled = None if run.state in SUCCEEDED else self.settled(run)
        return settled if settled and settled.reason in ("waived", "done") else None, marked

    def _by_its_commands(self, run: Run, given: list[StoredCommand]) -> Settled | None:
        for each in reversed(given):
            if each.action == "waive":
                return Settled("waived", f"It was waived by {each.who}.")
            if each.action == "done":
                return Settled("done", f"{each.who} has recorded it as done elsewhere.")
            if each.action == "rerun":
                break
        for each in reversed(given):
            if each.action == "release" and each.options.get("action") == "error":
                job = store.jobs.named(self._connection, run.id, each.options["job"])
                if job and job.phase == Phase.ERROR and not (job.tried or job.inherited):
                    return Settled("declined", f"Job {job.name} was declined by {each.who}.")
        return None

    def _by_its_date(self, run: Run, ended_at: Instant, by_date: bool) -> Settled | None:
        """Where a date may have many runs, what was said of another run, or before this one failed, does not count."""
        for each in self._ledger.on(run.queue_key, run.business_date, reads_runs=False).entries:
            if each.origin or each.lock not in ("", run.lock):
                continue
            if each.outcome == DateOutcome.WAIVED:
                if by_date or (each.at >= ended_at and each.at not in self._waivers(run.jobnet)):
                    return Settled("waived", f"Its business date, {run.business_date}, is waived.")
            elif by_date or (each.nominal_at == DUSK and (run.trigger or each.at >= run.scheduled_at)):
                return Settled("done", f"Its business date, {run.business_date}, was done elsewhere.")
        return None

    def _by_a_success(self, run: Run, by_date: bool) -> Settled | None:
        """A later run has done the same work. That says nothing of a job that may or may not have done its own."""
        params = self._search.params_of(run)
        later = Filter(
            run.tenant,
            [run.jobnet],
            ["succeeded"],
            since=run.scheduled_at + 1,
            business_date=run.business_date if by_date else None,
            live=False,
            lock=run.lock if run.parent else None,
        )
        for success in islice(self._search.runs(later, params, 1), SUCCESSES_COMPARED):
            if self._search.params_of(success) == params and not (run.parent and success.lock != run.lock):
                if store.listing.with_unknown_jobs(self._connection, [run.id]):
                    return None
                return Settled("made_good", f"A later run{' with these parameters' * bool(params)} succeeded.")
        return None


def _times_of_waivers(connection: store.Connection, tenant: str, jobnet: str) -> set[Instant]:
    """Of those that named a run."""
    return {each.at for each in store.commands.to_runs_of(connection, tenant, jobnet, ["waive"])}
