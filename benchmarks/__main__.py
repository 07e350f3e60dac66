"""`python -m benchmarks`: measure, print the tables, and with `--report` write them into the docs."""

import argparse
import signal
import sys
import time
import traceback
from collections.abc import Callable
from functools import partial
from importlib import import_module

from benchmarks import comparison, report, results, tables
from benchmarks.processes import ROOT
from benchmarks.results import Results
from benchmarks.targets import HEADLINES, SCALE

NAMES = (*comparison.WORKLOADS, *SCALE)
MUST = "must"


def scale_case(name: str, quick: bool) -> Results:
    sizes = {"full": 0.01} if quick else {"full": 1} if name in ("workers", "limits") else {"tenth": 0.1, "full": 1}
    found = {}
    for label, size in sizes.items():
        print(f"Scale: {name}, at {size:g} of its size", flush=True)
        found[label] = import_module(f"benchmarks.scale.{name}").measure(size)
    return {name: found}


def peers_for(workload: str, chosen: list[str]) -> list[str]:
    """`must` stands for those that its targets name, or else bare Celery."""
    return [
        peer for each in chosen for peer in ((HEADLINES[workload].must or ["Bare Celery"]) if each == MUST else [each])
    ]


def steps(names: list[str], peers: list[str], rounds: int, quick: bool) -> dict[str, Callable[[], Results]]:
    groups = [name for name in names if name in comparison.WORKLOADS and name != "herd"], ["herd"] * ("herd" in names)
    size = 0.1 if quick else 1
    compared: dict[str, Callable[[], Results]] = {
        ",".join(group): partial(comparison.compare, {name: peers_for(name, peers) for name in group}, rounds, size)
        for group in groups
        if group
    }
    if compared:
        comparison.install_peers()
    return compared | {name: partial(scale_case, name, quick) for name in names if name in SCALE}


def main() -> int:
    parser = argparse.ArgumentParser("python -m benchmarks", description="jobnet beside its peers, and at scale.")
    parser.add_argument("--only", metavar="NAME,...", help=f"of {', '.join(NAMES)}; other results are kept")
    parser.add_argument(
        "--peers",
        metavar="NAME,...",
        help=f"of {', '.join(comparison.PEERS)}; or {MUST}, for those that a target names",
    )
    parser.add_argument("--rounds", type=int, metavar="N", help="of the comparison (default 5; 1 with --quick)")
    parser.add_argument("--quick", action="store_true", help="tiny sizes, to see that it works; kept in their own file")
    parser.add_argument("--report", action="store_true", help="measure nothing; write the kept results into docs/")
    given = parser.parse_args()
    names = list(dict.fromkeys(given.only.split(",") if given.only else NAMES))
    if unknown := [name for name in names if name not in NAMES]:
        parser.error(f"there is no {', '.join(unknown)}; choose from {', '.join(NAMES)}")
    peers = given.peers.split(",") if given.peers else list(comparison.PEERS)
    if unknown := [name for name in peers if name not in (*comparison.PEERS, MUST)]:
        parser.error(f"there is no peer {', '.join(unknown)}; choose from {', '.join(comparison.PEERS)}")
    if given.rounds is not None and given.rounds < 1:
        parser.error("--rounds must be at least 1")
    path = results.FOLDER / ("quick.json" if given.quick else "full.json")

    if given.report:
        if given.quick or given.peers or given.rounds:
            parser.error("--report takes no option but --only")
        kept = results.load(path)
        if missing := [name for name in names if name not in kept]:
            parser.error(f"results are missing; first run with --only {','.join(missing)}")
        # A table is written whole, or left as it is.
        kinds = [kind for kind in (comparison.WORKLOADS, tuple(SCALE)) if set(kind) & set(names)]
        shown = {"setting", *(name for kind in kinds for name in kind)}
        report.write({name: each for name, each in kept.items() if name in shown}, ROOT / "docs")
        return 0

    signal.signal(signal.SIGTERM, signal.default_int_handler)
    began, failed, found = time.monotonic(), [], {}
    for label, step in steps(names, peers, given.rounds or (1 if given.quick else 5), given.quick).items():
        try:
            found |= step()
            results.update(path, found)
        except Exception:
            traceback.print_exc()
            failed.append(label)
    print("", *tables.for_the_terminal(found | {"setting": results.setting()}), sep="\n\n")
    print(f"\nIt took {(time.monotonic() - began) / 60:.1f} minutes. The results are in {path.relative_to(ROOT)}.")
    if given.quick:
        print("These sizes are far below those that the labels and targets name.")
    if failed:
        print(f"Some failed, and keep any former results. Try again with --only {','.join(failed)}", file=sys.stderr)
    return bool(failed)


if __name__ == "__main__":
    sys.exit(main())
