"""What each unit of an import is, where it is, and what jobnet calls it."""

import re
from collections.abc import Iterator, Sequence

from jobnet import limits
from jobnet.definitions.importers.free_names import distinct_names
from jobnet.definitions.importers.jp1.reading import rule_values
from jobnet.definitions.importers.jp1.units import Unit

ARROW = re.compile(r"\(\s*f\s*=([^,]*),\s*t\s*=([^,]*)(?:,\s*(seq|con)\s*)?\)")
EVENT_JOBS = ("flwj", "evwj", "tmwj")
JOBNETS = ("n", "rm")
_RECOVERY_TYPES = {"rp": "pj", "rq": "qj", "rr": "rm"} | {
    f"r{each}": each
    for each in (
        *("n", "j", "jdj", "orj", "fxj", "cj", "cpj", "htpj", *EVENT_JOBS, "mlwj", "mqwj", "mswj", "lfwj", "ntwj"),
        *("evsj", "mlsj", "mqsj", "mssj", "cmsj", "pwlj", "pwrj"),
    )
}
_KEPT_AT_EACH_END = limits.NAME_LENGTH // 2 - 8


def kind_of(unit: Unit) -> str:
    """Returns its type, which for a recovery unit is that of the ordinary one."""
    written = unit.value("ty") or ""
    return _RECOVERY_TYPES.get(written, written)


def is_recovery(unit: Unit) -> bool:
    return unit.value("ty") in _RECOVERY_TYPES


def lineage(unit: Unit) -> Iterator[Unit]:
    """Yields the unit, and then those that hold it, from the nearest outwards."""
    each: Unit | None = unit
    while each:
        yield each
        each = each.parent


def within(unit: Unit) -> Iterator[Unit]:
    """Yields the unit, and then all that it holds, in the order of the file."""
    pending = [unit]
    while pending:
        yield (each := pending.pop())
        pending += reversed(each.children)


def root_of(unit: Unit) -> Unit:
    """Returns the root jobnet that a job or a jobnet runs in."""
    return [each for each in lineage(unit) if each is unit or kind_of(each) in JOBNETS][-1]


def start_condition(root: Unit) -> Unit | None:
    """Returns the unit that holds its start condition's events."""
    return next((each for each in root.children if kind_of(each) == "rc"), None)


class Catalog:
    def __init__(self, tops: Sequence[Unit]) -> None:
        units = [each for top in tops for each in within(top)]
        self.by_path = {each.path: each for each in units}
        self.names: dict[Unit, str] = {}
        """The name of each group and jobnet, which starts with those of the units that hold it."""
        self.job_names: dict[Unit, str] = {}
        """The name of each unit of a jobnet among that jobnet's jobs."""
        for kinds in (("g",), JOBNETS):
            named = [each for each in units if kind_of(each) in kinds]
            self.names.update(zip(named, distinct_names([_shortened(_dotted(each)) for each in named]), strict=True))
        for jobs in (each.children for each in units if kind_of(each) in JOBNETS):
            self.job_names.update(zip(jobs, distinct_names([job.name for job in jobs]), strict=True))
        self.may_watch = {
            each for each in units if set(rule_values(each, "wt").values()) - {"no"} and start_condition(each)
        }
        """The jobnets with a start condition that a rule may turn on, so that the clock does not say when they run."""
        self.may_be_passed = {each for unit in units for each in _on_a_branch(unit)}
        agents = list(dict.fromkeys(name for each in units for key in ("ex", "qu", "da") if (name := each.value(key))))
        self.agents = dict(zip(agents, distinct_names(agents), strict=True))

    def is_renamed(self, jobnet: Unit) -> bool:
        return self.names[jobnet] != _dotted(jobnet)


def _on_a_branch(jobnet: Unit) -> list[Unit]:
    """Returns those of its units whose jobs are passed in a run that does not need them."""
    arrows = filter(None, map(ARROW.fullmatch, jobnet.params.get("ar", ())))
    dependents = {each[2].strip() for each in arrows if each[3] == "con"}
    return [each for each in jobnet.children if each.name in dependents or kind_of(each) == "jdj" or is_recovery(each)]


def _shortened(name: str) -> str:
    """A name that is too long loses its middle, so that it still shows its group and its own unit."""
    return name if len(name) <= limits.NAME_LENGTH else f"{name[:_KEPT_AT_EACH_END]}..{name[-_KEPT_AT_EACH_END:]}"


def _dotted(unit: Unit) -> str:
    return ".".join(reversed([each.name for each in lineage(unit)]))
