"""The invariants, checked against what the jobs themselves saw.

A database that has gone back excuses one thing only, which `was_hidden` states.
"""

from collections import Counter, defaultdict
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import count

from jobnet.service.membership import LAPSE_SECONDS
from jobnet.timing.instants import SECOND
from tests.harness.stored_runs import miscounted
from tests.seeded.actors import NAMESPACE, NODE_LEASE

EXCUSED = "repeats that no witness could prevent"


def work_of(run):
    """A firing or a child keeps this when its run is lost and made again."""
    if run.parent:
        return run.parent, run.jobnet, run.lock
    return (run.jobnet_key, run.trigger, run.scheduled_at) if run.trigger else run.id


@dataclass
class Ordered:
    """An attempt, as it was committed."""

    attempt: str
    moment: int
    work: object
    ancestors: tuple
    plan: object
    after: frozenset
    """The earlier attempts of its job whose ends were on record."""
    unknown: frozenset
    """The attempts that the database had lost, or of which it had lost the end."""
    heard: dict
    """By state folder, the stamp in the heartbeat that its leader had last read."""
    redis_lost_at: int


@dataclass
class Seen:
    ordered: Ordered
    folder: str
    stamp: int
    run: str
    jobnet: tuple
    job: object
    node: str
    name: str
    """An item's differs from its job's."""
    lock: str | None = None
    state: str | None = None
    """None if its process was killed."""


class Judge:
    def __init__(self, world):
        self.world = world
        self.attempts = {}
        self._executing = {}
        self.sent_ahead = {}
        """Each such attempt, with its run's deadline."""
        self.node_trouble = defaultdict(list)
        """For each node, when it was killed, cut off or restarted."""
        self.counts = Counter()
        self._ordered, self._starts, self._permitted = {}, defaultdict(list), {}
        self._moments, self._redis_lost_at = count(1), 0

    def note_redis_loss(self):
        self._redis_lost_at = next(self._moments)

    def permit(self, run):
        """A person has said `continue` or `rerun`, which covers the starts that were ordered before."""
        self._permitted[work_of(run)] = next(self._moments)

    def note_orders(self, engine, heard):
        """After each commit of a leader."""
        losses, history = self.world.losses, self.world.losses.history
        assert not losses.stands_still(), "a leader has committed while it stands still"
        for attempt, sent in engine.attempts.items():
            if attempt not in self._ordered:
                key = work_of(sent.run), sent.job.name
                earlier = {each.id for each in sent.job.attempts if each.state} - history.voided
                after = history.recorded[key] = history.recorded.get(key, frozenset()) | earlier
                unknown = frozenset(self._ordered.keys() - history.ordered | losses.cut_short)
                ancestors = self.world.customers.ancestors_of(sent.run) if sent.run.parent else []
                assert not any(each.cancelling or each.ended_at for each in ancestors), "a child outlives a cancel"
                works = key[0], tuple(map(work_of, ancestors))
                about = *works, self.world.plan_of(sent.run.id), after, unknown, heard, self._redis_lost_at
                self._ordered[attempt] = Ordered(attempt, next(self._moments), *about)
                history.ordered.add(attempt)

    def was_hidden(self, first, second):
        """Whether nothing that `second`'s leader or node could reach had a trace of `first`.

        The database had lost it, Redis had lost data since it was ordered, the leader had had no heartbeat since it
        started from the state folder that it ran in, and `second` runs in another.
        """
        first, second = sorted((first, second), key=lambda each: each.ordered.moment)
        return (
            first.ordered.attempt in second.ordered.unknown
            and first.ordered.moment < second.ordered.redis_lost_at
            and second.ordered.heard.get(first.folder, 0) < first.stamp
            and first.folder != second.folder
        )

    def _check_repeats(self, seen):
        starts = self._starts[seen.ordered.work, seen.name]
        for other in starts:
            first, second = sorted((other.ordered, seen.ordered), key=lambda each: each.moment)
            if first.attempt in second.after:
                continue
            if any(self._permitted.get(each, 0) > first.moment for each in (first.work, *first.ancestors)):
                self.counts["repeats that a person asked for"] += 1
            else:
                assert self.was_hidden(other, seen), f"job {seen.name} started twice: in {other.run} and {seen.run}"
                self.counts[EXCUSED] += 1
        starts.append(seen)

    @contextmanager
    def witnessing(self, order, node, folder):
        world, ordered = self.world, self._ordered[order.attempt]
        if world.losses.stands_still():
            assert world.now <= world.losses.still_since + LAPSE_SECONDS, "a job starts while it stands still"
        assert order.attempt not in self.attempts, f"attempt {order.attempt} started twice"
        deadline = self.sent_ahead.get(order.attempt)
        assert deadline is None or world.instant() <= deadline, f"attempt {order.attempt} started after its deadline"
        plan = ordered.plan
        about = order.run, (order.tenant, order.jobnet), plan.jobs[order.job.partition("/")[0]], node.name, order.job
        seen = self.attempts[order.attempt] = Seen(ordered, folder, order.stamp, *about)
        self._check_repeats(seen)
        others = [each for each in self._executing.values() if not self.was_hidden(each, seen)]
        seen.lock = order.params.get("c")
        for other in others:
            assert (other.run, other.name) != (seen.run, order.job), (
                f"job {order.job} of {order.run} runs twice at once"
            )
            locked = plan.overlap != "allow" and (other.jobnet, other.lock) == (seen.jobnet, seen.lock)
            assert not locked or other.run == seen.run, f"runs {other.run} and {seen.run} of a locked jobnet overlap"
        same_run = [each.job for each in others if each.run == seen.run]
        # The workload also reruns an item of j0 by name, which need not wait for its turn.
        assert not seen.job.fan_out or same_run.count(seen.job) < seen.job.fan_out.max_parallel + (
            seen.job.name == "j0"
        ), "max_parallel is passed"
        self._executing[order.attempt] = seen
        now = [*others, seen]
        assert sum(each.node == node.name and not each.job.queueless for each in now) <= node.cap, "a job cap is passed"
        hosted = {each.run for each in now if each.node == node.name and not each.job.agent}
        assert len(hosted) <= node.flags["jobnets"], "a jobnet cap is passed"
        users = sum("db" in each.job.uses and each.jobnet[0] == order.tenant for each in now)
        assert users <= world.workload.resource_limit, "a resource limit is passed"
        for added in filter(None, (world.extras, world.customers)):
            added.witness(order, seen, now)
        world.log("start", order.run, order.job, node.name)
        try:
            yield seen
        finally:
            del self._executing[order.attempt]
            world.log("end", order.run, order.job, seen.state)

    def note_sent_ahead(self, engine):
        self.sent_ahead |= {key: sent.run.start_deadline for key, sent in engine.attempts.items() if sent.ahead}

    def after_a_pass(self, engine):
        self.note_sent_ahead(engine)
        for node in engine.nodes.values():
            # The node itself holds back what was sent ahead, which `witnessing` checks.
            own = [sent for sent in engine.attempts.values() if sent.attempt.node == node.spec.name]
            ahead = sum(sent.attempt.id in self.sent_ahead for sent in own)
            runs_ahead = ahead - sum(sent.attempt.ahead for sent in own)
            assert 0 <= node.hosted - runs_ahead <= node.spec.jobnets, f"{node.spec.name} hosts {node.hosted} runs"
            assert 0 <= node.running - ahead <= node.cap, f"{node.spec.name} was sent {node.running} jobs"

    def at_the_end(self, runs):
        workload = self.world.workload
        assert not [run for run in runs if run.ended_at is None], "runs are stuck"
        assert not [run.id for run in runs if miscounted(run)], "the counts of items are wrong"
        assert f"{NAMESPACE}:holders" not in self.world.redis.data, "a lock is left"
        submitted = (run.id for run in runs if not (run.trigger or run.parent))
        assert sorted(submitted) == sorted(workload.submitted.values())
        fired = Counter(
            (run.jobnet_key, run.trigger, run.scheduled_at) for run in runs if run.trigger in ("cron", "events")
        )
        assert fired == workload.firings_due, (
            f"lost: {workload.firings_due - fired}; extra: {fired - workload.firings_due}"
        )
        for key, body in workload.jobnets.items():
            if "every" in body["triggers"]:
                own = [run for run in runs if (run.jobnet_key, run.trigger) == (key, "every")]
                # One that was in doubt may have run, and so it counts.
                own = [run for run in own if run.started_at or run.id in self.world.losses.history.doubted]
                first_time = sum(not run.rerun for run in own)
                assert first_time <= body["triggers"]["every"]["count"] <= len(own), (
                    "an `every` trigger missed its count"
                )
        assert all(run.reason and run.detail for run in runs if run.state in ("missed", "skipped")), (
            "a firing has no reason"
        )
        self._compare_attempts(runs)

    def _compare_attempts(self, runs):
        stored = {
            each.id: each for run in runs for job in (run.jobs or {}).values() for each in job.attempts if each.node
        }
        losses = self.world.losses
        kept = self.attempts.keys() & losses.history.ordered
        assert not kept - stored.keys(), "a job ran, and the history does not show it"
        for attempt in stored.values():
            seen = self.attempts.get(attempt.id)
            if attempt.id in losses.history.voided:
                assert attempt.state == "unknown", f"{attempt.id} was out at a recovery, and is {attempt.state}"
            elif attempt.state == "unknown":
                since, until = attempt.sent_at / SECOND - NODE_LEASE, attempt.ended_at / SECOND
                troubled = any(since <= end and start <= until for start, end in self.node_trouble[attempt.node])
                assert troubled, f"{attempt.id} is unknown, though {attempt.node} was never lost: {attempt.detail}"
            elif seen and seen.state:
                assert attempt.state == seen.state, f"{attempt.id} ended {seen.state}, and is stored as {attempt.state}"
            else:
                assert attempt.state in ("error", "cancelled"), (
                    f"{attempt.id} never finished, and is stored as {attempt.state}"
                )
