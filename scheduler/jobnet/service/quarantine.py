"""Reports that made a pass fail. Workers send them again, so each is replaced or dropped from then on."""

from collections.abc import Iterable

from jobnet.engine.core import Engine
from jobnet.engine.messages import Ended, FilesSeen, Poisoned, Report
from jobnet.engine.records import Phase
from jobnet.store.set_aside import Culprit, Entry, Kind, culprit_of
from jobnet.timing.instants import MINUTE, Instant

LISTINGS_IGNORED_FOR = 10 * MINUTE


class Quarantine:
    def __init__(self, entries: Iterable[Entry]) -> None:
        self._entries = {(each.kind, each.id): each for each in entries if each.kind in (Kind.REPORT, Kind.LISTING)}

    def screen(self, reports: list[Report], now: Instant) -> list[Report]:
        if not self._entries:
            return reports
        passed: list[Report] = []
        for report in reports:
            entry = self._entries.get(culprit_of(report)[:2])
            if entry is None or (isinstance(report, FilesSeen) and now - entry.at > LISTINGS_IGNORED_FOR):
                passed.append(report)
            elif isinstance(report, Ended):
                detail = f"It has ended, but the scheduler failed on its result: {entry.error}."
                passed.append(Ended(report.attempt, Phase.UNKNOWN, now, detail=detail))
        return passed

    def culprit(self, poisoned: Poisoned, engine: Engine | None) -> Culprit:
        """If a report's plain replacement fails too, the fault is in its run."""
        found = culprit_of(poisoned.subject)
        if found.kind != Kind.REPORT or engine is None or (run := engine.run_of_attempt(found.id)) is None:
            return found
        return culprit_of(run) if found[:2] in self._entries else found._replace(tenant=run.tenant)
