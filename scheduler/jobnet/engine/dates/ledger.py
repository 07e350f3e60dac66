"""One record of each business date: for the whole jobnet, and for each value of its lock.

An entry goes into the record of its lock value and into that of the whole jobnet. One with no value counts for every
value. So a date stays done, failed or waived when `once` or `lock` comes or goes, and when its runs are pruned.

Only `once` and `in_order` give each value a record for its runs, since other jobnets may have a value for each run.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from operator import attrgetter

from jobnet.engine.facts import DateFacts
from jobnet.engine.records import (
    SUCCEEDED,
    DateKey,
    DateOutcome,
    DateRecord,
    DateSearch,
    Entry,
    JobnetKey,
    Origin,
    Phase,
    QueueKey,
    Reason,
    Run,
    RunState,
)
from jobnet.timing.instants import Instant

ENTRIES_KEPT_WHOLE = 32
ENTRIES_OF_A_BUSY_DATE = 12
RECORDS_CACHED = 10_000
RUNS_READ = 50
_stands_at = attrgetter("stands_at")


def outcome_of(run: Run) -> DateOutcome:
    if run.ended_at is None:
        return DateOutcome.LIVE
    if run.state in SUCCEEDED:
        return DateOutcome.SUCCEEDED
    jobs = (run.jobs or {}).values()
    if any(job.phase == Phase.UNKNOWN or (job.expansion and job.expansion.unknown) for job in jobs):
        return DateOutcome.UNKNOWN
    if any(job.has_worked for job in jobs):
        return DateOutcome.PARTLY_DONE
    return DateOutcome.SKIPPED if run.reason == Reason.OPERATOR else DateOutcome.FAILED


def entry_of(run: Run, mode: str, at: Instant, awaited: str | None = None) -> Entry:
    # Work that is done afterwards is as old as what it was for.
    counts_from = run.scheduled_at if run.rerun or run.origin == Origin.BACKFILL else run.ended_at or at
    outcome = run.id, run.lock or "", outcome_of(run), at, run.scheduled_at, run.nominal_at, counts_from
    return Entry(*outcome, run.trigger, run.origin, mode, run.started_at is not None, run.schedule is not None, awaited)


def is_settled(entries: Collection[Entry]) -> bool:
    """Whether later dates may go on. Neither a skip nor another lock value's success makes up for a run that failed."""
    settled = {each.lock for each in entries if each.outcome in (DateOutcome.SUCCEEDED, DateOutcome.WAIVED)}
    awaited = (each.lock for each in entries if each.mode == "in_order" and each.outcome != DateOutcome.SKIPPED)
    return "" in settled or all(lock in settled if lock else settled for lock in awaited)


def record_of(key: DateKey, entries: Collection[Entry], complete: bool = True) -> DateRecord:
    success_at = max((each.counts_from for each in entries if each.outcome == DateOutcome.SUCCEEDED), default=None)
    return DateRecord(*key, tuple(entries), complete, not is_settled(entries), success_at)


def _is_unguarded(entry: Entry) -> bool:
    return entry.origin is not None and entry.mode == "any"


def _telling(entries: Iterable[Entry]) -> set[Entry]:
    """The few entries of a busy date from which every rule gets the same answer as from all, with some to spare."""
    kinds: dict[object, list[Entry]] = defaultdict(list)
    in_order = sorted(entries, key=_stands_at)
    for each in in_order:
        kinds[not each.lock, each.outcome, each.mode, each.origin].append(each)
    kept = {each for kind in kinds.values() for each in (kind[0], *kind[-2:])}
    if successes := [each for each in in_order if each.outcome == DateOutcome.SUCCEEDED]:
        kept |= {min(successes, key=attrgetter("at")), max(successes, key=attrgetter("counts_from"))}
        last = successes[-1].stands_at
        kept.update([each for each in in_order if each.scheduled_at > last and each.origin == Origin.FIRING][:2])
    return kept.union(_last_to_do_each_job(in_order))


def _last_to_do_each_job(in_order: list[Entry]) -> Iterator[Entry]:
    """Yields, for each job, the latest entry that meets a wait for it."""
    done: set[str] = set()
    undone: set[str] | None = None  # Until a success is seen, that is every job which is not done.
    for each in reversed(in_order):
        if each.outcome == DateOutcome.SUCCEEDED:
            if undone is None or not undone <= each.named_jobs:
                undone = (each.named_jobs if undone is None else undone & each.named_jobs) - done
                yield each
        elif each.jobs and (new := each.named_jobs - done if undone is None else each.named_jobs & undone):
            done |= new
            undone = undone and undone - new
            yield each


class Ledger:
    """The stored records with a step's changes laid over them. Only the leader writes them, so it may cache them.

    An entry is merged only when its record is asked for, or when the step ends, so one query serves a step's runs.
    """

    def __init__(self, facts: DateFacts) -> None:
        self._facts = facts
        self._known: dict[DateKey, DateRecord] = {}
        self._changed: dict[QueueKey, dict[str, DateRecord]] = {}
        self._unmerged: dict[QueueKey, dict[str, dict[str, Entry | None]]] = defaultdict(lambda: defaultdict(dict))
        self._runs: dict[str, Run] = {}
        self._stored_runs: dict[tuple[QueueKey, str], list[Run]] = {}

    def put(self, key: QueueKey, day: str, source: str, entry: Entry | None) -> None:
        """Store what that source has made of the date. None takes its entry out."""
        self._unmerged[key[0], key[1], ""][day][source] = entry
        if key[2] and not (entry and _is_unguarded(entry)):
            self._unmerged[key][day][source] = entry

    def note(self, run: Run, entry: Entry | None) -> None:
        """Store what the run has made of its date. With no entry, it does not count for that date at all."""
        self._runs[run.id] = run
        self.put(run.queue_key, run.business_date, run.id, entry)

    def set_aside(self, run: Run, at: Instant) -> None:
        """Note the end of a run whose definition may be broken."""
        entries = self.on(run.queue_key, run.business_date).entries
        self.note(run, entry_of(run, next((each.mode for each in entries if each.source == run.id), "any"), at))

    def read(self, keys: Iterable[DateKey]) -> None:
        """Read these records at once, with those of their whole jobnets, to save asking for each."""
        both = (each for key in keys for each in (key, (key[0], key[1], "", key[3])))
        if missing := {key: DateRecord(*key) for key in both if key not in self._known}:
            self._known |= missing | {each.key: each for each in self._facts.records(missing)}

    def _merge(self, keys: Iterable[QueueKey]) -> None:
        unmerged = {key: days for key in keys if (days := self._unmerged.pop(key, None))}
        self.read((*key, day) for key, days in unmerged.items() for day in days)
        for key, days in unmerged.items():
            for day, changes in days.items():
                before = self._known[*key, day]
                merged = {each.source: each for each in before.entries} | changes
                entries: Collection[Entry] = tuple(filter(None, merged.values()))
                if entries != before.entries:
                    complete = before.complete and len(entries) <= ENTRIES_KEPT_WHOLE
                    if not complete and len(entries) > ENTRIES_OF_A_BUSY_DATE:
                        entries = sorted(_telling(entries))
                    record = self._known[*key, day] = record_of((*key, day), entries, complete)
                    self._changed.setdefault(key, {})[day] = record

    def on(self, key: JobnetKey | QueueKey, day: str, reads_runs: bool = True) -> DateRecord:
        """All that counts for the date of that lock value, or with none for the whole jobnet."""
        tenant, jobnet, lock = *key[:2], key[2] if len(key) == 3 else ""
        self._merge([(tenant, jobnet, lock), (tenant, jobnet, "")])
        self.read([(tenant, jobnet, lock, day)])
        whole, own = self._known[tenant, jobnet, "", day], self._known[tenant, jobnet, lock, day]
        if not lock:
            return whole
        left_out = self._left_out(whole, lock) if reads_runs and not whole.complete else ()
        entries = {each.source: each for each in (*left_out, *whole.entries, *own.entries) if each.lock in ("", lock)}
        return record_of(own.key, entries.values(), whole.complete)

    def _left_out(self, whole: DateRecord, lock: str) -> Iterator[Entry]:
        """Yields entries for a value's runs from before `once` was set, where a busy date's record has dropped them."""
        unguarded = [each for each in whole.entries if each.lock and _is_unguarded(each)]
        for run in self._latest((whole.tenant, whole.jobnet, lock), whole.business_date) if unguarded else ():
            if run.started_at is not None or run.state == RunState.WAITING:
                with_jobs = run if run.jobs or run.state in SUCCEEDED else self._facts.run(run.id) or run
                yield entry_of(with_jobs, "any", run.ended_at or run.scheduled_at)
        first = next(
            (each for each in sorted(unguarded, key=_stands_at) if each.outcome == DateOutcome.SUCCEEDED), None
        )
        if first and first.source not in self._runs and self._facts.run(first.source) is None:
            # Nobody can tell which values the pruned runs had, so they count for all.
            yield first._replace(source=f"{first.source}, or another that is pruned,", lock="")

    def _latest(self, key: QueueKey, day: str) -> list[Run]:
        if (key, day) not in self._stored_runs:
            self._stored_runs[key, day] = self._facts.runs(key, day, RUNS_READ)
        return [self._runs.get(run.id, run) for run in self._stored_runs[key, day]]

    def search(self, key: QueueKey, search: DateSearch) -> Iterator[DateRecord]:
        self._merge([key])
        return search.in_both(self._changed.get(key, {}), self._facts.search(key, search))

    def runs(self, jobnet: JobnetKey, day: str) -> list[Run]:
        """Some of the date's runs that are not pruned: its latest ones, and its first success."""
        found = {run.id: run for run in self._latest((*jobnet, ""), day)}
        first = self.on(jobnet, day).first_success if len(found) == RUNS_READ else None
        if first and first.source not in found and (run := self._facts.run(first.source)):
            found[run.id] = run
        return list(found.values())

    def has_run(self, jobnet: JobnetKey, day: str) -> bool:
        """A delayed run counts too, though it has no entry until it is due."""
        record = self.on(jobnet, day)
        return bool(record.runs) or any(run.state == RunState.NEW for run in self.runs(jobnet, day))

    def take_changes(self) -> list[DateRecord]:
        """Returns the records to store. Call it as the step ends."""
        self._merge(list(self._unmerged))
        changed = [record for days in self._changed.values() for record in days.values()]
        self._changed, self._runs, self._stored_runs = {}, {}, {}
        if len(self._known) > RECORDS_CACHED:
            self._known = {}
        return changed
