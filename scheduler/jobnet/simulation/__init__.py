"""The scheduler's own engine on a virtual clock. It needs no server and executes nothing."""

import re
from collections.abc import Callable, Sequence
from datetime import date, datetime

from jobnet.definitions.loading import Source, validate
from jobnet.definitions.names import hint
from jobnet.definitions.reader import Bundle, read
from jobnet.engine.messages import NodeChanged
from jobnet.engine.records import NodeFlags, NodeState, spec_of
from jobnet.errors import BadInput
from jobnet.simulation.latest import MustComeBy
from jobnet.simulation.memory import MemoryFacts
from jobnet.simulation.playback import Playback
from jobnet.simulation.sizing import Sizing
from jobnet.simulation.what_if import WhatIf, matches
from jobnet.timing.instants import Instant, parse_bound, parse_time
from jobnet.views import Outlook, Run, Size

When = str | datetime | date
"""A time with no offset is local to the definitions' zone."""


def simulate(
    definitions: Source | Sequence[Source],
    start: When,
    until: When,
    what_if: Source | None = None,
    *,
    tenant: str = "default",
) -> list[Run]:
    """The runs that these definitions make from `start` (inclusive) to `until` (exclusive), oldest first.

    The definitions and the what-if are each a path or a mapping.
    """
    return play(definitions, start, until, what_if, tenant=tenant).runs


def play(
    definitions: Source | Sequence[Source],
    start: When,
    until: When,
    what_if: Source | None = None,
    *,
    tenant: str = "default",
    progress: Callable[[float], None] | None = None,
) -> Outlook:
    """As `simulate`, with the deadlines, each node's peak use, and notes on what the script could not do."""
    bundle, supposed, begins, ends = _inputs(definitions, start, until, what_if, tenant)
    flags = (
        {"local": {}} if supposed.nodes is None else {name: node.model_dump() for name, node in supposed.nodes.items()}
    )
    nodes = [NodeChanged(spec_of(name, NodeFlags.of(each)), NodeState.UP) for name, each in flags.items()]

    def played(prepare: Callable[[Playback], None], progress: Callable[[float], None] | None = None) -> Playback:
        facts = MemoryFacts()
        facts.apply(bundle, begins)
        playback = Playback(facts, nodes, supposed, bundle.tenants[0], bundle.zone, begins)
        prepare(playback)
        playback.play(ends, progress)
        return playback

    playback = played(lambda _: None, progress)
    outlook, facts = playback.outlook(ends), playback.facts
    MustComeBy(playback, lambda _, prepare: played(prepare)).fill(outlook.deadlines)
    definitions_by_name = {key: facts.definition(version) for key, version in facts.heads.items()}
    jobs = [(*key, job.name) for key, each in definitions_by_name.items() for job in each.every_job()]
    # An item's job is known by its pattern, which has * for the item's number.
    spellings = {key: {key, re.sub(r"(?<=/)[0-9]+(?=/|$)", "*", key)} for key in supposed.jobs}
    unused = [key for key in supposed.jobs if not any(matches(each, *job) for each in spellings[key] for job in jobs)]
    outlook.notes += [f"The what-if's {key} matches no job." for key in unused]
    return outlook


def size(
    definitions: Source | Sequence[Source],
    start: When,
    until: When,
    what_if: Source | None = None,
    *,
    jobnets: int | None = None,
    jobs: str | int | None = None,
    timezone: str | None = None,
    tenant: str = "default",
    progress: Callable[[int | None, float], None] = lambda nodes, part: None,
) -> Size:
    """The fewest nodes of these caps with which the definitions miss no firing and no deadline in that period."""
    bundle, supposed, begins, ends = _inputs(definitions, start, until, what_if, tenant)
    sizing = Sizing(bundle, supposed, bundle.zone, begins, ends, None, progress)
    return sizing.fewest(NodeFlags(jobnets, jobs, timezone))


def _inputs(
    definitions: Source | Sequence[Source], start: When, until: When, what_if: Source | None, tenant: str
) -> tuple[Bundle, WhatIf, Instant, Instant]:
    several = isinstance(definitions, Sequence) and not isinstance(definitions, str)
    bundle = read(definitions if several else [definitions], tenant=tenant)  # type: ignore[arg-type, list-item]
    supposed = WhatIf() if what_if is None else validate(WhatIf, what_if)
    begins = parse_time(str(start), bundle.zone)
    ends = parse_bound(str(until), bundle.zone, begins, ahead=True)
    if ends <= begins:
        raise BadInput("The period must end after it begins.")
    for name in (*supposed.tenants, *(step.tenant for step in supposed.script if step.tenant)):
        if name not in bundle.tenants:
            raise BadInput(f"The definitions have no tenant {name}{hint(name, bundle.tenants)}.")
    return bundle, supposed, begins, ends
