"""Rounds in which every system takes its turn at the same workloads."""

import json
import subprocess
import sys
from collections.abc import Collection, Mapping
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from benchmarks.processes import ROOT
from benchmarks.sites import fresh_site
from benchmarks.turn import TOO_LATE
from benchmarks.workloads import Figures

MAIN = ("start", "burst", "chain", "herd")
BESIDE_CELERY = ("shell", "tenants", "task", "idle", "busy")
WORKLOADS = (*MAIN, *BESIDE_CELERY)
PEERS_VENV = ROOT / ".venv-bench"
PINS = ROOT / "benchmarks" / "peers.txt"
NOTICES = (6, 12, 24, 48)
"""Seconds from a system's start to its herd. One that is not ready by then starts afresh with the next."""
_notice_needed: dict[str, int] = {}

Rounds = dict[str, list[Figures]]
"""For each entrant, its figures of each round."""


@dataclass(frozen=True)
class Entrant:
    name: str
    kind: str
    workloads: tuple[str, ...] = MAIN

    @property
    def peer(self) -> str:
        return self.name.partition(",")[0]


JOBNET = Entrant("jobnet", "with_jobnet:Jobnet", WORKLOADS)
ENTRANTS = (
    JOBNET,
    Entrant("Bare Celery", "with_celery:BareCelery", ("start", "burst", "chain", *BESIDE_CELERY)),
    Entrant("Celery beat", "with_celery:Beat", ("herd",)),
    Entrant("RedBeat", "with_celery:RedBeat", ("herd",)),
    Entrant("Procrastinate", "with_procrastinate:Procrastinate"),
    Entrant("Procrastinate, 2 processes", "with_procrastinate:TwoProcrastinates", ("burst", "herd")),
    Entrant("DBOS", "with_dbos:Dbos"),
    Entrant("DBOS, 2 processes", "with_dbos:TwoDboses", ("start", "burst", "herd")),
)
PEERS = tuple(dict.fromkeys(each.peer for each in ENTRANTS[1:]))


def install_peers() -> None:
    installed = PEERS_VENV / "installed"
    if not installed.exists() or installed.read_text() != PINS.read_text():
        print(f"Installing the peers into {PEERS_VENV.name}", flush=True)
        subprocess.run([sys.executable, "-m", "venv", "--clear", PEERS_VENV], check=True)
        subprocess.run([PEERS_VENV / "bin/pip", "install", "--quiet", "-r", PINS], check=True)
        installed.write_text(PINS.read_text())


def turn(entrant: Entrant, names: list[str], size: float) -> dict[str, Figures]:
    python = sys.executable if entrant.kind == JOBNET.kind else PEERS_VENV / "bin/python"
    for notice in NOTICES[NOTICES.index(_notice_needed.get(entrant.name, NOTICES[0])) :]:
        _notice_needed[entrant.name] = notice
        with fresh_site() as site:
            asked = {"kind": f"benchmarks.systems.{entrant.kind}", "site": asdict(site), "names": names}
            command = [python, "-m", "benchmarks.turn", json.dumps(asked | {"size": size, "notice": notice})]
            code = subprocess.run(command, cwd=ROOT, stdin=subprocess.DEVNULL).returncode
            if code == 0:
                return json.loads(Path(site.folder, "figures.json").read_text())
            if code != TOO_LATE:
                raise RuntimeError(f"The turn of {entrant.name} exited with {code}")
    raise RuntimeError(f"{entrant.name} was not ready for its herd within {NOTICES[-1]} s")


def entrants_for(peers: Mapping[str, Collection[str]]) -> list[Entrant]:
    """jobnet, and for each workload the peers that are named for it, in all their settings."""
    narrowed = (
        replace(each, workloads=tuple(name for name in each.workloads if each.peer in ("jobnet", *peers.get(name, ()))))
        for each in ENTRANTS
    )
    return [each for each in narrowed if set(each.workloads) & set(peers)]


def compare(peers: Mapping[str, Collection[str]], rounds: int, size: float) -> dict[str, Rounds]:
    """`peers` is by workload. A herd needs its schedules from the start, so it is given alone."""
    names, entrants = list(peers), entrants_for(peers)
    found: dict[str, Rounds] = {name: {each.name: [] for each in entrants if name in each.workloads} for name in names}
    for number in range(rounds):
        first = number * len(entrants) // rounds
        for entrant in entrants[first:] + entrants[:first]:
            own = [name for name in names if name in entrant.workloads]
            print(f"Round {number + 1} of {rounds}: {entrant.name}: {', '.join(own)}", flush=True)
            for name, figures in turn(entrant, own, size).items():
                found[name][entrant.name].append(figures)
    return found
