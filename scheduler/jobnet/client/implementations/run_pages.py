"""The pages of one run's jobs or output, and where each of them ends.

Items come with the failed ones first, an order that changes while a run is live: an item could move from a later page
to an earlier one, and be missed. So a live run that takes several pages gives its items by number instead.

Each entry has a key, which rises through the pages. A page's place is a stamp of the order and its last entry's key.
If a rerun has changed the order since, the stamp no longer fits, and the pages begin again.
"""

from collections import Counter
from collections.abc import Callable, Iterable
from typing import TypeVar

from jobnet.client.implementations.run_reader import RunReader
from jobnet.client.limits import Page

T = TypeVar("T")
Key = tuple[int, ...]
Keys = dict[str, Key]
"""The key of each job, in rising order. None begins with 0, which is left for what comes before the jobs."""
Entry = tuple[Key, T]


def page_of(
    page: Page,
    reader: RunReader,
    names: list[str],
    after: str | None,
    entries: Callable[[Keys, Key], Iterable[Entry[T]]],
    beside: object = None,
) -> tuple[list[T], str | None]:
    """Returns the page that follows the place `after`, and its own place if more follows.

    `entries` yields, for the jobs in an order, what comes after a key.
    """
    run = reader.run
    stamp, *edge = map(int, (after or "0").split("."))
    as_given: Keys = {name: (number,) for number, name in enumerate(names, 1)}
    if not after or stamp == run.ended_at:
        taken = page.fill(entries(as_given, tuple(edge)), beside)
        if not page.is_full or run.ended_at is not None:
            return _with_place(page, taken, run.ended_at)
        del taken
    by_number = _by_number(reader, names)
    return _with_place(
        page, page.fill(entries(by_number, tuple(edge) if stamp == run.version else ()), beside), run.version
    )


def _with_place(page: Page, taken: list[Entry[T]], stamp: int | None) -> tuple[list[T], str | None]:
    place = ".".join(map(str, (stamp, *taken[-1][0]))) if page.is_full else None
    return [entry for _, entry in taken], place


def _by_number(reader: RunReader, names: list[str]) -> Keys:
    """The keys that jobs keep whatever their states, and whichever other items are chosen."""
    keys, seen = Keys(), Counter[Key]()
    for name in names:
        item = reader.job(name).item
        within = (*keys[item.fan_out], item.number + 1) if item and item.fan_out in keys else ()
        seen[within] += 1
        keys[name] = (*within, seen[within])
    return dict(sorted(keys.items(), key=lambda each: each[1]))
