"""The node's state folder: one note per attempt, from before its claim until the leader has stored its result.

Whoever executes an attempt holds a `flock` on its note, so a note that can be locked and has no result is one whose
process died. The folder's own lock is inherited by pool processes and guards, so taking it proves them all dead.
"""

import errno
import fcntl
import os
import secrets
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from jobnet_worker.protocol.messages import Result, decode_as, encode

_STOP = ".stop"


class FolderInUse(Exception):
    """Another worker, or one of its jobs, is alive."""


@dataclass
class Note:
    attempt: str
    in_use: bool
    pid: int | None
    started_at: int | None
    result: str | None
    """Encoded."""


def clock() -> int:
    return time.time_ns() // 1000


class Journal:
    def __init__(self, folder: Path, patience: float = 3) -> None:
        self.folder = folder
        self._journal = str(folder / "attempts")
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        os.makedirs(self._journal, mode=0o700, exist_ok=True)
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

    def _path(self, attempt: str) -> str:
        return f"{self._journal}/{attempt}"

    def attempts(self) -> list[str]:
        return sorted({name.removesuffix(_STOP) for name in os.listdir(self._journal)})

    @contextmanager
    def begin(self, attempt: str) -> Iterator[int | None]:
        """A new, locked note; None if the attempt already has one. One left empty is removed."""
        try:
            note = os.open(self._path(attempt), os.O_WRONLY | os.O_CREAT | os.O_EXCL | os.O_APPEND, 0o600)
        except FileExistsError:
            yield None
            return
        try:
            fcntl.flock(note, fcntl.LOCK_EX)
            if not os.fstat(note).st_nlink:
                yield None
                return
            try:
                yield note
            finally:
                if not os.fstat(note).st_size:
                    self._remove(attempt)
        finally:
            fcntl.flock(note, fcntl.LOCK_UN)
            os.close(note)

    @staticmethod
    def write_start(note: int, at: int) -> None:
        _append(note, f"{os.getpid()} {at}\n")

    @staticmethod
    def write_result(note: int, encoded: str) -> None:
        _append(note, f"\n{encoded}\n")

    def inspect(self, attempt: str, orphaned: tuple[str, str]) -> Note | None:
        """Read a note. If its process died, give it a result of this state and detail; if it never began, remove it."""
        with self._opened(attempt) as (note, free):
            if note is None:
                self._remove(attempt + _STOP)
                return None
            first, _, rest = os.read(note, os.fstat(note).st_size if free else 64).partition(b"\n")
            pid, started_at = map(int, first.split()) if first.count(b" ") == 1 else (None, None)
            if not free:
                return Note(attempt, True, pid, started_at, None)
            result = _whole_result(rest)
            if result is None and started_at is None:
                self._remove(attempt)
                return None
            if result is None:
                state, detail = ("cancelled", "It was cancelled.") if self.is_stopped(attempt) else orphaned
                result = encode(Result(attempt, state, clock(), started_at, detail=detail))
                with suppress(OSError):
                    self.write_result(note, result)
            return Note(attempt, False, pid, started_at, result)

    @contextmanager
    def _opened(self, attempt: str) -> Iterator[tuple[int | None, bool]]:
        try:
            note = os.open(self._path(attempt), os.O_RDWR | os.O_APPEND)
        except FileNotFoundError:
            yield None, False
            return
        try:
            free = try_lock(note)
            yield note if os.fstat(note).st_nlink else None, free
        finally:
            # A pool process forked meanwhile shares this descriptor, so closing alone would not unlock it.
            fcntl.flock(note, fcntl.LOCK_UN)
            os.close(note)

    def stop(self, attempt: str) -> str | None:
        """Have the attempt stopped. If it has not begun, it never will, and its encoded result is returned."""
        with self.begin(attempt) as note:
            if note is not None:
                result = encode(Result(attempt, "cancelled", clock(), detail="It was cancelled before it started."))
                self.write_result(note, result)
                return result
        Path(self._path(attempt + _STOP)).touch()
        return None

    def is_stopped(self, attempt: str) -> bool:
        return os.path.exists(self._path(attempt + _STOP))

    def drop(self, attempt: str) -> bool:
        """Forget an attempt that the leader is done with, unless it is still in use."""
        with self._opened(attempt) as (note, free):
            if note is not None and not free:
                return False
            if note is not None:
                self._remove(attempt)
            self._remove(attempt + _STOP)
            return True

    def _remove(self, name: str) -> None:
        with suppress(FileNotFoundError):
            os.unlink(self._path(name))


def try_lock(descriptor: int) -> bool:
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


def _append(note: int, text: str) -> None:
    """All of it or none: a full disk takes a part without complaint."""
    data = text.encode()
    if (written := os.write(note, data)) < len(data):
        os.ftruncate(note, os.fstat(note).st_size - written)
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))


def _whole_result(lines: bytes) -> str | None:
    for line in lines.split(b"\n"):
        with suppress(ValueError):
            decode_as(Result, line)
            return line.decode()
    return None
