"""One system's turn in one round. It is a program, since the peers have an interpreter of their own."""

import json
import sys
import time
from pathlib import Path
from pkgutil import resolve_name

from benchmarks import workloads
from benchmarks.systems import Herd, Site, System

TOO_LATE = 75
"""The exit code when the herd needs more notice."""


def take(kind: type[System], site: Site, names: list[str], size: float, notice: int) -> dict[str, workloads.Figures]:
    def scaled(count: int) -> int:
        return max(1, round(count * size))

    herd = Herd(scaled(workloads.HERD), int(time.time()) + notice) if "herd" in names else None
    counts = {"start": workloads.SUBMISSIONS, "burst": workloads.BURST, "chain": workloads.CHAINS}
    counts |= {"shell": workloads.SHELLS, "tenants": workloads.BURST, "task": workloads.BURST}
    try:
        with kind(site, herd) as system:
            found = {"idle": workloads.idle(system)} if "idle" in names else {}
            workloads.warm_up(system)
            if herd:
                return {"herd": workloads.herd(system, herd)}
            if "busy" in names:
                found["busy"] = workloads.busy(system)
            timed = (name for name in counts if name in names)
            return found | {name: getattr(workloads, name)(system, scaled(counts[name])) for name in timed}
    except RuntimeError:
        if herd and time.time() > herd.at:
            raise workloads.TooLate from None  # Its starts were taken for the warm-up's.
        raise


if __name__ == "__main__":
    asked = json.loads(sys.argv[1])
    where = Site(**asked.pop("site"))
    try:
        figures = take(resolve_name(asked.pop("kind")), where, **asked)
    except workloads.TooLate:
        sys.exit(TOO_LATE)
    Path(where.folder, "figures.json").write_text(json.dumps(figures))
