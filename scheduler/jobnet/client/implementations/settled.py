"""Whether a failure still needs a person. The console's Overview and a rerun of many runs both ask here."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from functools import cache, partial
from itertools import islice
from typing import NamedTuple

from jobnet import store
from jobnet.client.context import Context
from jobnet.client.implementations.run_search import RunSearch
from jobnet.client.operations.run_commands import LeftOut
from jobnet.engine.records import JOB_SUCCEEDED, SUCCEEDED, WAIVE, DateOutcome, Phase, Run
from jobnet.errors import NotFound
from jobnet.store.bulk import chunks
from jobnet.store.commands import StoredCommand
from jobnet.store.listing import Filter
from jobnet.timing.instants import Instant
from jobnet.timing.periods import DAWN, DUSK

SUCCESSES_COMPARED = 50
"""Each has all the failed run's values. It differs only if it has further parameters."""
_NEEDS_NO_MORE = (*JOB_SUCCEEDED, Phase.PASSED)
_DECISIONS = ("waive", "done", "release", "rerun")


class Settled(NamedTuple):
    reason: LeftOut
    sentence: str
    lasts: bool = True
    """It is False for a command that a scheduler may yet refuse, and for a skip, which can be cleared."""


class Failures:
    """Judges runs one by one, at several queries each. `read_ahead` and `find_successes` spare those for many runs.

    Without `searches`, the only successes that count are those that `find_successes` has found. It may then take a
    failure that is made good for open, but never an open one for settled.
    """

    def __init__(self, context: Context, connection: store.Connection, *, searches: bool = True) -> None:
        self._context, self._connection = context, connection
        self._search, self._ledger = RunSearch(context, connection), store.dates.ledger(connection)
        self._waivers = cache(partial(_times_of_waivers, connection, context.tenant))
        self._said_of = cache(self._read_parent)
        self._searches = searches
        self._given: dict[str, list[StoredCommand]] = {}
        self._has_unknown: dict[str, bool] = {}
        self._latest_success: dict[object, Instant] = {}

    def read_ahead(self, runs: Collection[Run]) -> None:
        """Reads at once the commands, dates and unknown jobs of these runs, which must fit one query."""
        connection, ids = self._connection, [run.id for run in runs]
        unknown = store.listing.with_unknown_jobs(connection, ids)
        self._has_unknown = {each: each in unknown for each in ids}
        self._given = {each: [] for each in ids}
        for command in store.commands.given_to(connection, self._context.tenant, ids, _DECISIONS):
            self._given[command.subject].append(command)
        self._context.catalog.prefetch(connection, (run.version for run in runs))
        self._ledger.read((*run.queue_key, run.business_date) for run in runs)

    def find_successes(self, failed: Iterable[str], since: Instant = DAWN) -> None:
        """Looks for what has made these runs good, in one pass over the runs of their jobnets from `since` on."""
        connection, kinds = self._connection, defaultdict(list)
        spans = store.listing.spans(connection, failed)
        self._context.catalog.prefetch(connection, (each.version for each in spans))
        for span in spans:
            kinds[self._is_by_date(span.version)].append(span)
        for by_date, alike in kinds.items():
            first, last = min(each.first for each in alike), max(each.last for each in alike)
            where = Filter(self._context.tenant, {each.jobnet for each in alike}, since=first, until=last + 1)
            ids = store.listing.successes_like(connection, where, max(first, since), by_date)
            for some in chunks(ids):
                successes = store.listing.in_order(connection, some)
                self._context.catalog.prefetch(connection, (run.version for run in successes))
                for run in successes:
                    work = self._work_of(run, by_date)
                    self._latest_success[work] = max(run.scheduled_at, self._latest_success.get(work, run.scheduled_at))

    def has_unknown_job(self, run: Run) -> bool:
        known = self._has_unknown.get(run.id)
        return bool(store.listing.with_unknown_jobs(self._connection, [run.id])) if known is None else known

    def _is_by_date(self, version: int) -> bool:
        definition = self._context.definition(self._connection, version)
        return definition is not None and definition.business_dates != "any"

    def _work_of(self, run: Run, by_date: bool) -> object:
        """Two runs for which this is equal have done the same work."""
        return run.jobnet, run.lock, by_date and run.business_date, frozenset(self._search.params_of(run).items())

    def settled(self, run: Run) -> Settled | None:
        """Why a run that has ended without success needs no rerun, if it needs none."""
        return self.settled_itself(run) or self._by_its_parent(run)

    def settled_itself(self, run: Run) -> Settled | None:
        if run.ended_at is None:
            return None
        by_date = self._is_by_date(run.version)
        if (given := self._given.get(run.id)) is None:
            given = store.commands.given_to(self._connection, run.tenant, [run.id], _DECISIONS)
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
        return settled and settled._replace(
            sentence=f"{settled.sentence} That was said of its parent, run {run.parent}."
        )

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
                return Settled("waived", f"It was waived by {each.who}.", each.done)
            if each.action == "done":
                return Settled("done", f"{each.who} has recorded it as done elsewhere.", each.done)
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
                    return Settled(
                        "waived", f"Its business date, {run.business_date}, is waived.", each.source.startswith(WAIVE)
                    )
            elif by_date or (each.nominal_at == DUSK and (run.trigger or each.at >= run.scheduled_at)):
                return Settled("done", f"Its business date, {run.business_date}, was done elsewhere.")
        return None

    def _by_a_success(self, run: Run, by_date: bool) -> Settled | None:
        """A later run has done the same work. That says nothing of a job that may or may not have done its own."""
        is_found = self._latest_success.get(self._work_of(run, by_date), run.scheduled_at) > run.scheduled_at
        if (is_found or (self._searches and self._search_success(run, by_date))) and not self.has_unknown_job(run):
            alike = " with these parameters" if self._search.params_of(run) else ""
            return Settled("made_good", f"A later run{alike} succeeded.")
        return None

    def _search_success(self, run: Run, by_date: bool) -> bool:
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
        return any(
            self._search.params_of(success) == params and not (run.parent and success.lock != run.lock)
            for success in islice(self._search.runs(later, params, 1), SUCCESSES_COMPARED)
        )


def _times_of_waivers(connection: store.Connection, tenant: str, jobnet: str) -> set[Instant]:
    """Of those that named a run."""
    return {each.at for each in store.commands.to_runs_of(connection, tenant, jobnet, ["waive"])}
