"""Signals that find their run: by the values that a job's `match` names, or by the run's id.

Such a signal may come before its wait begins. It is kept under a digest of each of its parameters, since which of
them a job will ask for is not known when it comes, and it ends one wait in each jobnet.
"""

from collections.abc import Iterator
from hashlib import blake2b

from jobnet.definitions.compiled import Condition
from jobnet.definitions.params import Params, text_of
from jobnet.engine.memory.matching import Values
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
    kept = KeptSignal(command.id, command.at, asked.params, asked.business_date)
    for name, value in {"": asked.run}.items() if asked.run else asked.params.items():
        digest = _digest(command.tenant, command.subject, name, text_of(value))
        state.changes.signals.setdefault(digest, []).append((_counts_until(kept), kept))
    return kept


def is_for(signal: KeptSignal, run: Run) -> bool:
    return signal.business_date in (None, run.business_date) and _counts_until(signal) >= _made_at(run)


def agrees(params: Params, condition: Condition, values: Values) -> bool:
    """For a signal that names its run, and may therefore leave out what `match` names."""
    return all(
        text_of(params[name]) == value for name, value in zip(condition.match, values, strict=False) if name in params
    )


def use(state: State, signal: KeptSignal, run: Run) -> None:
    state.changes.signal_uses.add((signal.id, *run.jobnet_key))


def take_early(state: State, run: Run, condition: Condition, values: Values) -> KeptSignal | None:
    """Uses up the oldest signal that has come for a wait which now begins. `values` are those of its `match`."""
    found = None
    if run.signalled:
        named = _unused(state, run, [_digest(run.tenant, condition.subject, "", run.id)], 0)
        found = next((each for each in named if agrees(each.params, condition, values)), None)
    if values and not found:
        digests = [_digest(run.tenant, condition.subject, *pair) for pair in zip(condition.match, values, strict=True)]
        found = next((each for each in _unused(state, run, digests, _made_at(run)) if is_for(each, run)), None)
    if found:
        use(state, found, run)
    return found


def _unused(state: State, run: Run, digests: list[str], since: Instant) -> Iterator[KeptSignal]:
    """Yields the signals with all these digests that have ended no wait in the run's jobnet, with this step's."""
    first, *others = (state.changes.signals.get(each, ()) for each in digests)
    new = (each[1] for each in first if all(each in kept for kept in others))
    for signals in (state.facts.signals(run.jobnet_key, digests, since), new):
        yield from (each for each in signals if (each.id, *run.jobnet_key) not in state.changes.signal_uses)
