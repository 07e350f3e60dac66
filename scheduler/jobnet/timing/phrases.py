"""Numbers and times of day in plain words."""

from collections.abc import Callable, Sequence
from itertools import groupby

from jobnet.timing.daily import Times, format_clock
from jobnet.timing.hints import listed

MONTHS = (
    *("January", "February", "March", "April", "May", "June"),
    *("July", "August", "September", "October", "November", "December"),
)


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}" + ("" if count == 1 else "s")


def ordinal(number: int) -> str:
    """`3rd`, and for negative numbers `last`, `2nd last` and so on."""
    if number < 0:
        return "last" if number == -1 else f"{ordinal(-number)} last"
    return f"{number}{'th' if 11 <= number <= 13 else {1: 'st', 2: 'nd', 3: 'rd'}.get(number % 10, 'th')}"


def spans(numbers: Sequence[int], name: Callable[[int], str]) -> list[str]:
    """The sorted numbers by name, with runs of three or more as `first to last`."""
    parts: list[str] = []
    for _, group in groupby(enumerate(numbers), lambda pair: pair[1] - pair[0]):
        run = [number for _, number in group]
        parts += [f"{name(run[0])} to {name(run[-1])}"] if len(run) > 2 else map(name, run)
    return parts


def describe_times(times: Times) -> tuple[str, bool]:
    """The words, and whether they tell of a repetition, as `every 5 minutes` does."""
    hours = sorted({start // 3600 for start in times.starts})
    minutes = sorted({start // 60 % 60 for start in times.starts})
    is_grid = len(hours) * len(minutes) == len(times.starts) and hours[-1] < 24
    if len(times.starts) * len(times.seconds) <= 4 or not is_grid:
        clocks = (format_clock(start + second) for start in times.starts for second in times.seconds)
        return f"at {listed(clocks)}", False
    if len(times.starts) == 1:
        return f"at seconds {listed(spans(times.seconds, str))} of {format_clock(times.starts[0])}", False
    fields: list[tuple[Sequence[int], str, int]] = [(minutes, "minute", 60), (hours, "hour", 24)]
    if times.seconds != (0,):
        fields.insert(0, (times.seconds, "second", 60))
    parts: list[tuple[str, bool]] = []
    for values, unit, size in fields:
        step = size // len(values)
        if len(values) == 1 or list(values) != list(range(0, size, step)):
            parts.append((f"{unit}{'s' if len(values) > 1 else ''} {listed(spans(values, str))}", False))
        elif step > 1:
            parts.append((f"every {ordinal(step)} {unit}" if parts else f"every {step} {unit}s", True))
        elif not parts or not parts[-1][1]:
            parts.append((f"every {unit}", True))
    text = " of ".join(words for words, _ in parts)
    return text if parts[0][1] else f"at {text}", any(repeats for _, repeats in parts)
