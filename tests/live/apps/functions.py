from __future__ import annotations

import asyncio
import multiprocessing
import sys
from datetime import date

from jobnet_worker import JobWarning


def typed(count: int, day: date, dry_run: bool, names: list[str], code):
    print(count, repr(day), dry_run, names, repr(code))
    return {"twice": count * 2, "ok": True}


def fails():
    return 1 / 0


def warns():
    raise JobWarning("3 rows skipped")


async def awaits():
    await asyncio.sleep(0)
    print("awaited")


def exits():
    sys.exit(0)


def in_parallel():
    with multiprocessing.Pool(2) as pool:
        print(pool.map(abs, [-1, -2]))
