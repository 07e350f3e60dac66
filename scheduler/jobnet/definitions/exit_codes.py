"""Exit codes and ranges of them, as `when` and `warn_codes` take them."""

import re
from collections.abc import Iterable

from jobnet.errors import BadInput
from jobnet.timing.hints import quoted

HIGHEST = 255
PATTERN = r"^\s*([0-9]{1,3})\s*(?:-\s*([0-9]{1,3})\s*)?$"


def codes_of(written: int | str, lowest: int = 0) -> range:
    found = re.match(PATTERN, str(written))
    if not found or not lowest <= int(found[1]) <= int(found[2] or found[1]) <= HIGHEST:
        wanted = f"an exit code from {lowest} to {HIGHEST}, or a range such as 10-19"
        raise BadInput(f"expected {wanted}, found {quoted(str(written))}")
    return range(int(found[1]), int(found[2] or found[1]) + 1)


def canonical(written: str, lowest: int = 0) -> int | str:
    codes = codes_of(written, lowest)
    return codes[0] if len(codes) == 1 else f"{codes[0]}-{codes[-1]}"


def first_clash(ranges: Iterable[range]) -> str | None:
    """Two ranges that overlap in part. One that lies inside another is no clash: it wins."""
    outer: list[range] = []
    for codes in sorted(ranges, key=lambda each: (each.start, -each.stop)):
        while outer and outer[-1].stop <= codes.start:
            outer.pop()
        if outer and outer[-1].stop < codes.stop:
            return f"{outer[-1][0]}-{outer[-1][-1]} and {codes[0]}-{codes[-1]}"
        outer.append(codes)
    return None
