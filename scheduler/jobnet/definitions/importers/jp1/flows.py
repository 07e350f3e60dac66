"""Turns the units of one jobnet into jobs whose `after` and `when` mean what JP1's arrows do."""

from collections.abc import Callable
from typing import NamedTuple

from jobnet.definitions.exit_codes import codes_of
from jobnet.definitions.importers.free_names import FreeNames
from jobnet.definitions.importers.jp1 import judgments
from jobnet.definitions.importers.jp1.arrows import Arrows
from jobnet.definitions.importers.jp1.catalog import EVENT_JOBS, JOBNETS, Catalog, is_recovery, kind_of
from jobnet.definitions.importers.jp1.events import waits_of
from jobnet.definitions.importers.jp1.jobs import NOTHING, Keys, first_event, stand_in, work_of
from jobnet.definitions.importers.jp1.reading import NoEquivalent, Reading
from jobnet.definitions.importers.jp1.shell import Macros
from jobnet.definitions.importers.jp1.units import Unit
from jobnet.timing.hints import listed

_ON_FAILURE = {"finished": "pass", "error": "activate"}


class _Judged(NamedTuple):
    """The job whose exit code a judgment job tests. Judgment jobs in a row all test the same one."""

    unit: Unit
    has_failed: bool
    reached: list[str]
    """Jobs that succeed whenever the flow gets as far as the judgment, whatever that finds."""


class Flow:
    """`nested` gives the keys of the job that stands for a nested jobnet."""

    def __init__(
        self, jobnet: Reading, units: list[Unit], catalog: Catalog, macros: Macros, nested: Callable[[Reading], Keys]
    ) -> None:
        self._catalog, self._macros, self._nested = catalog, macros, nested
        self._names = catalog.job_names
        self._readings = {each: Reading(each, jobnet.losses) for each in units}
        self._arrows = Arrows(jobnet, units)
        self._taken = {self._names[each] for each in units}
        self._free = FreeNames(self._taken)
        self._jobs: dict[str, Keys] = {}
        self._ends: dict[Unit, list[str]] = {}
        """By unit, the jobs that its followers come after."""
        self._judged: dict[Unit, _Judged] = {}
        self._goes_on_late: set[Unit] = set()

    def jobs(self, gates: list[tuple[str, Keys]]) -> dict[str, Keys]:
        """Returns the jobs by name. The `gates` come one after the other before them all."""
        first: Keys = {}
        for name, keys in gates:
            first = {"after": [self._extra(name, keys | first)]}
        ordered = {unit: self._arrows.alternatives(unit) for unit in self._arrows.order}
        merged = {each for events in ordered.values() for each in events}
        for unit, events in ordered.items():
            if unit not in merged:
                self._add(self._readings[unit], events, first)
        for unit, reading in self._readings.items():
            if unit not in ordered:
                self._put(reading, stand_in(reading, NoEquivalent("ty", "it is in or behind a cycle of arrows")))
            if unit.children and "include" not in self._jobs.get(self._names[unit], ()):
                reading.lose("ty", f"the units in it are left out: {listed(each.name for each in unit.children)}")
        for reading in self._readings.values():
            reading.finish()
        if not self._readings:
            self._extra("empty", NOTHING | first | {"description": "The jobnet has no jobs in JP1."})
        return self._jobs

    def _add(self, reading: Reading, events: list[Unit], first: Keys) -> None:
        unit, name = reading.unit, self._names[reading.unit]
        before = list(self._arrows.before[events[0] if events else unit])
        self._ends[unit] = [name]
        place = self._place(reading, before) or first
        try:
            if is_recovery(unit) and not before:
                raise NoEquivalent("ty", "a recovery unit that follows nothing never runs")
            if kind_of(unit) == "jdj":
                return self._add_judgment(reading, before, place)
            keys, goes_on = self._work(reading, [self._readings[each] for each in events])
            if reading.word("ha", "n", "y") == "y":
                keys |= {"hold": True}
            days = {"only_on": keys["only_on"]} if "only_on" in keys else {}
            for wait in waits_of(reading, self._catalog):
                place = {"after": [self._extra(f"{name}-wait", {"wait_for": wait} | place | days)]}
        except NoEquivalent as fault:
            keys, goes_on = stand_in(reading, fault), None
        self._put(reading, keys | place)
        if goes_on:
            self._goes_on_late.add(unit)
            self._extra(f"{name}-timed-out", NOTHING | {"recovers": name})
        return None

    def _work(self, reading: Reading, events: list[Reading]) -> tuple[Keys, Reading | None]:
        unit = reading.unit
        if kind_of(unit) in JOBNETS:
            return self._nested(reading), None
        if kind_of(unit) in EVENT_JOBS:
            return first_event([reading], self._catalog, self._macros)
        if kind_of(unit) != "orj":
            is_judged = any(kind_of(each) == "jdj" for each in self._arrows.after[unit])
            return work_of(reading, self._catalog, self._macros, is_judged=is_judged), None
        if not events:
            raise NoEquivalent(
                "ty", "an OR job needs file, event or timer jobs that start together and lead only to it"
            )
        told = "\n".join(f"Awaits {': '.join(filter(None, (each.unit.name, each.text('cm'))))}" for each in events)
        try:
            keys, goes_on = first_event(events, self._catalog, self._macros)
        except NoEquivalent as fault:
            for each in events:
                each.lose_whole("ty", "it is left out with its OR job")
            raise NoEquivalent("ty", f"one of its event jobs is not carried, for {fault.key}: {fault.why}") from None
        return keys | {"description": told}, goes_on

    def _place(self, reading: Reading, before: list[Unit]) -> Keys:
        """Returns the `after` and `when` of a unit, or nothing if it follows none."""
        unit = reading.unit
        if judge := self._arrows.judge.get(unit):
            if len(before) > 1 or not all(map(is_recovery, self._arrows.after[unit])):
                reading.lose("ty", "a dependent may follow only its judgment job, and lead only to recovery units")
            return {"after": [self._names[judge]], **({} if judgments.tests_a_code(judge) else {"when": {"1": "pass"}})}
        ordinary = [self._names[each] for each in before if not is_recovery(each)]
        if len(ordinary) < len(before) and (ordinary or not is_recovery(unit)):
            reading.lose("ty", "a recovery unit may lead only to recovery units that follow no ordinary one")
        if not is_recovery(unit) or not ordinary:
            after = list(dict.fromkeys(name for each in before for name in self._ends[each]))
            return {"after": after} if after else {}
        if len(ordinary) == 1:
            return {"after": ordinary, "when": _ON_FAILURE}
        # One predecessor is enough to activate a job, so a job for "any did not fail" is passed when all failed.
        spared = {"after": ordinary, "when": {"error": "pass", "passed": "activate"}}
        helper = self._extra(f"{self._names[unit]}-not-needed", NOTHING | spared)
        return {"after": [helper], "when": {"finished": "pass", "passed": "activate"}}

    def _add_judgment(self, reading: Reading, before: list[Unit], place: Keys) -> None:
        """The judgment of a code becomes a job that runs if the condition holds, and is passed if not."""
        unit, name = reading.unit, self._names[reading.unit]
        if len(before) != 1 or unit in self._arrows.judge:
            raise NoEquivalent("ty", "a judgment job must follow one unit, by seq")
        is_first_recovery = is_recovery(unit) and not is_recovery(before[0])
        earlier = None if is_first_recovery else self._judged.get(before[0])
        judged = earlier or _Judged(before[0], is_first_recovery, self._ends[before[0]])
        if judgments.tests_a_code(unit):
            source = self._names[judged.unit]
            if judged.unit in self._goes_on_late or kind_of(judged.unit) in ("orj", "jdj"):
                reading.lose("ej", f"{judged.unit.name} has no exit code, so it is taken to be 0")
            warns = self._jobs[source].get("warn_codes")
            when = judgments.when_true(reading, codes_of(warns)[-1] if warns else 0, after_failure=judged.has_failed)
            keys = NOTHING | {"after": [source], "when": when}
            if earlier:
                # Never run, it has no exit code that `when` could take for the source's.
                turn = NOTHING | place | {"when": {"finished": "pass"}}
                keys["after"] = [source, self._extra(f"{name}-turn", turn)]
            elif is_first_recovery:
                judged = judged._replace(reached=[self._extra(f"{name}-needed", NOTHING | place)])
        else:
            keys, judged = judgments.testing_job(reading, self._macros) | place, judged._replace(reached=[name])
        self._put(reading, keys)
        self._judged[unit] = judged
        dependents = [self._names[each] for each in self._arrows.dependents.get(unit, ())]
        self._ends[unit] = list(dict.fromkeys([*judged.reached, *(dependents or [name])]))

    def _put(self, reading: Reading, keys: Keys) -> None:
        unit, name = reading.unit, self._names[reading.unit]
        lines = (reading.text("cm"), f"In JP1: {unit.name}" * (name != unit.name), keys.get("description"))
        description = "\n".join(filter(None, lines))
        self._jobs[name] = keys | ({"description": description} if description else {})

    def _extra(self, wanted: str, keys: Keys) -> str:
        """Adds a job that JP1 does not have, and returns its name."""
        self._taken.add(name := self._free.close_to(wanted))
        self._jobs[name] = keys
        return name
