"""Tables and lines for people. Users' text is printed as text: control characters never reach the terminal."""

import os
import sys
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime

from jobnet_worker.logs import plain as plain

_COLOURS = {
    **dict.fromkeys(("finished", "up", "created"), 32),
    **dict.fromkeys(("error", "unknown", "missed", "down", "deleted"), 31),
    **dict.fromkeys(("warning", "held", "waiting", "draining", "updated", "paused"), 33),
    **dict.fromkeys(("running", "queued"), 36),
}


def coloured(word: str) -> str:
    if word in _COLOURS and sys.stdout.isatty() and not os.environ.get("NO_COLOR"):
        return f"\x1b[{_COLOURS[word]}m{word}\x1b[0m"
    return word


def say(text: str) -> None:
    print(plain(text), flush=True)


def complain(text: str) -> None:
    print(plain(text), file=sys.stderr, flush=True)


def print_json(value: object) -> None:
    from jobnet.views import to_json

    print(to_json(value, indent=2 if sys.stdout.isatty() else None))


def print_json_list(entries: Iterable[object]) -> None:
    """Prints what `print_json` would for a list of the entries, and holds only one of them at a time."""
    from jobnet.views import to_json

    indent, end, before = (2, "\n]", "[\n") if sys.stdout.isatty() else (None, "]", "[")
    between, empty = ",\n" if indent else ", ", True
    for entry in entries:
        sys.stdout.write((before if empty else between) + to_json([entry], indent)[len(before) : -len(end)])
        empty = False
    print("[]" if empty else end)


def table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Columns with nothing in them are left out."""
    from rich.cells import cell_len

    cells = [[_cell(value) for value in row] for row in rows]
    shown = [number for number in range(len(headings)) if any(row[number] for row in cells)]
    lines = [[row[number] for number in shown] for row in ([heading.upper() for heading in headings], *cells)]
    widths = [max(map(cell_len, column)) for column in zip(*lines, strict=True)]
    for line in lines:
        print(
            "  ".join(
                coloured(cell) + " " * (width - cell_len(cell)) for cell, width in zip(line, widths, strict=True)
            ).rstrip()
        )


def _cell(value: object) -> str:
    if isinstance(value, datetime):
        return clock(value)
    return "" if value is None else plain(value).replace("\n", " ")


def clock(moment: datetime) -> str:
    return moment.strftime("%Y-%m-%d %H:%M:%S %Z")


def took(start: datetime | None, end: datetime | None) -> str:
    if start is None or end is None:
        return ""
    from jobnet.timing.instants import SECOND, format_duration

    seconds = end.timestamp() - start.timestamp()
    return f"{round(seconds, 2):g}s" if seconds < 10 else format_duration(round(seconds) * SECOND)


@contextmanager
def progress(doing: str) -> Iterator[Callable[[str], None]]:
    """A line on standard error for work that takes over two seconds: rewritten on a terminal, else now and then."""
    terminal, began, done = sys.stderr.isatty(), time.monotonic(), threading.Event()

    def show(text: str) -> None:
        nonlocal doing
        doing = text

    def tick() -> None:
        pause = 2.0
        while not done.wait(pause):
            line, pause = f"{doing} ({time.monotonic() - began:.0f} s)", 0.2 if terminal else 5
            print(f"\r\x1b[K{line}" if terminal else line, end="" if terminal else "\n", file=sys.stderr, flush=True)
        if terminal:
            print("\r\x1b[K", end="", file=sys.stderr, flush=True)

    ticker = threading.Thread(target=tick)
    ticker.start()
    try:
        yield show
    finally:
        done.set()
        ticker.join()
