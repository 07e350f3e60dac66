"""`jobnet import jp1` on one wide jobnet, on deeply nested ones, and on many root jobnets."""

import time
from collections.abc import Callable
from datetime import date

from benchmarks.scale import part
from benchmarks.workloads import Figures
from jobnet.definitions.importers.jp1.importer import import_jp1

UNITS = 10_000
LEVELS = 30
HOLIDAYS = "".join(f"cl={year}/{month}/11;" for year in range(2027, 2037) for month in range(1, 13))


def job(name: str) -> str:
    return f'unit={name},,admin,;\n{{ty=j; cm="夜間の処理"; sc="/opt/batch/{name}.sh"; so="/var/log/{name}"; tho=4;}}\n'


def rule(number: int) -> str:
    return f"sd=1,2027/01/{number % 28 + 1}; st=1,{number % 24}:{number % 60:02}; cy=1,(1,m); sh=1,af;"


def wide(count: int) -> str:
    arrows = "".join(f"ar=(f=j{number // 2},t=j{number},seq);\n" for number in range(1, count - 2))
    return f"unit=wide;{{ty=n; {rule(0)} {arrows} {''.join(job(f'j{number}') for number in range(count - 2))}}}"


def deep(count: int) -> str:
    levels = "".join(f"unit=level-{each};{{ty=n; de=n; {rule(each)} {job('main')}" for each in range(LEVELS - 1))
    roots = range(max(1, count // (2 * LEVELS - 1)))
    return "".join(f"unit=deep-{each};{{ty=n; {rule(each)} {levels}{'}' * LEVELS}" for each in roots)


def roots(count: int) -> str:
    return "".join(
        f"unit=root-{each};{{ty=n; {rule(each)} {f'eun=/all/root-{each - 1};' * (each > 0)} {job('main')}}}"
        for each in range(count // 2)
    )


def seconds_for(shape: Callable[[int], str], count: int) -> float:
    data = f"unit=all;{{ty=g; cl=sa; cl=su; {HOLIDAYS} {shape(count)}}}".encode()
    began = time.perf_counter()
    draft = import_jp1([("units", data)], timezone="Asia/Tokyo", registered=date(2027, 1, 1))
    draft.text()
    took = time.perf_counter() - began
    if len(draft.names) != data.count(b"ty=n;"):
        raise RuntimeError(f"Jobnets were left out: {draft.notes[-1]}")
    return took


def measure(size: float) -> Figures:
    count = part(UNITS, size, least=100)
    times = {shape: seconds_for(shape, count) for shape in (wide, deep, roots)}
    growth = max(took / (10 * seconds_for(shape, count // 10)) for shape, took in times.items())
    return {"count": count, "growth": growth} | {f"{shape.__name__}_s": took for shape, took in times.items()}
