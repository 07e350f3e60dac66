"""Collects every mistake of an input, so that they can be shown at once."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from typing import Protocol, TypeAlias

from jobnet.errors import BadInput
from jobnet.timing.hints import hint

KeyPath: TypeAlias = tuple[str | int, ...]

_MOST = 1000
_MOST_WITH_HINTS = 50


class DefinitionError(BadInput):
    """Its message has one mistake a line."""


class Origin(Protocol):
    @property
    def name(self) -> str: ...

    def lines(self, paths: Collection[KeyPath]) -> Mapping[KeyPath, int]:
        """The line of each path, if the source has lines. A path starts with the number of its document."""


@dataclass(frozen=True, slots=True)
class Place:
    """A key of a source. Lines are looked up only once there is a mistake to show."""

    problems: "Problems"
    origin: Origin
    path: KeyPath

    def at(self, *keys: str | int) -> "Place":
        return Place(self.problems, self.origin, self.path + keys)

    def report(self, cause: object, *keys: str | int) -> None:
        self.problems.add(self.origin, self.path + keys, str(cause))

    def hint(self, word: str, choices: Iterable[str]) -> str:
        """A hint among the input's own names. They can be many, so only the first mistakes get one."""
        return hint(word, choices) if len(self.problems) < _MOST_WITH_HINTS else ""


class Problems:
    def __init__(self) -> None:
        self._found: dict[Origin, dict[tuple[KeyPath | int | None, str], None]] = {}
        self._count = 0

    def __len__(self) -> int:
        return self._count

    def expect(self, origin: Origin) -> None:
        """Keep the mistakes in the order of their sources, whichever is found first."""
        self._found.setdefault(origin, {})

    def expects(self, origin: Origin) -> bool:
        return origin in self._found

    def add(self, origin: Origin, where: KeyPath | int | None, cause: str) -> None:
        """`where` is a key path or a line."""
        self._found.setdefault(origin, {})[where, cause] = None
        self._count += 1
        if self._count >= _MOST:
            raise DefinitionError(f"{self._message()}\nstopped after {_MOST:,} mistakes")

    def raise_any(self) -> None:
        if self:
            raise DefinitionError(self._message())

    def _message(self) -> str:
        messages: list[str] = []
        for origin, found in self._found.items():
            paths = [where for where, _ in found if isinstance(where, tuple)]
            lines = origin.lines(paths) if paths else {}
            located = []
            for where, cause in found:
                line = lines.get(where) if isinstance(where, tuple) else where
                if line:
                    located.append((line, f"{origin.name}:{line}: {cause}"))
                else:
                    keys = _dotted(where[1:]) if isinstance(where, tuple) else ""
                    cause = cause.removeprefix(f"{keys.rpartition('.')[2].partition('[')[0]}: ")
                    located.append((0, ": ".join(filter(None, (origin.name, keys, cause)))))
            messages += (" ".join(text.splitlines()) for _, text in sorted(located, key=lambda pair: pair[0]))
        return "\n".join(dict.fromkeys(messages)).encode(errors="backslashreplace").decode()


def _dotted(path: KeyPath) -> str:
    return "".join(f"[{key}]" if isinstance(key, int) else f".{key[:130]}" for key in path).removeprefix(".")
