"""The fewest nodes with which a period misses nothing, found by playing it."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from zoneinfo import ZoneInfo

from jobnet.definitions.compiled import ANY_NODE
from jobnet.definitions.compiler import compile_body
from jobnet.definitions.reader import Bundle
from jobnet.engine.messages import NodeChanged
from jobnet.engine.records import HIGHEST_CAP, NodeFlags, NodeSpec, NodeState, RunState, spec_of
from jobnet.engine.timetable.cursors import topics_of
from jobnet.errors import BadInput
from jobnet.simulation.expectations import Expectations
from jobnet.simulation.history import History
from jobnet.simulation.memory import MemoryFacts
from jobnet.simulation.playback import Playback
from jobnet.simulation.what_if import WhatIf
from jobnet.timing.hints import listed
from jobnet.timing.instants import Instant, to_datetime
from jobnet.views import Miss, Size

MOST_NODES = 10_000
MISSES_LISTED = 1000
GUESSES_LISTED = 20

_Miss = tuple[Instant, str, str, str, str]
"""When, the tenant, the jobnet, what, and the trigger."""


def _agents(bundle: Bundle) -> Iterator[str | None]:
    for definition in map(compile_body, bundle.jobnets.values()):
        for plan in (definition.own, *definition.plans):
            yield plan.agent
            for job in plan.every_job():
                yield from (job.agent, *(each.agent for each in job.awaits))
        yield from (each.agent for trigger in definition.triggers.values() for each in trigger.conditions)


@dataclass
class Sizing:
    bundle: Bundle
    what_if: WhatIf
    zone: ZoneInfo
    begins: Instant
    ends: Instant
    history: History | None = None
    """With one, jobs and events go as they usually did."""
    progress: Callable[[int | None, float], None] = lambda nodes, part: None
    """It may raise, to stop the search. The first playback has no count of nodes, since it has no caps."""
    _misses: dict[int, set[_Miss]] = field(default_factory=dict)

    def fewest(self, flags: NodeFlags) -> Size:
        if self.ends <= self.begins:
            raise BadInput("The period must end after it begins.")
        if self.what_if.nodes or any(step.join or step.drain for step in self.what_if.script):
            raise BadInput("`size` makes its own nodes, so take `nodes`, `join` and `drain` out of the what-if.")
        agents = sorted({each for each in _agents(self.bundle) if each and each != ANY_NODE})
        node = spec_of("node", replace(flags, groups=agents))
        if not node.jobnets or not node.peak:
            raise BadInput("A node with a cap of 0 runs nothing; give it --jobnets and --jobs of at least 1.")
        unbounded = self._play([spec_of("node", NodeFlags(HIGHEST_CAP, groups=agents))], None)
        # With a node for each run and job that is ever under way at once, no more can help.
        plenty = min(MOST_NODES, max(1, *(max(each.jobnets, each.jobs) for each in unbounded.peaks())))
        too_few, enough = 0, 1
        while enough < plenty and not self._missed(node, enough) <= self._misses_in(unbounded):
            too_few, enough = enough, min(plenty, 2 * enough)
        unavoidable = self._missed(node, enough)
        while enough - too_few > 1:
            middle = (too_few + enough) // 2
            too_few, enough = (too_few, middle) if self._missed(node, middle) <= unavoidable else (middle, enough)
        unavoidable = self._missed(node, enough)
        notes = [f"Every node is taken to serve {listed(agents)}."] if agents else []
        notes += unbounded.script.notes
        guesses = [each.text for each in unbounded.expectations.guesses] if unbounded.expectations else []
        notes += guesses[:GUESSES_LISTED]
        notes += [f"It had to guess {len(guesses):,} things in all."] if guesses[GUESSES_LISTED:] else []
        return Size(
            None if unavoidable else enough,
            enough,
            node.jobnets,
            str(node.peak if flags.jobs is None else flags.jobs),
            self._views(unavoidable),
            self._views(self._missed(node, enough - 1) - unavoidable) if enough > 1 else [],
            notes,
        )

    def _missed(self, node: NodeSpec, count: int) -> set[_Miss]:
        if count not in self._misses:
            nodes = [replace(node, name=f"node-{number:05}") for number in range(count)]
            self._misses[count] = self._misses_in(self._play(nodes, count))
        return self._misses[count]

    def _play(self, nodes: list[NodeSpec], count: int | None) -> Playback:
        facts, tenant, expectations = MemoryFacts(), self.bundle.tenants[0], None
        facts.apply(self.bundle, self.begins)
        if self.history:
            expectations = Expectations(self.history, facts, self.what_if, tenant, self.begins, is_live=False)
            listeners = (
                (each, topics_of(each.jobnet, each.trigger_in(facts.definition(each.version))))
                for each in facts.cursors.values()
            )
            expectations.triggers_wait(listeners, self.ends, self.bundle.tenants)
        up = [NodeChanged(each, NodeState.UP) for each in nodes]
        playback = Playback(facts, up, self.what_if, tenant, self.zone, self.begins, expectations)
        playback.play(self.ends, lambda part: self.progress(count, part))
        return playback

    def _misses_in(self, playback: Playback) -> set[_Miss]:
        firings = {
            (run.scheduled_at, run.tenant, run.jobnet, "firing", run.trigger or "")
            for run in playback.facts.runs.values()
            if run.state == RunState.MISSED
        }
        records = playback.facts.deadlines.records.values()
        return firings | {(each.due_at, each.tenant, each.jobnet, "deadline", "") for each in records if each.missed}

    def _views(self, misses: set[_Miss]) -> list[Miss]:
        return [
            Miss(tenant, jobnet, what, to_datetime(at, self.zone))
            for at, tenant, jobnet, what, _ in sorted(misses)[:MISSES_LISTED]
        ]
