"""Whether a scheduler may lead with its database: that must not have gone back, nor be a copy of another."""

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, NamedTuple

from jobnet.service.membership import FRESH_SECONDS, LAPSE_SECONDS
from jobnet.store import nodes, standstill
from jobnet.store.database import Database
from jobnet.store.standstill import Fingerprint, Past, Standstill
from jobnet.timing.instants import MINUTE, SECOND, Duration, Instant
from jobnet_worker.protocol.leader_side import LeaderSide, Stamps
from jobnet_worker.protocol.messages import Beat

if TYPE_CHECKING:
    from jobnet.store import Connection

IDLE_LOSS = MINUTE
"""A database may lack this much of passes that changed nothing. One that lacks more is no replica, but a copy."""
LEFT_BEHIND = 3 * SECOND
"""So is one that gets none of the passes which a leader makes in this time."""
HEARING_SECONDS = 2
"""How long a scheduler waits to hear the nodes that should be up, since they may be the only witnesses."""

Beats = list[tuple[Beat, float]]


class StandingStill(Exception):
    """The database may not be led until a person has run `jobnet recover`."""


class Sighting(NamedTuple):
    past: Past
    fingerprint: Fingerprint
    standstill: Standstill | None
    worked: Instant
    """The highest stamp that a witness has of a pass which changed anything."""
    beats: Beats


def stamps_of(beats: Iterable[tuple[Beat, float]], database_id: str) -> set[Instant]:
    """A worker may have an order before its first directive, which names the database."""
    return {beat.stamp for beat, _ in beats if beat.database in ("", database_id)}


def running_jobs(beats: Beats, lease: Duration) -> dict[str, int]:
    """By node. One that has been silent for its lease has stopped its jobs."""
    return {beat.node: beat.running for beat, age in beats if beat.running and age < lease / SECOND}


class Lookout:
    def __init__(self, database: Database, link: LeaderSide, lease: Duration, clock: Callable[[], float]) -> None:
        self._database, self._link, self._lease, self._clock = database, link, lease, clock
        self._behind: tuple[Instant, Instant] | None = None
        """The database's stamp when Redis was first seen to have a higher one, and that one."""
        self._unheard_since: float | None = None
        self._missed_since: dict[tuple[Instant, str], float] = {}
        """By the time of a recovery and a node that has not said since that it is idle."""

    def look(self, connection: "Connection") -> Sighting:
        """It changes nothing. A pass commits before anyone sees its stamp, so the witnesses are asked first."""
        in_redis, beats = self._link.stamps(), self._link.beats()
        past, own = standstill.past(connection), standstill.fingerprint(self._database, connection)
        if in_redis and in_redis.database != past.database_id:
            in_redis = None
        seen = stamps_of(beats, past.database_id) | {in_redis.worked if in_redis else 0}
        now = self._database.now(connection)
        found = past.standstill or self._judge(past, own, in_redis, seen, now)
        if found and max(seen) > max(found.found_at, found.lost_until or 0):
            # This is a backup of a standstill, so what clients stored during that may have run too.
            found = found._replace(found_at=now, lost_until=max(seen))
        return Sighting(past, own, found, max(seen), beats)

    def _judge(
        self, past: Past, own: Fingerprint, in_redis: Stamps | None, seen: set[Instant], now: Instant
    ) -> Standstill | None:
        passed = in_redis.passed if in_redis else 0
        lost = {stamp: since for stamp in seen if (since := past.lost_since(stamp)) is not None}
        until = max(passed, *lost) if lost else None
        if past.fingerprint and own.is_a_copy_of(past.fingerprint):
            return Standstill("copy", past.stamp, now, until)
        if lost:
            return Standstill("gone_back", min(lost.values()), now, until)
        if past.fingerprint and own.has_forked_from(past.fingerprint) and not in_redis:
            return Standstill("recovered", past.stamp, now)
        if passed <= past.stamp:
            self._behind = None
            return None
        if self._behind is None or self._behind[0] != past.stamp:
            self._behind = past.stamp, passed
        is_a_copy = passed - past.stamp > IDLE_LOSS or passed - self._behind[1] > LEFT_BEHIND
        return Standstill("copy", past.stamp, now) if is_a_copy else None

    def check(self, connection: "Connection") -> Sighting:
        """Stores what it finds, and raises StandingStill."""
        seen = self.look(connection)
        if seen.standstill:
            if not seen.past.standstill:
                standstill.stand_still(connection, seen.standstill)
            raise StandingStill(seen.standstill.problem)
        if seen.fingerprint != seen.past.fingerprint:
            standstill.adopt(connection, seen.fingerprint)
        return seen

    def awaits(self, connection: "Connection", seen: Sighting) -> str | None:
        """Returns what must still happen before a scheduler leads, for a database that has passed its `check`."""
        past = seen.past
        if past.recovery and past.recovery.awaits_jobs:
            if running := running_jobs(seen.beats, self._lease):
                return f"jobs from before the recovery to end, on {', '.join(sorted(running)[:10])}"
            since_found = (self._database.now(connection) - past.recovery.found_at) / SECOND
            if 0 <= since_found <= LAPSE_SECONDS + 1:
                return "any orders from before the recovery to lapse"
            if missed := self._missed(connection, seen.beats, past.recovery.until, abs(since_found) - LAPSE_SECONDS):
                return f"a word from {', '.join(missed[:10])} about jobs from before the recovery, or the node lease"
        heard = {beat.node for beat, age in seen.beats if age < FRESH_SECONDS}
        if heard >= nodes.not_down(connection):
            self._unheard_since = None
        elif self._unheard_since is None:
            self._unheard_since = self._clock()
        is_early = self._unheard_since is not None and self._clock() - self._unheard_since < HEARING_SECONDS
        return "the nodes to be heard" if is_early else None

    def _missed(self, connection: "Connection", beats: Beats, recovery: Instant, since_lapse: float) -> list[str]:
        """The nodes that may be cut off with a job. Redis may have lost the heartbeat that would show it."""
        clock, lease = self._clock(), self._lease / SECOND
        known = nodes.not_down(connection) | {beat.node for beat, age in beats if age < lease}
        known -= {beat.node for beat, age in beats if beat.state == "gone" or age < min(since_lapse, FRESH_SECONDS)}
        self._missed_since = {(recovery, name): self._missed_since.get((recovery, name), clock) for name in known}
        return sorted(name for (_, name), since in self._missed_since.items() if clock - since < lease)
