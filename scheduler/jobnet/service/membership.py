"""From heartbeats to what the engine is told: which nodes are up, and which attempts are lost or never began.

Silence is measured on the leader's monotonic clock, and anew after each takeover, so no outage of the scheduler or of
its own link to Redis counts against a node.
"""

import json
import logging
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from jobnet.engine.core import Engine
from jobnet.engine.messages import Dispatch, Ended, Loaded, NodeChanged, Report, Started, Withdrawn
from jobnet.engine.records import Attempt, NodeFlags, NodeSettings, NodeState, Phase, spec_of
from jobnet.errors import BadInput
from jobnet.timing.instants import SECOND, Duration, Instant
from jobnet_worker.protocol.keys import PROTOCOL, SILENCE_SECONDS
from jobnet_worker.protocol.messages import Beat, Directive, Watch, succeeds

log = logging.getLogger(__name__)

FRESH_SECONDS = 3
"""A node that has been silent for longer gets no more work, well before it counts as down."""
RESEND_SECONDS = 2
LAPSE_SECONDS = 5
AHEAD_LAPSE_SECONDS = 1
"""How long an order can start, and one that was sent ahead, even if no leader is left to take it back."""
SKEW = SECOND // 10
"""A node's clock that is off by less is taken as it is."""
BEATS_WITHOUT_AN_ENTRY = 4
GAPS_TOLD = 16
NEVER = float("-inf")


@dataclass(slots=True)
class Member:
    name: str
    flags: NodeFlags
    incarnation: str
    since: Instant
    consuming_at: float
    """When it last said that it was up, or when this leader took over."""
    told: NodeChanged | None = None
    told_flags: NodeFlags | None = None
    seen: Beat | None = None
    beat: Beat | None = None
    """The last one that is believed."""
    monotonic_ahead: float = 0
    """The least by which its monotonic clock is ahead of the leader's, as that heartbeat shows."""
    skew: Duration = 0
    """How far its time of day is ahead of the database's."""
    former: tuple[str, Duration] = ("", 0)
    """Its previous incarnation, with the skew that that had."""
    heard_at: float = NEVER
    has_news: bool = False

    def skew_for(self, attempt: Attempt) -> Duration:
        return self.former[1] if attempt.incarnation == self.former[0] else self.skew

    @property
    def problem(self) -> str | None:
        """Why it cannot start jobs."""
        return self.beat.problem if self.beat and self.beat.state == "unfit" else None


@dataclass(slots=True)
class Verdicts:
    reports: list[Report] = field(default_factory=list)
    resend: list[Dispatch] = field(default_factory=list)
    recall: list[str] = field(default_factory=list)
    withdraw: list[str] = field(default_factory=list)


class Membership:
    def __init__(
        self, stored: list[Any], life: str, lease: Duration, clock: float, gaps: Sequence[tuple[Instant, Instant]] = ()
    ) -> None:
        """`gaps` are those between the terms' stamps, in order."""
        self._life, self._took_over_at, self._gaps = life, clock, gaps[-GAPS_TOLD:]
        self._silence = min(SILENCE_SECONDS, lease / SECOND / 2)
        self.members = {
            row.name: Member(
                row.name,
                NodeFlags.of(json.loads(row.flags)),
                row.incarnation,
                row.since,
                NEVER if row.state == NodeState.DOWN else clock,
            )
            for row in stored
        }
        self.settings: dict[str, NodeSettings] = {}
        self.tenants: list[str] = []
        self._vouched_at: dict[str, float] = {}
        """For each live attempt: when a worker that has it, or may have it, was last heard."""
        self._offered_at: dict[str, float] = {}
        self._unlisted: dict[str, int] = {}
        self._claimed: set[str] = set()
        self._loaded: set[str] = set()
        """Those whose load a heartbeat has told this leader."""
        self._abandoned: set[str] = set()
        """Unstarted attempts whose node was lost. Their runs may have moved on, so it is to give them back."""

    def hear(self, beats: list[tuple[Beat, float]], clock: float, now: Instant) -> None:
        """Both times must have been taken after the heartbeats were read."""
        for each in self.members.values():
            each.has_news = False
        for beat, age in beats:
            member = self.members.get(beat.node)
            if member is None:
                member = self.members[beat.node] = Member(beat.node, _flags_of(beat), beat.incarnation, now, NEVER)
            last, member.seen = member.seen, beat
            if beat.protocol != PROTOCOL and not (last and last.incarnation == beat.incarnation):
                _complain_of_protocol(beat)
            if last and last.incarnation == beat.incarnation:
                if beat.serial <= last.serial:
                    member.seen = last
                    continue
                fresh = True
            else:
                # It may be an old one that a restore brought back. If it is not, the next one will show that.
                fresh = age < FRESH_SECONDS and not succeeds(member.incarnation, beat.incarnation)
            if fresh or (beat.incarnation == member.incarnation and member.beat is None):
                if not member.beat or (member.beat.flags, member.beat.trusted) != (beat.flags, beat.trusted):
                    member.flags = _flags_of(beat)
                if member.beat and beat.incarnation != member.incarnation:
                    member.former = member.incarnation, member.skew
                member.beat, member.incarnation = beat, beat.incarnation
                member.monotonic_ahead = beat.monotonic - clock
            if fresh:
                member.heard_at, member.has_news = clock, True
                skew = beat.at + int(age * SECOND) - now if beat.at else 0
                if abs(skew - member.skew) > SKEW:
                    member.skew = skew if abs(skew) > SKEW else 0
                if beat.state in ("up", "unfit", "stopping"):
                    member.consuming_at = clock

    def changes(self, clock: float, now: Instant) -> list[NodeChanged]:
        changed = []
        for member in self.members.values():
            settings = self.settings.get(member.name)
            flags, told = member.flags | settings.flags if settings else member.flags, member.told
            state = self._state(member, bool(settings and settings.drained), clock)
            if told and (told.state, told.incarnation, member.told_flags) == (state, member.incarnation, flags):
                continue
            try:
                spec = spec_of(member.name, flags)
            except (BadInput, TypeError) as error:
                log.error("Node %s gets no work, since its flags are wrong: %s", member.name, error)
                spec = replace(spec_of("unusable", NodeFlags(jobnets=0)), name=member.name)
            if told and told.state != state and state != NodeState.SILENT:
                member.since = now
                _log_change(member, state)
            member.told, member.told_flags = NodeChanged(spec, state, member.incarnation), flags
            changed.append(member.told)
        return changed

    def _state(self, member: Member, drained: bool, clock: float) -> NodeState:
        said = member.beat.state if member.beat else None
        if said == "gone" or clock - member.consuming_at > self._silence:
            return NodeState.DOWN
        # One that speaks another protocol is treated as if it drained: its running jobs still end and report.
        if said == "stopping" or (member.beat and member.beat.protocol != PROTOCOL):
            return NodeState.STOPPING
        if said == "unfit":
            return NodeState.UNFIT
        if said != "up" or clock - member.heard_at > FRESH_SECONDS:
            return NodeState.SILENT
        return NodeState.DRAINING if drained else NodeState.UP

    def expect(self, attempt: str, clock: float) -> None:
        """Its order is about to be offered."""
        self._vouched_at.setdefault(attempt, clock)

    def offered(self, attempt: str, clock: float) -> None:
        self._offered_at[attempt] = clock

    def is_recalled(self, engine: Engine, attempt: str) -> bool:
        """Whether its node is to give it back: it went ahead and is wanted elsewhere, or that node was lost."""
        return attempt in engine.recalled or attempt in self._abandoned

    def lapses_at(self, sent: Dispatch, clock: float) -> float:
        """Returns when an order made now lapses, by its worker's monotonic clock. It is no later by the leader's."""
        attempt = sent.attempt
        member = self.members.get(attempt.node or "")
        if member is None or member.beat is None or member.beat.incarnation != attempt.incarnation:
            return -1
        return clock + member.monotonic_ahead + _lasts(sent)

    def gaps_for(self, node: str | None) -> list[tuple[Instant, Instant]]:
        """The node may have seen a stamp in one of these since its heartbeat, which Redis may have brought back."""
        member = self.members.get(node or "")
        heard = member.beat.stamp if member and member.beat else 0
        if not self._gaps or self._gaps[-1][1] <= heard:
            return []
        return [(max(since, heard), until) for since, until in self._gaps if until > heard]

    def skew_of(self, attempt: Attempt) -> Duration:
        member = self.members.get(attempt.node or "")
        return member.skew_for(attempt) if member else 0

    def found_claimed(self, attempts: set[str]) -> None:
        self._claimed |= attempts

    def closed(self, attempts: list[str]) -> None:
        for attempt in attempts:
            self._vouched_at.pop(attempt, None)
            self._offered_at.pop(attempt, None)
            self._unlisted.pop(attempt, None)
            self._claimed.discard(attempt)
            self._loaded.discard(attempt)
            self._abandoned.discard(attempt)

    def judge(self, engine: Engine, clock: float, now: Instant) -> Verdicts:
        verdicts = Verdicts()
        for sent in engine.attempts.values():
            if loss := self._judge(engine, sent, clock, verdicts):
                verdicts.reports.append(Ended(sent.attempt.id, Phase.UNKNOWN, now, detail=loss))
        return verdicts

    def _judge(self, engine: Engine, sent: Dispatch, clock: float, verdicts: Verdicts) -> str | None:
        """Returns why the attempt is lost, if it is."""
        attempt, unstarted = sent.attempt, sent.job.phase == Phase.SENT
        member = self.members.get(attempt.node or "")
        beat = member.beat if member else None
        held = beat is not None and attempt.id in beat.held
        its_own = beat is not None and beat.incarnation == attempt.incarnation
        if member and beat and member.has_news and (held or its_own):
            self._vouched_at[attempt.id] = clock
            if held and unstarted and (started_at := beat.held[attempt.id]):
                verdicts.reports.append(Started(attempt.id, started_at - member.skew_for(attempt)))
            if attempt.id in beat.loaded and attempt.id not in self._loaded:
                self._loaded.add(attempt.id)
                verdicts.reports.append(Loaded(attempt.id, beat.loaded[attempt.id] - member.skew_for(attempt)))
            if not held and not unstarted:
                self._unlisted[attempt.id] = self._unlisted.get(attempt.id, 0) + 1
                if self._unlisted[attempt.id] >= BEATS_WITHOUT_AN_ENTRY:
                    return f"Node {attempt.node} has no record of it any more."
        if unstarted and not held:
            if beat and its_own and beat.state in ("stopping", "gone"):
                verdicts.reports.append(Withdrawn(attempt.id))
                return None
            foreign = beat is not None and beat.protocol != PROTOCOL
            reachable = its_own and not foreign and member and member.told and member.told.state != NodeState.DOWN
            is_lost = (
                member is None
                or foreign
                or member.incarnation != attempt.incarnation
                or (member.told and member.told.state == NodeState.DOWN)
            )
            if is_lost and attempt.id not in self._abandoned:
                self._abandoned.add(attempt.id)
                verdicts.recall.append(attempt.id)
            abandoned = self.is_recalled(engine, attempt.id)
            # Only the life of its first offer knows for sure that nobody claimed it.
            if abandoned and attempt.life == self._life and attempt.id not in self._claimed:
                lapsed = clock > self._offered_at.get(attempt.id, self._took_over_at) + _lasts(sent)
                if lapsed or (beat and succeeds(beat.incarnation, attempt.incarnation)):
                    verdicts.withdraw.append(attempt.id)
                    return None
                if not reachable:
                    return None
            overdue = clock - self._offered_at.get(attempt.id, NEVER) >= RESEND_SECONDS
            # An order that was sent ahead is recalled instead.
            if reachable and member and member.has_news and overdue and not (sent.ahead or abandoned):
                verdicts.resend.append(sent)
        if beat and not held and succeeds(beat.incarnation, attempt.incarnation):
            return f"Node {attempt.node} restarted, and has no result for it."
        if clock - self._vouched_at.get(attempt.id, self._took_over_at) > attempt.lease / SECOND:
            return f"Node {attempt.node} was lost, and its lease has ended."
        return None

    def directives(self, engine: Engine, names: set[str]) -> dict[str, Directive]:
        """For these nodes, by incarnation. Valid only once the pass is committed, since `drop` acknowledges results."""
        stops: dict[str | None, list[Attempt]] = {}
        recalls: dict[str, list[str]] = {}
        unfit = {name for name in names if name in self.members and self.members[name].problem}
        for attempt, sent in engine.attempts.items():
            if sent.stopped:
                stops.setdefault(sent.attempt.node, []).append(sent.attempt)
            elif self.is_recalled(engine, attempt) or (sent.attempt.node in unfit and sent.job.phase == Phase.SENT):
                recalls.setdefault(sent.attempt.incarnation, []).append(attempt)
        found = {}
        for name in sorted(names):
            member = self.members.get(name)
            if member and member.told and member.beat and member.beat.state != "gone":
                done = [attempt for attempt in member.beat.held if attempt not in engine.attempts]
                # A successor knows nothing of another incarnation's attempt, and would report it as never started.
                stop = [each.id for each in stops.get(name, ()) if each.incarnation == member.incarnation]
                watches = {Watch(*watch).key: mark for watch, mark in engine.watches(name).items()}
                tenants = None if member.beat.trusted is None else self.tenants
                recall = recalls.get(member.incarnation, [])
                found[member.incarnation] = Directive(member.told.spec.peak, watches, stop, done, tenants, recall)
                found[member.incarnation].gaps = self.gaps_for(name)
        return found


def _lasts(sent: Dispatch) -> float:
    return AHEAD_LAPSE_SECONDS if sent.ahead else LAPSE_SECONDS


def _flags_of(beat: Beat) -> NodeFlags:
    return NodeFlags.of(beat.flags | {"trusted": beat.trusted})


def _log_change(member: Member, state: NodeState) -> None:
    """The worker itself says that it is up, and `jobnet up` shows both logs as one."""
    if state == NodeState.UP:
        log.info("Node %s takes work.", member.name)
    elif state == NodeState.UNFIT:
        log.warning("Node %s takes no work. %s", member.name, member.problem)
    elif state != NodeState.DOWN:
        log.info("Node %s is %s.", member.name, state)
    elif member.beat and member.beat.state == "gone":
        log.info("Node %s has left.", member.name)
    else:
        log.warning("Node %s is down.", member.name)


def _complain_of_protocol(beat: Beat) -> None:
    if beat.state != "gone":
        older = "its worker" if beat.protocol < PROTOCOL else "the schedulers"
        sentence = "Node %s speaks protocol %d and this scheduler %d, so it gets no work. Upgrade %s."
        log.error(sentence, beat.node, beat.protocol, PROTOCOL, older)
