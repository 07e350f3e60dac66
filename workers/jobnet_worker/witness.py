"""The highest stamp that a node has seen of its database. A scheduler finds by it that a database has gone back."""

import os
import struct
import weakref
from contextlib import suppress
from pathlib import Path

_STAMP, _WHOLE = struct.Struct("<q"), struct.Struct("<q64s")


class Witness:
    """One small file in the state folder, which all of the node's processes share. It is written in place."""

    def __init__(self, folder: Path) -> None:
        self._file = os.open(folder / "stamp", os.O_RDWR | os.O_CREAT, 0o600)
        weakref.finalize(self, os.close, self._file)
        if os.fstat(self._file).st_size < _WHOLE.size:
            self._write(bytes(_WHOLE.size))

    def read(self) -> tuple[str, int]:
        """Returns the database's id, if it has been told one, and the stamp."""
        stamp, database = _WHOLE.unpack(os.pread(self._file, _WHOLE.size, 0).ljust(_WHOLE.size, b"\0"))
        return database.rstrip(b"\0").decode(errors="replace"), stamp

    def refutes(self, gaps: list[tuple[int, int]], database: str = "") -> bool:
        """Whether it has seen a pass that a leader's database lacks. That leader stops once it has heard this node."""
        if not gaps:
            return False
        known, seen = self.read()
        return (not database or known in ("", database)) and any(since < seen < until for since, until in gaps)

    def see(self, stamp: int) -> None:
        if stamp > int.from_bytes(os.pread(self._file, _STAMP.size, 0), "little"):
            self._write(_STAMP.pack(stamp))

    def see_of(self, database: str, stamp: int) -> None:
        """What it has seen of another database says nothing about this one."""
        known, seen = self.read()
        if database != known:
            self._write(_WHOLE.pack(stamp if known else max(stamp, seen), database.encode()))
        else:
            self.see(stamp)

    def _write(self, data: bytes) -> None:
        with suppress(OSError):  # A node whose folder fails takes no work, and so has nothing new to tell of.
            os.pwrite(self._file, data, 0)
