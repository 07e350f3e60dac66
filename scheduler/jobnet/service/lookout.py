"""Whether a scheduler may lead with its database: that must not have gone back, nor be a copy of another."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from jobnet.service.membership import FRESH_SECONDS, LAPSE_SECONDS
from jobnet.settings import Settings
from jobnet.store import nodes, standstill
from jobnet.store.database import Database
from jobnet.store.standstill import Fingerprint, Past, Standstill
from jobnet.timing.instants import MINUTE, SECOND, Duration, Instant
from jobnet_worker.protocol.keys import SILENCE_SECONDS
from jobnet_worker.protocol.leader_side import LeaderSide
from jobnet_worker.protocol.messages import Beat
from jobnet_worker.witness import Witness

if TYPE_CHECKING:
    from jobnet.store import Connection

IDLE_LOSS = MINUTE
"""A database may lack this much of passes that changed nothing. One that lacks more is no replica, but a copy."""
LEFT_BEHIND = 3 * SECOND
"""So is one that gets none of the passes which a leader makes in this time."""
YIELDING_SECONDS = 5
"""How long a scheduler whose database lacks such passes leaves the lease to one whose database has them."""
HEARING_SECONDS = 2
"""How long a scheduler waits to hear the nodes that should be up, since they may be the only witnesses."""

Beats = list[tuple[Beat, float]]


class StandingStill(Exception):
    """The database may not be led until a person has run `jobnet recover`."""


class Undecided(StandingStill):
    """The database may not be led yet, and nodes that are still to be heard may spare it a standstill."""


class Sighting(NamedTuple):
    past: Past
    fingerprint: Fingerprint
    standstill: Standstill | None
    worked: Instant
    """The highest stamp that a witness has of a pass which changed anything."""
    beats: Beats
    passed: Instant
    """The stamp of the last pass that Redis has seen."""

    @property
    def is_behind(self) -> bool:
        return self.passed > self.past.stamp


def stamps_of(beats: Iterable[tuple[Beat, float]], database_id: str) -> set[Instant]:
    """A worker may have an order before its first directive, which names the database."""
    return {beat.stamp for beat, _ in beats if beat.database in ("", database_id)}


def own_nodes(settings: Settings) -> Path | None:
    """Under `jobnet up`, where the state folders are. Its Redis begins empty, and its worker may be heard too late."""
    return None if settings.redis_url else settings.node_folder("")


def stamps_in(folders: Path | None) -> list[tuple[str, Instant]]:
    """What each has seen, with the id of its database."""
    found = []
    for file in folders.glob("*/stamp") if folders else ():
        with suppress(OSError):
            found.append(Witness(file.parent).read())
    return found


def running_jobs(beats: Beats, lease: Duration) -> dict[str, int]:
    """By node. One that has been silent for its lease has stopped its jobs."""
    return {beat.node: beat.running for beat, age in beats if beat.running and age < lease / SECOND}


class Lookout:
    def __init__(
        self,
        database: Database,
        link: LeaderSide,
        lease: Duration,
        clock: Callable[[], float],
        folders: Path | None = None,
    ) -> None:
        self._database, self._link, self._lease, self._clock, self._folders = database, link, lease, clock, folders
        self._behind: tuple[Instant, Instant] | None = None
        """The database's stamp when Redis was first seen to have a higher one, and that one."""
        self._passed: tuple[Instant, float] = 0, 0
        """The last stamp in Redis that the database lacked, and when that was first seen."""
        self._unheard_since: float | None = None
        self._undecided_since: float | None = None
        self._missed_since: dict[tuple[Instant, str], float] = {}
        """By the time when a loss was found, and a node that is unheard."""

    def look(self, connection: "Connection") -> Sighting:
        """It changes nothing. A pass commits before anyone sees its stamp, so the witnesses are asked first."""
        in_redis, beats, in_folders = self._link.stamps(), self._link.beats(), stamps_in(self._folders)
        past, own = standstill.past(connection), standstill.fingerprint(self._database, connection)
        if in_redis and in_redis.database != past.database_id:
            in_redis = None
        stamps = stamps_of(beats, past.database_id) | past.own(in_folders) | {in_redis.worked if in_redis else 0}
        seen = Sighting(past, own, past.standstill, max(stamps), beats, in_redis.passed if in_redis else 0)
        found = seen.standstill or self._judge(connection, seen, stamps)
        if found and seen.worked > max(found.found_at, found.lost_until or 0):
            # This is a backup of a standstill, so what clients stored during that may have run too.
            found = found._replace(found_at=self._database.now(connection), lost_until=seen.worked)
        return seen._replace(standstill=found)

    def _judge(self, connection: "Connection", seen: Sighting, stamps: set[Instant]) -> Standstill | None:
        past, own, now = seen.past, seen.fingerprint, self._database.now(connection)
        if found := past.judge(own, stamps, now, seen.passed):
            return found
        if past.fingerprint and own.has_forked_from(past.fingerprint) and not seen.passed:
            return None if _nodes_vouch(connection, seen) else Standstill("recovered", past.stamp, now)
        if not seen.is_behind:
            self._behind = None
            return None
        return Standstill("copy", past.stamp, now) if self._is_left_behind(connection, seen) else None

    def _is_left_behind(self, connection: "Connection", seen: Sighting) -> bool:
        """For a database that lacks only passes which changed nothing."""
        past, own, passed = seen.past, seen.fingerprint, seen.passed
        if self._behind is None or self._behind[0] != past.stamp:
            self._behind = past.stamp, passed
        if passed - past.stamp > IDLE_LOSS or passed - self._behind[1] > LEFT_BEHIND:
            return True
        if own.timeline is None or own != past.fingerprint:
            return False
        # It was never promoted. A crash can lose only the last moments before the server was started again.
        started_at = standstill.server_start(connection)
        return started_at > past.stamp and (passed > started_at or passed - past.stamp > LEFT_BEHIND)

    def check(self, connection: "Connection") -> Sighting:
        """Stores what it finds, and raises StandingStill."""
        seen = self.look(connection)
        if self._is_undecided(connection, seen):
            raise Undecided("Waiting for the nodes to tell whether the failover has lost anything.")
        if seen.standstill:
            if not seen.past.standstill:
                standstill.stand_still(connection, seen.standstill)
            # A node's lease runs out while a person makes up their mind.
            self._missed(connection, seen.beats, seen.standstill.found_at, FRESH_SECONDS)
            raise StandingStill(seen.standstill.problem)
        # While it is behind, its new timeline is what tells a promoted replica from a copy.
        if seen.fingerprint != seen.past.fingerprint and not seen.is_behind:
            standstill.adopt(connection, seen.fingerprint)
        return seen

    def _is_undecided(self, connection: "Connection", seen: Sighting) -> bool:
        is_new = seen.standstill and seen.standstill.cause == "recovered" and not seen.past.standstill
        if not is_new or _heard(seen).keys() >= nodes.not_down(connection).keys():
            self._undecided_since = None
            return False
        if self._undecided_since is None:
            self._undecided_since = self._clock()
        return self._clock() - self._undecided_since < SILENCE_SECONDS

    def awaits(self, connection: "Connection", seen: Sighting) -> str | None:
        """Returns what must still happen before a scheduler leads, for a database that has passed its `check`."""
        past = seen.past
        if past.recovery and past.recovery.awaits_jobs:
            if running := running_jobs(seen.beats, self._lease):
                return f"jobs from before the recovery to end, on {', '.join(sorted(running)[:10])}"
            since_found = (self._database.now(connection) - past.recovery.found_at) / SECOND
            if 0 <= since_found <= LAPSE_SECONDS + 1:
                return "any orders from before the recovery to lapse"
            newer_than = min(abs(since_found) - LAPSE_SECONDS, FRESH_SECONDS)
            if missed := self._missed(connection, seen.beats, past.recovery.found_at, newer_than):
                return f"a word from {', '.join(missed[:10])} about jobs from before the recovery, or the node lease"
        if seen.is_behind:
            if seen.passed != self._passed[0]:
                self._passed = seen.passed, self._clock()
            if self._clock() - self._passed[1] < YIELDING_SECONDS:
                return "any scheduler whose database has the last pass, which this one lacks"
        if _heard(seen).keys() >= nodes.not_down(connection).keys():
            self._unheard_since = None
        elif self._unheard_since is None:
            self._unheard_since = self._clock()
        is_early = self._unheard_since is not None and self._clock() - self._unheard_since < HEARING_SECONDS
        return "the nodes to be heard" if is_early else None

    def _missed(self, connection: "Connection", beats: Beats, found_at: Instant, newer_than: float) -> list[str]:
        """The nodes that may be cut off with a job. Redis may have lost the heartbeat that would show it."""
        clock, lease = self._clock(), self._lease / SECOND
        known = nodes.not_down(connection).keys() | {beat.node for beat, age in beats if age < lease}
        known -= {beat.node for beat, age in beats if beat.state == "gone" or age < newer_than}
        self._missed_since = {(found_at, name): self._missed_since.get((found_at, name), clock) for name in known}
        return sorted(name for (_, name), since in self._missed_since.items() if clock - since < lease)


def _heard(seen: Sighting) -> dict[str, str]:
    return {beat.node: beat.incarnation for beat, age in seen.beats if age < FRESH_SECONDS}


def _nodes_vouch(connection: "Connection", seen: Sighting) -> bool:
    """Workers that have been up all along were told of every pass that changed anything, as Redis was."""
    expected = nodes.not_down(connection)
    return bool(expected) and _heard(seen).items() >= expected.items()
