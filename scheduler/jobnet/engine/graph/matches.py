"""What a `wait_for` job's `match` compares: the text of each value, once it is read as the jobnet `expects` it."""

from typing import NamedTuple, Self

from jobnet.definitions.compiled import Condition, Job
from jobnet.definitions.expects import spelling
from jobnet.definitions.params import Params

Values = tuple[str, ...]


class Match(NamedTuple):
    names: tuple[str, ...]
    kinds: tuple[str, ...]
    """The type of each parameter, which is text unless the jobnet expects another."""

    @classmethod
    def of(cls, spec: Job, signal: Condition | None = None) -> Self:
        """Returns that of one of the job's signals, or of all together, whose values the job's record holds."""
        names = signal.match if signal else tuple(sorted({name for each in spec.awaits for name in each.match}))
        expected = (spec.expects[name].kind if name in spec.expects else None for name in names)
        return cls(names, tuple(kind if isinstance(kind, str) else "text" for kind in expected))

    def texts_in(self, params: Params) -> dict[str, str]:
        return {name: spelling(kind, params[name]) for name, kind in zip(*self, strict=True) if name in params}

    def values_in(self, params: Params) -> Values:
        """There are none if one is missing."""
        return tuple(map(self.texts_in(params).__getitem__, self.names)) if params.keys() >= set(self.names) else ()

    def named(self, values: Values) -> dict[str, str]:
        return dict(zip(self.names, values, strict=False))

    def agrees(self, params: Params, known: dict[str, str]) -> bool:
        """Whether a signal has no value other than these. One that names its run may leave any out."""
        return all(known.get(name, text) == text for name, text in self.texts_in(params).items())


def values_for(spec: Job, signal: Condition, values: Values) -> Values:
    """Returns the values that one of the job's signals must have, out of those for all."""
    if len(spec.awaits) == 1 or not values:
        return values
    return tuple(map(Match.of(spec).named(values).__getitem__, signal.match))
