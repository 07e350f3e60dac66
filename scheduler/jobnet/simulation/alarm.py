"""When what the watch foresees is worth an `at_risk` alert, and what that says."""

from collections.abc import Iterable
from datetime import date, datetime
from typing import NamedTuple

from jobnet import store
from jobnet.engine.dates import deadlines
from jobnet.engine.messages import Alert, AlertSubject
from jobnet.engine.records import DeadlineRecord
from jobnet.simulation.lookahead import Coming, records_of
from jobnet.simulation.paths import Obstacle
from jobnet.simulation.playback import Playback
from jobnet.simulation.verdicts import Verdict
from jobnet.store.at_risk import Standing
from jobnet.store.database import Database
from jobnet.timing.instants import HOUR, MINUTE, Instant

LONGEST_PATIENCE = 5 * MINUTE
FIRST_EVENT_AWAITED_UNTIL = HOUR
"""Before the deadline."""
STEPS_IN_AN_ALERT = 8
NEAR_THE_LINE = 10 * MINUTE
"""A success is near the line if it is expected within this of the deadline, or within a tenth of the time left."""

Wanted = dict[Coming, Standing | None]
"""The deadlines that are watched, each with the standing of its alert."""


class Change(NamedTuple):
    deadline: Coming
    old: Standing | None
    new: Standing | None
    verdict: Verdict | None = None
    """Only one that calls for an alert has this, and channels."""
    channels: tuple[str, ...] = ()


def _standing_after(old: Standing | None, record: DeadlineRecord, now: Instant) -> Standing | None:
    """A second alert needs a forecast that was on track, and that is clear of the line either then or now."""
    at, near = record.succeeded_at, max(NEAR_THE_LINE, (record.due_at - now) // 10)
    is_near = at is not None and at > now and abs(record.due_at - at) < near
    if record.missed:
        return old if old and is_near else Standing.WARNED
    return Standing.EASED if old and is_near else None


def changes_in(playback: Playback, wanted: Wanted, now: Instant) -> list[Change]:
    verdicts, found = playback.verdicts(), []
    for each, old in wanted.items():
        for record in records_of(playback, [each]):
            new = _standing_after(old, record, now)
            if new == old:
                continue
            if new != Standing.WARNED:
                found.append(Change(each, old, new))
            elif definition := playback.facts.current(each.jobnet):
                plan = deadlines.plan_on(definition, date.fromisoformat(each.business_date))
                found.append(Change(each, old, new, verdicts.on(record), plan.notify_to))
    return found


class Alarm:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._doubted: dict[Coming, tuple[Instant, Instant]] = {}
        """When each was first and last seen to lack a slot, or an event with no history."""

    def tell(self, changes: Iterable[Change], now: Instant) -> None:
        for each, (_, seen_at) in self._doubted.copy().items():
            if now - seen_at > LONGEST_PATIENCE:
                self._doubted.pop(each, None)
        for each, old, new, verdict, channels in changes:
            if verdict and self._is_sure(each, verdict, now):
                subject = AlertSubject(*each.jobnet, verdict.deadline.run_id or "")
                alert = Alert(subject, "at_risk", _detail(verdict), channels)
                store.at_risk.warn(self._database, alert, each.business_date, old)
                self._doubted.pop(each, None)
            elif old and not verdict:
                store.at_risk.relax(self._database, each.jobnet, each.business_date, old, new)

    def _is_sure(self, deadline: Coming, verdict: Verdict, now: Instant) -> bool:
        """Nobody is woken for a worker's restart, or for an event that has no history."""
        obstacle, left = verdict.path.obstacle, deadline.due_at - now
        is_new = not verdict.guesses or any(each.never_seen for each in verdict.guesses)
        if obstacle == Obstacle.OTHER or (obstacle == Obstacle.NO_EVENT and not is_new):
            return True
        if obstacle == Obstacle.NO_EVENT and left > FIRST_EVENT_AWAITED_UNTIL:
            return False
        since, _ = self._doubted.get(deadline, (now, now))
        self._doubted[deadline] = since, now
        return now - since >= min(LONGEST_PATIENCE, left // 10)


def _clock(moment: datetime) -> str:
    return moment.strftime("%Y-%m-%d %H:%M:%S %Z")


def _detail(verdict: Verdict) -> str:
    deadline = verdict.deadline
    outlook = f"one is forecast for {_clock(deadline.expected_at)}" if deadline.expected_at else "none is in sight"
    steps = ["..."] * (len(deadline.path) > STEPS_IN_AN_ALERT) + deadline.path[-STEPS_IN_AN_ALERT:]
    sentences = [
        f"{deadline.business_date} needs a success by {_clock(deadline.due_at)}, and {outlook}.",
        deadline.detail,
        f"Forecast path: {' > '.join(steps)}." if steps else None,
        *deadline.guesses[:3],
    ]
    return " ".join(each for each in sentences if each)
