"""The job that every system runs, and the reader of what it wrote. All figures come from these lines."""

import os
import time
from functools import cache
from pathlib import Path

VARIABLE = "BENCH_STARTS"
LOOK_SECONDS = 0.02
SHELL_LINE = f'true; echo 0 - >> "${VARIABLE}"'
"""It starts no second program, so it cannot read the clock. The file's own time says when the last one ran."""


@cache
def _file() -> int:
    return os.open(os.environ[VARIABLE], os.O_WRONLY | os.O_APPEND)


def record(tag: str = "-") -> None:
    now = time.time()
    os.write(_file(), f"{now} {tag}\n".encode())


def numbers(count: int) -> dict[str, list[int]]:
    return {"numbers": list(range(count))}


def join(items: list[object]) -> None:
    record(f"joined-{len(items)}")


def hold(seconds: str) -> None:
    record()
    time.sleep(float(seconds))


def occupy(seconds: str) -> None:
    """Hold a slot, and record at the end on which node and since when."""
    began = time.time()
    time.sleep(float(seconds))
    record(f"{os.environ['JOBNET_NODE']} {began}")


class Starts:
    def __init__(self, folder: Path) -> None:
        self.path = folder / "starts"
        self.path.write_bytes(b"")
        self._offset = 0

    def so_far(self) -> list[tuple[float, str]]:
        """The time and tag of each start since the last look."""
        with open(self.path, "rb") as file:
            file.seek(self._offset)
            data = file.read()
        data = data[: data.rfind(b"\n") + 1]
        self._offset += len(data)
        return [(float(at), tag) for at, _, tag in (line.partition(" ") for line in data.decode().splitlines())]

    def up_to(self, count: int, patience: float) -> list[tuple[float, str]]:
        """In order of time. Gives up once none has come for `patience` seconds."""
        found, deadline = self.so_far(), time.monotonic() + patience
        while len(found) < count and time.monotonic() < deadline:
            time.sleep(LOOK_SECONDS)
            if more := self.so_far():
                found += more
                deadline = time.monotonic() + patience
        return sorted(found)

    def exactly(self, count: int) -> list[float]:
        found = self.up_to(count, patience=60)
        if len(found) != count:
            raise RuntimeError(f"{len(found)} jobs started where {count} should have")
        return [at for at, _ in found]
