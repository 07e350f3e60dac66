"""One term as leader.

A pass reads inputs, steps the engine, commits one SQL transaction, and only then writes to Redis. There is one way to
recover from any failure in it: drop this object and make a new one, which rebuilds Redis from SQL.
"""

import logging
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import partial
from typing import TYPE_CHECKING

from jobnet.engine.core import Engine
from jobnet.engine.messages import (
    BYTES_IN_A_ROW,
    STEP_SIZE,
    Changes,
    Dispatch,
    Edited,
    Ended,
    Inputs,
    Poisoned,
    Report,
    Withdrawn,
)
from jobnet.engine.records import Ids, NodeState, Phase, RunState
from jobnet.service import orders
from jobnet.service.lookout import Lookout, stamps_of
from jobnet.service.membership import Membership, Verdicts
from jobnet.service.outbox import Outbox
from jobnet.service.quarantine import Quarantine
from jobnet.service.stats import Stats
from jobnet.service.step_size import StepSize
from jobnet.store import early_wakes, tables
from jobnet.store.bulk import Write, chunks
from jobnet.store.catalog import Catalog
from jobnet.store.database import Database
from jobnet.store.edits import Edit, What
from jobnet.store.leader_store import LeaderStore, Renamed, Superseded, Unwritable
from jobnet.store.set_aside import Culprit
from jobnet.timing.instants import DAY, MINUTE, SECOND, Duration, Instant
from jobnet_worker.protocol import messages
from jobnet_worker.protocol.leader_side import Effects, LeaderSide, Stamps

if TYPE_CHECKING:
    from jobnet.store import Connection

log = logging.getLogger(__name__)

FEWEST_REPORTS = 10
COMMANDS_IN_A_PASS = 200
LOCKS_IN_A_WRITE = 2000
USAGE_KEPT = 8 * DAY
PROVEN_AFTER_SECONDS = 5


@dataclass(frozen=True)
class Resources:
    """What a scheduler brings to each of its terms."""

    name: str
    database: Database
    catalog: Catalog
    link: LeaderSide
    ids: Ids
    clock: Callable[[], float]
    """Monotonic seconds."""
    node_lease: Duration
    node_forget: Duration
    step_size: StepSize = field(default_factory=StepSize)


class Leader:
    def __init__(self, resources: Resources, connection: "Connection") -> None:
        """Take over. The caller holds the Redis lease. Raises StandingStill."""
        self._resources, self._connection = resources, connection
        self._take_over()

    def _take_over(self) -> None:
        resources, connection = self._resources, self._connection
        seen = Lookout(resources.database, resources.link, resources.node_lease, resources.clock).check(connection)
        store = LeaderStore(resources.database, connection, resources.catalog, resources.name, seen.past.stamp)
        self._store = store
        self._worked = max(seen.worked, store.past.recovered_to)
        """The stamp of the last pass that changed anything."""
        self._stats = Stats(store.stats)
        clock = self._passed_at = self._look_at = resources.clock()
        self._look_every = min(1.0, resources.node_lease / SECOND / 8)
        self._tidy_at = 0
        floor = store.past.recovered_to
        gaps = [(max(since, floor), until) for until, since in store.past.takeovers if until > floor]
        self._membership = Membership(store.nodes(), resources.link.election.life, resources.node_lease, clock, gaps)
        self._read_settings()
        self._hear()
        nodes = self._membership.changes(clock, store.now)
        self._quarantine = Quarantine(store.set_aside)
        self._proven_at = clock + PROVEN_AFTER_SECONDS
        self._withdrawn: list[Report] = []
        self._inbox_has_more, self._inbox_batch = True, STEP_SIZE
        self._next_delayed: Instant | None = None
        self.answered: set[str] = set()
        """The wakes for the runs that it has just read. A client sends each twice, and the second needs no pass."""
        with self._setting_aside(None):
            self.engine = Engine(store.facts, resources.ids, store.now, nodes, store.facts.live_runs(), is_live=True)
            self._outbox = Outbox(self.engine, self._membership, resources.clock)
            self._stale_blockers = [each for each in store.blocked_queues() if not self.engine.has_waiting(each)]
            store.confirm()
            self._rebuild_redis()

    @contextmanager
    def _setting_aside(self, engine: Engine | None) -> Iterator[None]:
        """The term still ends, but the next does not meet the record that ended it."""
        try:
            yield
        except Poisoned as poisoned:
            self._put_aside(self._quarantine.culprit(poisoned, engine), poisoned.__cause__ or poisoned)
            raise
        except Unwritable as failure:
            if found := self._store.find_unwritable(failure):
                self._put_aside(*found)
            raise

    def _put_aside(self, culprit: Culprit, error: BaseException) -> None:
        log.error("Setting aside the %s %s.", culprit.kind, culprit.id)
        self._store.advance(self._store.now)
        self._store.put_aside(culprit, error)

    def _read_settings(self) -> None:
        self._membership.settings = self._store.node_settings()
        self._membership.tenants = self._store.facts.tenant_names()

    def _rebuild_redis(self) -> None:
        attempts = self.engine.attempts
        self._resources.link.reset(attempts, self._store.now)
        # The orders go with the last of the locks, since a claim checks its run's.
        effects = Effects()
        for some in chunks(self.engine.locks().items(), LOCKS_IN_A_WRITE):
            if effects:
                self._resources.link.write(effects)
            effects = Effects(locks=dict(some))
        if any(sent.job.phase == Phase.SENT for sent in attempts.values()):
            self._worked = self._store.stamp
        self._offer(effects, (sent for sent in attempts.values() if not sent.ahead))
        self._write(effects, always=True)

    def _hear(self) -> tuple[float, Instant]:
        """Read the heartbeats. Returns the time after that, by the monotonic clock and about by the database's."""
        beats = self._resources.link.beats()
        clock, past = self._resources.clock(), self._store.past._replace(stamp=self._store.stamp)
        if any(past.lost_since(stamp) is not None for stamp in stamps_of(beats, past.database_id)):
            raise Superseded
        self._membership.hear(beats, clock, about_now := self._about_now(clock))
        return clock, about_now

    def _about_now(self, clock: float) -> Instant:
        return self._store.now + int((clock - self._passed_at) * SECOND)

    @property
    def _has_more(self) -> bool:
        return bool(self._inbox_has_more or self._outbox.by_tenant or self._resources.link.long_reports)

    @property
    def reports_wanted(self) -> int:
        """How many to read for the next pass."""
        return max(FEWEST_REPORTS, self._resources.step_size.value // 2)

    def next_wake(self) -> Instant | None:
        if self._has_more:
            return self._store.now
        return min(filter(None, (self.engine.next_wake(), self._next_delayed)), default=None)

    def idle_for(self) -> tuple[float, float]:
        """Seconds until the engine has work, and until the routine look at nodes and inbox."""
        clock, wake = self._resources.clock(), self.next_wake()
        if self._withdrawn or self._has_more:
            return 0, 0
        work = float("inf") if wake is None else (wake - self._store.now) / SECOND - (clock - self._passed_at)
        return work, self._look_at - clock

    def run_pass(self, reports: list[messages.Report], wakes: set[str]) -> Changes:
        size = self._resources.step_size
        try:
            while True:
                with suppress(Renamed), self._setting_aside(self.engine):
                    changes = self._pass(reports, wakes, size.value)
                    break
                self._take_over()
        except Exception:
            size.failed()
            raise
        size.succeeded(self._resources.clock() - self._passed_at)
        return changes

    def _pass(self, reports: list[messages.Report], wakes: set[str], size: int) -> Changes:
        resources, store, membership, engine = self._resources, self._store, self._membership, self.engine
        clock = resources.clock()
        looking = clock >= self._look_at or "nodes" in wakes
        inputs = Inputs(reports=[*map(self._input_of, reports), *self._withdrawn], is_inbox=True)
        self._withdrawn, verdicts, effects = [], Verdicts(), Effects()
        if looking:
            self._look_at = clock + self._look_every
            clock, about_now = self._hear()
            inputs.nodes = membership.changes(clock, about_now)
            verdicts = membership.judge(engine, clock, about_now)
            inputs.reports += verdicts.reports
        # Redis is never read inside the transaction, where a slow reply would hold up clients.
        writes = [self._outputs(reports, verdicts)]
        inputs.reports = self._quarantine.screen(inputs.reports, store.now)
        if reports and not (looking or wakes) and self._may_relay(inputs.reports, clock):
            return self._relay(inputs.reports, writes, clock, size)
        batch = max(1, min(size // 2, self._inbox_batch))
        named = early_wakes.runs_in(wakes)
        reads_inbox = looking or self._inbox_has_more or "submissions" in wakes or bool(named)
        # With other work at hand, it waits for no commit.
        awaited = named[0] if named and len(wakes) == 1 and not (reports or self._has_more) else None
        store.advance(self._about_now(clock))
        with store.turn(batch * reads_inbox, awaited) as (edited, inputs.submissions):
            self._passed_at = resources.clock()
            if named:
                self.answered = {early_wakes.wake_for(run.id) for run in inputs.submissions}
            if edited:
                self._take_edits(edited, inputs, clock)
            if looking and store.now >= self._tidy_at:
                store.facts.tidy()
            self._read_inbox(inputs, looking or bool(edited) or "delayed" in wakes, batch)
            changes = engine.step(store.now, inputs, size)
            self._note_inbox(len(inputs.submissions), changes.left_in_inbox)
            self._mark(changes, bool(edited or inputs.submissions))
            writes += self._stats.count(changes, engine, store_all=looking)
            if looking or inputs.nodes:
                writes += self._tidy(effects) + self._stats.writes(engine, membership, store.now)
            to_offer = *changes.dispatches, *verdicts.resend
            store.write(changes, *writes, meanwhile=partial(self._offer, effects, to_offer, looking))
            if any(run.not_before and run.state == RunState.NEW for run in changes.runs.values()) or any(
                run.not_before for run in inputs.submissions
            ):
                self._next_delayed = store.inbox.next_delayed()

        membership.closed(changes.closed)
        effects.closed, effects.locks = changes.closed, changes.locks
        effects.withdrawals = [attempt for attempt in verdicts.withdraw if attempt in engine.attempts]
        effects.recalled = changes.recalls + verdicts.recall
        wanted_back = *changes.stops, *(engine.attempts[each].attempt for each in changes.recalls)
        told = {attempt.node or "" for attempt in wanted_back} | {change.spec.name for change in inputs.nodes}
        if looking:
            told.update(name for name, member in membership.members.items() if member.has_news)
        if told:
            effects.directives = membership.directives(engine, told)
        # Even with no node to tell, Redis gets the stamp, by which a copy of the database sees itself fall behind.
        self._write(effects, always=looking)
        return changes

    def _may_relay(self, news: list[Report], clock: float) -> bool:
        return self.engine.can_relay(news) and ((wake := self.next_wake()) is None or wake > self._about_now(clock))

    def _relay(self, news: list[Report], writes: list[Write], clock: float, size: int) -> Changes:
        """A pass between the jobs of a run, in one round trip to the database."""
        self._store.now, self._passed_at = self._about_now(clock), clock
        self._store.advance(self._store.now)
        changes = self.engine.relay(self._store.now, news, size)
        self._mark(changes)
        effects = Effects(closed=changes.closed)
        writes += self._stats.count(changes, self.engine, store_all=False)
        offer = partial(self._offer, effects, changes.dispatches)
        self._inbox_has_more = self._store.relay(changes, *writes, meanwhile=offer)
        self._membership.closed(changes.closed)
        self._write(effects)
        return changes

    def _input_of(self, report: messages.Report) -> Report:
        sent = None if isinstance(report, messages.Listing) else self.engine.attempts.get(report.attempt)
        found = orders.input_of(report, self._membership.skew_of(sent.attempt) if sent else 0)
        if isinstance(found, Ended) and found.state == Phase.UNKNOWN:
            # Its time may be by the clock of a worker that has only just started, and has not been heard.
            found.at = self._about_now(self._resources.clock())
        return found

    def _take_edits(self, edited: set[Edit], inputs: Inputs, clock: float) -> None:
        inputs.edited = Edited((each.tenant, each.subject) for each in edited if each.what == What.JOBNET)
        if any(not each.subject for each in edited):
            self._read_settings()
            inputs.nodes += self._membership.changes(clock, self._store.now)

    def _note_inbox(self, read: int, left: int) -> None:
        """Runs that are costly to take in are read fewer at a time, since what a step leaves is read again."""
        self._inbox_has_more |= bool(left)
        if read:
            self._inbox_batch = read - left + 1 if left else min(STEP_SIZE, 2 * self._inbox_batch)

    def _read_inbox(self, inputs: Inputs, may_have_delayed: bool, size: int) -> None:
        """Read what there is beside the new submissions."""
        inbox, now = self._store.inbox, self._store.now
        if may_have_delayed:
            self._next_delayed = inbox.next_delayed()
        # A run that is read after the turn's look for commands may have been committed since, together with its cancel.
        has_read_since = len(inputs.submissions) > size
        if self._next_delayed is not None and self._next_delayed <= now:
            inputs.submissions += inbox.delayed(size, now)
            has_read_since = True
        if self._store.has_commands or has_read_since:
            inputs.commands = self._store.commands(COMMANDS_IN_A_PASS)
        if len(inputs.commands) >= COMMANDS_IN_A_PASS:
            inputs.unread = {command.tenant for command in inputs.commands}
        self._inbox_has_more = bool(inputs.unread) or len(inputs.submissions) >= size

    def _mark(self, changes: Changes, has_read: bool = False) -> None:
        """`has_read` says that the pass has found an edit or a submission."""
        if has_read or changes.runs or changes.jobs or changes.commands:
            self._worked = self._store.stamp
        for sent in changes.dispatches:
            sent.attempt.life, sent.attempt.lease = self._resources.link.election.life, self._resources.node_lease
        for jobnet in self._stale_blockers:
            changes.blockers.setdefault(jobnet, None)
        self._stale_blockers = []

    def _outputs(self, reports: list[messages.Report], verdicts: Verdicts) -> Write:
        """Results carry theirs. Of an attempt that was lost, what it had shown so far is kept."""
        results = [each for each in reports if isinstance(each, messages.Result)]
        lost = [each.attempt for each in verdicts.reports if isinstance(each, Ended)]
        lost += [each.attempt for each in results if each.output_bytes is None]
        found = {attempt: self._resources.link.output(attempt) for attempt in lost}
        found |= {each.attempt: (each.output, each.output_bytes) for each in results if each.output_bytes}
        live = self.engine.attempts
        return (
            tables.outputs,
            "add",
            [
                {"run_id": live[attempt].run.id, "attempt": attempt, "text": text, "size": size}
                for attempt, (text, size) in found.items()
                if size and attempt in live
            ],
        )

    def _tidy(self, effects: Effects) -> list[Write]:
        """Forget nodes that left for good, and old figures."""
        now, members = self._store.now, self._membership.members
        for name, member in list(members.items()):
            down = member.told and member.told.state == NodeState.DOWN and not member.has_news
            if down and now - member.since > self._resources.node_forget and self.engine.forget_node(name):
                del members[name]
                self._stats.forget(name)
                effects.forgotten.append(name)
        if now >= self._tidy_at:
            self._tidy_at = now + MINUTE
            self._store.tidy(usage_before=now - USAGE_KEPT)
        if self._store.has_failed and self._resources.clock() >= self._proven_at:
            self._store.forget_failures()
        return [(tables.nodes, "delete", [{"name": name} for name in effects.forgotten])]

    def _offer(self, effects: Effects, to_offer: Iterable[Dispatch], tidy: bool = False) -> None:
        """Add to the effects the orders that go with them. Nothing leaves this process yet."""
        if tidy:
            self._outbox.tidy(effects)
        for sent in to_offer:
            self._outbox.add(sent)
        self._outbox.send(effects, self._resources.step_size.value * BYTES_IN_A_ROW, self._worked)

    def _write(self, effects: Effects, always: bool = False) -> None:
        if always or effects or self._worked == self._store.stamp:
            effects.stamps = Stamps(self._store.past.database_id, self._worked, self._store.stamp)
            unclaimed = self._resources.link.write(effects)
            self._withdrawn = [Withdrawn(attempt) for attempt in unclaimed]
            self._membership.found_claimed(set(effects.withdrawals).difference(unclaimed))

    def resign(self) -> None:
        self._store.resign()
