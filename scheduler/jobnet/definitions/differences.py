"""How two bodies of one jobnet differ."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, Literal


@dataclass
class Difference:
    key: str
    """Its path, such as `triggers.nightly.cron`."""
    change: Literal["added", "removed", "changed", "reordered"]
    before: Any
    after: Any


def differences(
    before: Mapping[str, Any], after: Mapping[str, Any], path: tuple[str, ...] = ()
) -> Iterator[Difference]:
    """The deepest keys that differ. The order of jobs counts, since `serial` and ties go by it."""
    for name in {**before, **after}:
        key, old, new = ".".join((*path, name)), before.get(name), after.get(name)
        if name not in before or name not in after:
            yield Difference(key, "added" if name in after else "removed", old, new)
        elif isinstance(old, Mapping) and isinstance(new, Mapping):
            yield from differences(old, new, (*path, name))
            if name == "jobs" and [job for job in old if job in new] != [job for job in new if job in old]:
                yield Difference(key, "reordered", list(old), list(new))
        elif repr(old) != repr(new):
            yield Difference(key, "changed", old, new)
