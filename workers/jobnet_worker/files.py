"""Files and folders that triggers and `wait_for` jobs await.

One has arrived once it has been unchanged for its watch's `settle`, and no process that the worker can see has it open
for writing.
"""

import logging
import os
import stat
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, lru_cache

from jobnet_worker.globs import Snapshot
from jobnet_worker.protocol.messages import Listing, Watch

log = logging.getLogger(__name__)

LOOK_SECONDS = 0.5
REPEAT_SECONDS = 10
OWN_EYES_SECONDS = 2
"""A file's age comes from the clock of its server, so the end of its settling is always watched."""


@lru_cache(maxsize=1000)
def _warn_once(path: str) -> None:
    log.warning("The file %a is passed over: its name is not UTF-8, so it cannot be a parameter.", path)


@dataclass(slots=True)
class _Version:
    """One state of a file."""

    seen_at: float
    age: float
    """In seconds, when it was first seen."""
    closed: bool = False


class FileWatch:
    """Reports each watch's whole list of arrived files, so that a lost or doubled report does no harm."""

    def __init__(self, node: str, workdir: str) -> None:
        self._node, self._workdir = node, workdir
        self.watches: dict[str, str] = {}
        self._versions: dict[str, dict[tuple[str, str], _Version]] = {}
        self._reported: dict[str, tuple[str, Listing, float]] = {}

    def run(self, send: Callable[[list[Listing]], None]) -> None:
        """In a thread of its own, since a hung file share must not stop the heartbeat."""
        while True:
            began = time.monotonic()
            try:
                if news := self.look(began):
                    send(news)
            except Exception as error:
                log.warning("Could not report awaited files: %s", error)
            time.sleep(max(LOOK_SECONDS, min(2 * (time.monotonic() - began), REPEAT_SECONDS)))

    def look(self, now: float) -> list[Listing]:
        watches, before, self._versions = self.watches, self._versions, {}
        self._reported = {key: last for key, last in self._reported.items() if key in watches}
        snapshot, being_written = Snapshot(), cache(_being_written)
        news = []
        for key, mark in watches.items():
            watch, known = Watch.of(key), before.get(key)
            versions = self._versions[key] = {}
            listing, settle = Listing(self._node, watch.glob, [], watch.settle), watch.settle / 1e6
            for path, signature, changed_at in self._matches(snapshot, watch.glob):
                # Only what was there before the watch began has settled unseen.
                age = time.time() - changed_at / 1e6 if known is None else 0
                version = versions[path, signature] = (known or {}).get((path, signature)) or _Version(now, age)
                if now - version.seen_at >= max(settle - max(version.age, 0), min(settle, OWN_EYES_SECONDS)):
                    version.closed = version.closed or os.path.realpath(path) not in being_written()
                    if version.closed:
                        listing.files.append((path, signature, changed_at))
            last = self._reported.get(key)
            if listing.files and (last is None or last[:2] != (mark, listing) or now - last[2] >= REPEAT_SECONDS):
                self._reported[key] = mark, listing, now
                news.append(listing)
        return news

    def _matches(self, snapshot: Snapshot, glob: str) -> Iterator[tuple[str, str, int]]:
        """Each one's path, signature and time of last change. A bare `*` at the end means files, and `/` folders."""
        last = glob.rpartition("/")[2]
        files, folders = last != "", last not in ("*", "**")
        for path in snapshot.expand(glob, self._workdir):
            try:
                found = os.stat(path)
                path.encode()
                if files and stat.S_ISREG(found.st_mode):
                    yield path, f"{found.st_size}-{found.st_mtime_ns}", found.st_ctime_ns // 1000
                elif folders and stat.S_ISDIR(found.st_mode):
                    parts = [found, *(entry.stat(follow_symlinks=False) for entry in snapshot.contents(path))]
                    size, modified = sum(each.st_size for each in parts), max(each.st_mtime_ns for each in parts)
                    yield path, f"{len(parts)}-{size}-{modified}", max(each.st_ctime_ns for each in parts) // 1000
            except OSError:
                continue
            except UnicodeError:
                _warn_once(path)


def _being_written() -> set[str]:
    """The files that are open for writing, and the folders above them, as far as Linux's /proc shows them."""
    found: set[str] = set()
    for pid in filter(str.isdigit, os.listdir("/proc") if os.path.isdir("/proc") else []):
        with suppress(OSError), os.scandir(f"/proc/{pid}/fd") as descriptors:
            for descriptor in descriptors:
                with suppress(OSError):
                    # The link's own mode is that in which the file was opened.
                    writing = descriptor.stat(follow_symlinks=False).st_mode & stat.S_IWUSR
                    path = os.readlink(descriptor) if writing else ""
                    while path and path not in found:
                        found.add(path)
                        path = os.path.dirname(path)
    return found
