"""What an `apply` does to the overrides and maintenance windows of the jobnets that it changes."""

from collections.abc import Iterable
from itertools import groupby

from jobnet import store
from jobnet.client.implementations.projections import first_date
from jobnet.engine.records import Override, Window
from jobnet.engine.timetable.projection import Projection
from jobnet.errors import Refused
from jobnet.planning.override_edits import Version, follow_edit
from jobnet.planning.removals import end_overrides, trigger_of
from jobnet.store.applying import Edit
from jobnet.timing.instants import Instant

NAMED_IN_A_REFUSAL = 10


def refuse_orphans(orphans: list[Override]) -> None:
    if orphans:
        named = orphans[:NAMED_IN_A_REFUSAL]
        commands = dict.fromkeys(
            f"`jobnet override {each.jobnet} --date {each.business_date} --clear`" for each in named
        )
        raise Refused(
            "\n".join(
                ["That edit would leave a coming override matching nothing, so clear it first.", *map(_told, named)]
            ),
            advice=f"Use {', '.join(commands)}.",
        )


class CarriedOverrides:
    """Carries one tenant's overrides and windows over to its jobnets' new versions. The tenant's lock is held."""

    def __init__(self, connection: store.Connection, tenant: str, now: Instant) -> None:
        self._connection, self._tenant, self._now = connection, tenant, now
        self._first = first_date(now)
        windows = store.overrides.windows(connection, tenant, after=now)
        self._of_the_tenant = [each for each in windows if each.jobnet is None]
        overridden = store.overrides.between(connection, tenant, None, self._first)
        self._jobnets = {each.jobnet for each in overridden} | {each.jobnet for each in windows}
        """The jobnets that have an override or a window of their own."""
        self._edits: dict[str, Edit] = {}

    def add(self, edit: Edit) -> None:
        if edit.name in self._jobnets:
            self._edits[edit.name] = edit

    def may_change(self, jobnet: str, due_at: Instant) -> bool:
        """Whether an override or a window may make the jobnet's next firing another than the one that is due then."""
        return jobnet in self._jobnets or any(each.begins <= due_at for each in self._of_the_tenant)

    def foresee(self, projections: Iterable[Projection]) -> None:
        """Changes the overrides and windows that these projections hold as `follow` will change the stored ones."""
        # The projections of one jobnet share them.
        for name, each in {each.cursor.jobnet: each for each in projections}.items():
            if edit := self._edits.get(name):
                self._carry_overrides(edit, [one for of_a_date in each.overrides.values() for one in of_a_date])
                self._carry_windows(edit, each.windows)

    def follow(self, store_them: bool) -> None:
        """Refuses edits that orphan an override. To store, the caller holds the leader, which changes overrides too."""
        orphans: list[Override] = []
        for name, edit in self._edits.items():
            overrides = store.overrides.between(self._connection, self._tenant, [name], self._first)
            lost, gone = self._carry_overrides(edit, overrides)
            orphans += lost
            if store_them:
                store.overrides.put(self._connection, [each for each in overrides if each not in gone], gone)
                stored = store.overrides.windows(self._connection, self._tenant, [name], self._now)
                windows = self._carry_windows(edit, stored)
                unbegun = [each for each in windows if each.ends is not None and each.ends <= each.begins]
                store.overrides.put_windows(
                    self._connection, [each for each in windows if each not in unbegun], unbegun
                )
        refuse_orphans(orphans)

    def _carry_overrides(self, edit: Edit, overrides: list[Override]) -> tuple[list[Override], set[Override]]:
        """Ties a jobnet's overrides to the new version's firings, and ends those of what is removed.

        Returns the coming ones that match no firing, and those to delete.
        """
        if not (former := edit.former):
            return [], set(() if edit.definition else overrides)
        kept = {each.key: each.since for each in store.cursors.live(self._connection, self._tenant, [edit.name])}
        old, orphans = Version(former, kept | {each.key: each.since for each in edit.retired}), []
        if edit.definition:
            new = Version(edit.definition, kept | {each.key: each.since for each in edit.added})
            orphans = follow_dates(overrides, old, new, self._now)
            removed = _removed_triggers(edit)
            overrides = [each for each in overrides if trigger_of(each) in removed]
        return orphans, set(end_overrides(overrides, old, self._now)[1])

    def _carry_windows(self, edit: Edit, windows: Iterable[Window]) -> list[Window]:
        """A window follows its trigger to a new name, and ends with it or its jobnet. Returns the jobnet's own."""
        own, removed = [each for each in windows if each.jobnet == edit.name], _removed_triggers(edit)
        heirs = {each.timing: each.key.rpartition("/")[2] for each in edit.added}
        renamed = {each.key.rpartition("/")[2]: heirs[each.timing] for each in edit.retired if each.timing in heirs}
        for window in own:
            if window.trigger in removed and window.trigger in renamed:
                window.trigger = renamed[window.trigger]
            elif window.trigger in removed or edit.definition is None:
                window.ends = min(self._now, window.ends or self._now)
        return own


def follow_dates(overrides: Iterable[Override], old: Version, new: Version, now: Instant) -> list[Override]:
    """Ties overrides, which are in the order of their dates, to new firings. Returns the coming ones with none."""
    dates = groupby((each for each in overrides if each.until is None), key=lambda each: each.business_date)
    return [orphan for _, of_a_date in dates for orphan in follow_edit(list(of_a_date), old, new, now)]


def _removed_triggers(edit: Edit) -> set[str]:
    names = {each.name for each in edit.definition.triggers.values()} if edit.definition else set()
    return {each.key.rpartition("/")[2] for each in edit.retired} - names


def _told(override: Override) -> str:
    what = f"{override.effect}{f' {override.job}' if override.job else ''}"
    return f"{override.who} asked to {what} for {override.business_date} of {override.jobnet}."
