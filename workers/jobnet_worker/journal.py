"""The node's journal: one file for each attempt, from before its claim until the leader has stored its result.

Whoever executes an attempt holds a `flock` on its entry, so an entry that can be locked and has no result is one whose
process died. The folder's own lock is inherited by pool processes and guards, so taking it proves them all dead.
"""

import errno
import fcntl
import os
import secrets
import shutil
import sys
import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from jobnet_worker.protocol.messages import Result, decode_as, encode
from jobnet_worker.runners.outcome import NodeUnfit
from jobnet_worker.witness import Witness

_STOP = ".stop"
_MONOTONIC_ZERO = time.time_ns() - time.monotonic_ns()
_PROBE_BYTES = 64 * 2**10


class FolderInUse(Exception):
    """Another worker, or one of its jobs, is alive."""


@dataclass
class Entry:
    attempt: str
    in_use: bool
    pid: int | None
    started_at: int | None
    result: str | None
    """Encoded."""
    loaded_at: int | None = None


def clock() -> int:
    """The time of day as of the worker's start, which no later change moves. So one amount corrects all its times."""
    return (time.monotonic_ns() + _MONOTONIC_ZERO) // 1000


def clock_at(system_monotonic_ns: int) -> int:
    """What `clock` gave at that reading of CLOCK_MONOTONIC, which on Linux is Python's monotonic clock."""
    behind = 0 if sys.platform == "linux" else time.monotonic_ns() - time.clock_gettime_ns(time.CLOCK_MONOTONIC)
    return (system_monotonic_ns + behind + _MONOTONIC_ZERO) // 1000


class Blanks:
    """One slot's files, which its entries are hard links to, and which it uses again once those are dropped.

    Making a file can cost more than a short job: ext4 without a journal looks through all that were deleted lately.
    """

    def __init__(self, folder: str) -> None:
        self._prefix = f"{folder}/{secrets.token_hex(8)}-"
        self._numbers = count()
        self._used: deque[str] = deque()
        """Oldest first, which is the order in which their entries are dropped."""
        self._next: int | None = None

    def enter(self, path: str) -> int:
        """Give a blank file this name too, and return it locked. Raises FileExistsError."""
        entry = self.prepare()
        os.link(self._used[0], path)
        self._next = None
        self._used.rotate(-1)
        return entry

    def prepare(self) -> int:
        """Open and lock the next file, which an idle slot does before a job waits for it."""
        if self._next is None:
            used = self._used
            oldest = os.stat(used[0]) if used else None
            if oldest is None or oldest.st_nlink > 1 or oldest.st_size:
                used.appendleft(f"{self._prefix}{next(self._numbers)}")
            try:
                self._next = os.open(used[0], os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o600)
            except OSError:
                used.popleft()
                raise
            fcntl.flock(self._next, fcntl.LOCK_EX)
        return self._next

    def discard_last(self) -> None:
        """Its entry was removed by the slot, and the main process may still have it open under that name."""
        os.unlink(self._used.pop())

    def close(self) -> None:
        if self._next is not None:
            os.close(self._next)
            self._next = None
        while self._used:
            self.discard_last()


class Journal:
    def __init__(self, folder: Path, patience: float = 3) -> None:
        self.folder = folder
        self._entries = str(folder / "attempts")
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        os.makedirs(self._entries, mode=0o700, exist_ok=True)
        self.lock = os.open(folder / "lock", os.O_RDWR | os.O_CREAT, 0o600)
        deadline = time.monotonic() + patience
        while not try_lock(self.lock):
            if time.monotonic() > deadline:
                os.close(self.lock)
                raise FolderInUse(
                    f"Another live worker is named {folder.name}. Give this one its own name with --node."
                )
            time.sleep(0.05)
        name, _, starts = os.read(self.lock, 100).decode().strip().partition(" ")
        # With the inode in the id, a copy of the folder does not pass for the original.
        name, start = name or secrets.token_hex(8), int(starts or 0) + 1
        os.pwrite(self.lock, f"{name} {start}\n".encode(), 0)
        self.incarnation = f"{name}{os.fstat(self.lock).st_ino:x}.{start}.{secrets.token_hex(8)}"
        self.witness = Witness(folder)
        self._blanks = str(folder / "blanks")
        shutil.rmtree(self._blanks, ignore_errors=True)
        os.mkdir(self._blanks, 0o700)

    def blanks(self) -> Blanks:
        return Blanks(self._blanks)

    def cannot_write(self, error: OSError) -> NodeUnfit:
        return NodeUnfit(f"It cannot write to its state folder {self.folder}: {error.strerror}.")

    def probe(self) -> None:
        """Raises NodeUnfit unless there is room for some entries."""
        path = Path(self._blanks, "probe")
        try:
            try:
                path.write_bytes(os.urandom(_PROBE_BYTES))
            finally:
                path.unlink(missing_ok=True)
        except OSError as error:
            raise self.cannot_write(error) from None

    def _path(self, attempt: str) -> str:
        return f"{self._entries}/{attempt}"

    def attempts(self) -> list[str]:
        return sorted({name.removesuffix(_STOP) for name in os.listdir(self._entries)})

    @contextmanager
    def begin(self, attempt: str, blanks: Blanks) -> Iterator[int | None]:
        """A new, locked entry; None if the attempt already has one. One left empty is removed."""
        try:
            entry = blanks.enter(self._path(attempt))
        except FileExistsError:
            yield None
            return
        try:
            yield entry
        finally:
            try:
                if not os.fstat(entry).st_size and self._remove(attempt):
                    blanks.discard_last()
            finally:
                fcntl.flock(entry, fcntl.LOCK_UN)
                os.close(entry)

    @staticmethod
    def write_start(entry: int, at: int) -> None:
        _append(entry, f"{os.getpid()} {at}\n")

    def write_load(self, attempt: str, at: int) -> None:
        """For the slot that holds the entry, between the start and the result."""
        entry = os.open(self._path(attempt), os.O_WRONLY | os.O_APPEND)
        try:
            _append(entry, f"{at}\n")
        finally:
            os.close(entry)

    @staticmethod
    def write_result(entry: int, encoded: str) -> None:
        _append(entry, f"\n{encoded}\n")

    def inspect(self, attempt: str, orphaned: tuple[str, str], has_processes: Callable[[int], bool]) -> Entry | None:
        """Read an entry. If its process died, give it this state and detail; if it never began, remove it."""
        with self._opened(attempt) as (entry, free):
            if entry is None:
                self._remove(attempt + _STOP)
                return None
            first, _, rest = os.read(entry, os.fstat(entry).st_size if free else 64).partition(b"\n")
            pid, started_at = map(int, first.split()) if first.count(b" ") == 1 else (None, None)
            second, whole, _ = rest[:32].partition(b"\n")
            loaded_at = int(second) if whole and second.isdigit() else None
            if not free:
                return Entry(attempt, True, pid, started_at, None, loaded_at)
            result = _whole_result(rest)
            if result is None and started_at is None:
                self._remove(attempt)
                return None
            if result is None and pid and has_processes(pid):
                # Its result would free the run's lock.
                return Entry(attempt, True, None, started_at, None, loaded_at)
            if result is None:
                state, detail = ("cancelled", "It was cancelled.") if self.is_stopped(attempt) else orphaned
                result = encode(Result(attempt, state, clock(), started_at, detail=detail, loaded_at=loaded_at))
                with suppress(OSError):
                    self.write_result(entry, result)
            return Entry(attempt, False, pid, started_at, result)

    @contextmanager
    def _opened(self, attempt: str) -> Iterator[tuple[int | None, bool]]:
        try:
            # A folder that has turned read-only still tells which jobs run, and how the others ended.
            mode = os.O_RDWR | os.O_APPEND if os.access(self._path(attempt), os.W_OK) else os.O_RDONLY
            entry = os.open(self._path(attempt), mode)
        except FileNotFoundError:
            yield None, False
            return
        try:
            free = try_lock(entry)
            yield entry if os.fstat(entry).st_nlink else None, free
        finally:
            # A pool process forked meanwhile shares this descriptor, so closing alone would not unlock it.
            fcntl.flock(entry, fcntl.LOCK_UN)
            os.close(entry)

    def has(self, attempt: str) -> bool:
        return os.path.exists(self._path(attempt))

    def forestall(self, result: Result) -> str | None:
        """Give an attempt this result, which is returned encoded, so that it never starts. None if that is too late."""
        with closing(self.blanks()) as blanks, self.begin(result.attempt, blanks) as entry:
            if entry is None:
                return None
            encoded = encode(result)
            self.write_result(entry, encoded)
            return encoded

    def interrupt(self, attempt: str) -> None:
        """Have the slot that runs it stop it."""
        with suppress(OSError):  # The heartbeat kills a slot that does not.
            Path(self._path(attempt + _STOP)).touch()

    def is_stopped(self, attempt: str) -> bool:
        return os.path.exists(self._path(attempt + _STOP))

    def drop(self, attempt: str) -> bool:
        """Forget an attempt that the leader is done with, unless it is still in use."""
        with self._opened(attempt) as (entry, free):
            if entry is not None and not free:
                return False
            if entry is not None and self._remove(attempt):
                with suppress(OSError):
                    os.ftruncate(entry, 0)
            self._remove(attempt + _STOP)
            return True

    def _remove(self, name: str) -> bool:
        """An entry that stays is listed again, and so dropped again."""
        try:
            os.unlink(self._path(name))
        except OSError:
            return False
        return True


def try_lock(descriptor: int) -> bool:
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


def _append(entry: int, text: str) -> None:
    """All of it or none: a full disk takes a part without complaint."""
    data = text.encode()
    if (written := os.write(entry, data)) < len(data):
        os.ftruncate(entry, os.fstat(entry).st_size - written)
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))


def _whole_result(lines: bytes) -> str | None:
    for line in lines.split(b"\n"):
        with suppress(ValueError):
            decode_as(Result, line)
            return line.decode()
    return None
