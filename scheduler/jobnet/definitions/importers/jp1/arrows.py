"""Reads which units of a jobnet follow which."""

from jobnet.definitions import flow
from jobnet.definitions.importers.jp1.catalog import ARROW, EVENT_JOBS, is_recovery, kind_of
from jobnet.definitions.importers.jp1.reading import Reading
from jobnet.definitions.importers.jp1.units import Unit
from jobnet.timing.hints import quoted


class Arrows:
    def __init__(self, jobnet: Reading, units: list[Unit]) -> None:
        self.before: dict[Unit, dict[Unit, None]] = {each: {} for each in units}
        self.after: dict[Unit, dict[Unit, None]] = {each: {} for each in units}
        self.dependents: dict[Unit, list[Unit]] = {}
        """By judgment job, the units that run only if its condition holds."""
        self.judge: dict[Unit, Unit] = {}
        """By such a unit, its judgment job."""
        by_name = {each.name: each for each in units}
        for value in jobnet.all("ar"):
            found = ARROW.fullmatch(value)
            if not found or not (one := by_name.get(found[1].strip())) or not (other := by_name.get(found[2].strip())):
                jobnet.lose("ar", f"{quoted(value)} does not join two of its units")
                continue
            self.before[other][one] = self.after[one][other] = None
            if found[3] == "con" and kind_of(one) != "jdj":
                jobnet.lose("ar", f"only a judgment job has a dependent, so {quoted(value)} is taken as seq")
            elif found[3] == "con" and other not in self.judge:
                self.dependents.setdefault(one, []).append(other)
                self.judge[other] = one
        names = flow.in_order({unit.name: [each.name for each in before] for unit, before in self.before.items()})
        self.order = [by_name[name] for name in names]
        """Each unit after those that it follows. Units in or behind a cycle are missing."""

    def alternatives(self, unit: Unit) -> list[Unit]:
        """Returns the event jobs of an OR job, if one wait can take the place of them all."""
        events = list(self.before[unit]) if kind_of(unit) == "orj" else []
        are_alike = all(
            kind_of(each) in EVENT_JOBS
            and len(self.after[each]) == 1
            and each not in self.judge
            and is_recovery(each) == is_recovery(unit)
            and self.before[each] == self.before[events[0]]
            for each in events
        )
        return events if are_alike else []
