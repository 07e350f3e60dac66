"""Signals that find their run: by the values that a job's `match` names, or by the run's id.

Such a signal may come before its wait begins. It is kept under a digest of each of its parameters, since which of
them a job will ask for is not known when it comes. Nor is the type that the job expects, so a value has a digest
for each way in which a type spells it. A signal ends one wait in each jobnet.
"""

from collections.abc import Iterator
from hashlib import blake2b

from jobnet.definitions.compiled import Condition, Job
from jobnet.definitions.expects import TYPES, spelling
from jobnet.engine.graph.matches import Match, Values
from jobnet.engine.memory.state import State
from jobnet.engine.messages import Command, KeptSignal, Signal
from jobnet.engine.records import Ids, Run
from jobnet.timing.instants import Instant
from jobnet.timing.periods import DUSK


def _digest(tenant: str, signal: str, name: str, value: str) -> str:
    """With no name, the value is a run's id."""
    text = "\n".join((tenant, signal, name, value))
    return blake2b(text.encode(errors="surrogatepass"), digest_size=16).hexdigest()


def _counts_until(signal: KeptSignal) -> Instant:
    """The latest time at which a run that takes it may have been made. One with a date counts whenever it came."""
    return DUSK if signal.business_date else signal.at


def _made_at(run: Run) -> Instant:
    """A firing counts from when it was due, though not for the signal that has made it."""
    return min(run.nominal_at, run.scheduled_at) + 1 if run.is_firing else Ids.made_at(run.id)


def keep(state: State, command: Command, asked: Signal) -> KeptSignal:
    kept = KeptSignal(command.id, command.at, asked.params, asked.business_date, command.voice.involved)
    spelled = ((name, spelling(kind, value)) for name, value in asked.params.items() for kind in TYPES)
    for name, text in [("", asked.run)] if asked.run else dict.fromkeys(spelled):
        digest = _digest(command.tenant, command.subject, name, text)
        state.changes.signals.setdefault(digest, []).append((_counts_until(kept), kept))
    return kept


def is_for(signal: KeptSignal, run: Run) -> bool:
    return signal.business_date in (None, run.business_date) and _counts_until(signal) >= _made_at(run)


def use(state: State, signal: KeptSignal, run: Run) -> None:
    state.changes.signal_uses.add((signal.id, *run.jobnet_key))
    state.involve(run, signal.involved)


def take_early(state: State, run: Run, spec: Job, awaited: Condition, values: Values) -> KeptSignal | None:
    """Uses up the oldest signal that has come for a wait which now begins. `values` are those of its `match`."""
    signal, match, found = awaited.subject, Match.of(spec, awaited), None
    known = match.named(values)
    if run.signalled:
        named = _unused(state, run, [_digest(run.tenant, signal, "", run.id)], 0)
        found = next((each for each in named if match.agrees(each.params, known)), None)
    if values and not found:
        alike = _unused(state, run, [_digest(run.tenant, signal, *pair) for pair in known.items()], _made_at(run))
        found = next((each for each in alike if is_for(each, run) and match.agrees(each.params, known)), None)
    if found:
        use(state, found, run)
    return found


def _unused(state: State, run: Run, digests: list[str], since: Instant) -> Iterator[KeptSignal]:
    """Yields the signals with all these digests that have ended no wait in the run's jobnet, with this step's."""
    first, *others = (state.changes.signals.get(each, ()) for each in digests)
    new = (each[1] for each in first if all(each in kept for kept in others))
    for signals in (state.facts.signals(run.jobnet_key, digests, since), new):
        yield from (each for each in signals if (each.id, *run.jobnet_key) not in state.changes.signal_uses)
