"""Files that triggers and `wait_for` jobs await."""

import glob
import logging
import os
import stat
import time
from collections.abc import Callable
from functools import lru_cache

from jobnet_worker.protocol.messages import Listing

log = logging.getLogger(__name__)

LOOK_SECONDS = 0.5
SETTLE_SECONDS = 2
REPEAT_SECONDS = 10


@lru_cache(maxsize=1000)
def _warn_once(path: str) -> None:
    log.warning("The file %a is passed over: its name is not UTF-8, so it cannot be a parameter.", path)


class FileWatch:
    """Reports each glob's whole list of settled files, so that a lost or doubled report does no harm."""

    def __init__(self, node: str, workdir: str) -> None:
        self._node, self._workdir = node, workdir
        self.watches: dict[str, str] = {}
        self._unchanged_since: dict[tuple[str, str], float] = {}
        self._reported: dict[str, tuple[str, Listing, float]] = {}

    def run(self, send: Callable[[Listing], None]) -> None:
        """In a thread of its own, since a hung file share must not stop the heartbeat."""
        while True:
            try:
                for listing in self.look(time.monotonic()):
                    send(listing)
            except Exception as error:
                log.warning("Could not report awaited files: %s", error)
            time.sleep(LOOK_SECONDS)

    def look(self, now: float) -> list[Listing]:
        watches, before = self.watches, self._unchanged_since
        self._unchanged_since = {}
        self._reported = {pattern: last for pattern, last in self._reported.items() if pattern in watches}
        news = []
        for pattern, mark in watches.items():
            listing = Listing(self._node, pattern, [])
            for name in sorted(glob.iglob(pattern, root_dir=self._workdir, recursive=True)):
                path = os.path.join(self._workdir, name)
                try:
                    found = os.stat(path)
                    path.encode()
                except OSError:
                    continue
                except UnicodeError:
                    _warn_once(path)
                    continue
                file = path, f"{found.st_size}-{found.st_mtime_ns}"
                since = self._unchanged_since[file] = before.get(file, now)
                if stat.S_ISREG(found.st_mode) and now - since >= SETTLE_SECONDS:
                    listing.files.append((*file, found.st_ctime_ns // 1000))
            last = self._reported.get(pattern)
            if listing.files and (last is None or last[:2] != (mark, listing) or now - last[2] >= REPEAT_SECONDS):
                self._reported[pattern] = mark, listing, now
                news.append(listing)
        return news
