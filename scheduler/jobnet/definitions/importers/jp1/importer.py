"""Walks JP1's groups and jobnets, and makes a jobnet of each root jobnet and each nested one."""

from collections.abc import Sequence
from datetime import date
from functools import partial

from jobnet.definitions.importers.draft import Draft
from jobnet.definitions.importers.jp1.calendars import GROUP_KEYS
from jobnet.definitions.importers.jp1.catalog import JOBNETS, Catalog, is_recovery, kind_of, lineage, start_condition
from jobnet.definitions.importers.jp1.events import agent_of, waits_of
from jobnet.definitions.importers.jp1.flows import Flow
from jobnet.definitions.importers.jp1.jobs import NOTHING, Keys
from jobnet.definitions.importers.jp1.nested import has_own_rules, own_schedule
from jobnet.definitions.importers.jp1.parser import read_units
from jobnet.definitions.importers.jp1.reading import Reading
from jobnet.definitions.importers.jp1.rules import KEYS, RuleReader, Rules
from jobnet.definitions.importers.jp1.shell import Macros
from jobnet.definitions.importers.jp1.starts import Starts
from jobnet.definitions.importers.jp1.units import Loss, Unit
from jobnet.definitions.importers.linked import Entry, Lost
from jobnet.definitions.loading import without_collection
from jobnet.timing.hints import quoted


def import_jp1(
    files: Sequence[tuple[str, bytes]], *, timezone: str, registered: date, encoding: str | None = None
) -> Draft:
    """Converts the files, which are given with their names. Rules count from the day `registered`."""
    heading = [
        f"Imported from JP1/AJS3, as if every root jobnet were registered on {registered}.",
        "Compare `jobnet simulate` with JP1's own schedule before you apply it.",
    ]
    draft = Draft(heading, timezone)
    with without_collection():
        importer = _Importer(read_units(files, encoding), draft, registered)
        draft.add_all(importer.entries)
    return draft


class _Importer:
    def __init__(self, tops: list[Unit], draft: Draft, registered: date) -> None:
        self.entries: list[Entry] = []
        self._draft, self._catalog = draft, Catalog(tops)
        self._rules = RuleReader(tops, registered, self._catalog.names.__getitem__)
        self._starts = Starts(self._catalog, draft.timezone, registered)
        for unit in tops:
            self._visit(unit, [])
        if not self.entries:
            for group in self._catalog.names:
                if keys := [key for key in GROUP_KEYS if key in group.params]:
                    draft.lose(group.path, f"{', '.join(keys)}: import a calendar with the jobnets that use it")

    def _visit(self, unit: Unit, inherited: list[Loss]) -> None:
        """`inherited` says why the groups that hold the unit disable its jobnets."""
        if kind_of(unit) in JOBNETS:
            self._add_root(Reading(unit, list(inherited)))
            return
        group = Reading(unit, [])
        if group.kind != "g":
            held = f", nor the {len(unit.children)} in it" if unit.children else ""
            group.lose_whole("ty", f"a unit of the type {quoted(group.kind)} is not carried outside a jobnet{held}")
        elif group.word("gty", "n", "p") == "p":
            group.lose("gty", "the file does not say when each jobnet of a planning group is in force; see plans")
        group.skip(GROUP_KEYS)
        if comment := group.text("cm"):
            self._draft.comment([f"{unit.path}: {comment}"])
        group.finish()
        for lost in map(_lost, group.losses):
            self._draft.lose(lost.origin, lost.cause)
        inherited = inherited or [each for each in group.losses if each.changes_runs][:1]
        for child in unit.children if group.kind == "g" else ():
            self._visit(child, inherited)

    def _add_root(self, root: Reading) -> None:
        unit, macros = root.unit, Macros(root.unit)
        entry, rules = self._entry(root), self._rules_of(root)
        if is_recovery(unit):
            root.lose("ty", "a recovery jobnet runs only after a failure in the jobnet that holds it")
        if tags := [self._catalog.names[each] for each in lineage(unit) if each is not unit]:
            entry.keys["tags"] = tags[::-1]
        entry.keys |= {"day_starts": rules.day_starts} if rules.day_starts else {}
        entry.keys |= agent_of(root, self._catalog) | self._starts.of(root, rules, macros)
        if "triggers" not in entry.keys:
            entry.comments.append("It has no trigger, so it runs only when it is submitted.")
        gates: list[tuple[str, Keys]] = [("wait", {"wait_for": each}) for each in waits_of(root, self._catalog)]
        if (hold := root.word("ha", "n", "y", "w", "a")) == "y":
            gates.append(("hold", NOTHING | {"hold": True}))
        elif hold != "n":
            root.lose("ha", "a hold after a run that went wrong has no equivalent; see business_dates: in_order")
        condition = start_condition(unit)
        units = [each for each in unit.children if each is not condition]
        jobs = Flow(root, units, self._catalog, macros, partial(self._add_nested, unit, rules, macros)).jobs(gates)
        entry.keys |= ({"params": macros.params} if macros.params else {}) | {"jobs": jobs}
        root.finish()
        entry.losses = list(map(_lost, dict.fromkeys(root.losses)))

    def _add_nested(self, root: Unit, roots_rules: Rules, macros: Macros, job: Reading) -> Keys:
        """Returns the keys of the job that includes it."""
        unit, day_starts, entry = job.unit, roots_rules.day_starts, self._entry(job)
        keys = {"include": entry.name} | agent_of(job, self._catalog)
        if has_own_rules(unit):
            keys |= own_schedule(job, self._rules_of(job), root, day_starts)
        # The rules of the jobnets that it holds go by its own business day.
        entry.keys |= {"day_starts": day_starts} if day_starts else {}
        inside = Reading(unit, [])
        job.skip(["ar"])
        nested = partial(self._add_nested, root, roots_rules, macros)
        entry.keys["jobs"] = Flow(inside, unit.children, self._catalog, macros, nested).jobs([])
        entry.losses = list(map(_lost, dict.fromkeys(inside.losses)))
        return keys

    def _entry(self, jobnet: Reading) -> Entry:
        unit = jobnet.unit
        if kind_of(unit) == "rm":
            jobnet.lose("ty", "a remote jobnet runs on another manager, and now runs here")
        lines = (jobnet.text("cm"), f"In JP1: {unit.path}" * self._catalog.is_renamed(unit))
        description = "\n".join(filter(None, lines))
        entry = Entry(unit.path, self._catalog.names[unit], {"description": description} if description else {})
        self.entries.append(entry)
        return entry

    def _rules_of(self, jobnet: Reading) -> Rules:
        rules = self._rules.of(jobnet.unit)
        jobnet.skip(KEYS)
        jobnet.losses += rules.losses
        self._draft.calendars |= rules.calendars
        return rules


def _lost(loss: Loss) -> Lost:
    return Lost(loss.unit.path, f"{loss.key}: {loss.why}", loss.changes_runs)
