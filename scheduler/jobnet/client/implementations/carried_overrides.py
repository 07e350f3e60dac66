"""What an `apply` does to the overrides and maintenance windows of the jobnets that it changes."""

from functools import partial
from itertools import groupby

from jobnet import store
from jobnet.client.implementations.previews import Previews
from jobnet.client.operations.changes import Move
from jobnet.engine.operators.override_edits import Version, follow_edit
from jobnet.engine.operators.overrides import Override, move_of, skip_of
from jobnet.errors import Refused
from jobnet.store.applying import Edit
from jobnet.timing.instants import DAY, UTC, Instant, local_date, to_instant

NAMED_IN_A_REFUSAL = 10


def first_date(now: Instant) -> str:
    """The earliest business date that may still have a firing to come, in any zone, unless one is moved."""
    return local_date(now - 3 * DAY, UTC).isoformat()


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
        self._windows = [each for each in store.overrides.windows(connection, tenant, after=now) if each.jobnet]
        overridden = store.overrides.between(connection, tenant, None, self._first)
        self._overridden = overridden
        self.jobnets = {each.jobnet for each in overridden} | {each.jobnet for each in self._windows}
        """The jobnets that have an override or a window of their own."""
        self._edits: dict[str, Edit] = {}

    def add(self, edit: Edit) -> None:
        if edit.name in self.jobnets:
            self._edits[edit.name] = edit

    def correct(self, previews: Previews) -> None:
        for name in self._edits:
            previews.leave_out(self._tenant, name, partial(self._is_overridden, name))

    def _is_overridden(self, jobnet: str, move: Move) -> bool:
        day, at = move.business_date.isoformat(), to_instant(move.at)
        overrides = [each for each in self._overridden if (each.jobnet, each.business_date) == (jobnet, day)]
        return bool(skip_of(overrides, move.trigger, at) or move_of(overrides, move.trigger, at))

    def follow(self, store_them: bool) -> None:
        """Refuses edits that orphan an override. To store, the caller holds the leader, which changes overrides too."""
        orphans: list[Override] = []
        for name, edit in self._edits.items():
            overrides = store.overrides.between(self._connection, self._tenant, [name], self._first)
            if edit.definition and (former := edit.former):
                kept = {each.key: each.since for each in store.cursors.live(self._connection, self._tenant, [name])}
                old = Version(former, kept | {each.key: each.since for each in edit.retired})
                new = Version(edit.definition, kept | {each.key: each.since for each in edit.added})
                for _, of_a_date in groupby(overrides, key=lambda each: each.business_date):
                    orphans += follow_edit(list(of_a_date), old, new, self._now)
            if store_them:
                store.overrides.put(self._connection, *((overrides, []) if edit.definition else ([], overrides)))
                self._follow_windows(edit)
        refuse_orphans(orphans)

    def _follow_windows(self, edit: Edit) -> None:
        """A window ends with its jobnet, and follows its trigger to a new name."""
        windows = [each for each in self._windows if each.jobnet == edit.name]
        names = {each.name for each in edit.definition.triggers.values()} if edit.definition else set()
        heirs = {each.timing: each.key.rpartition("/")[2] for each in edit.added}
        renamed = {each.key.rpartition("/")[2]: heirs[each.timing] for each in edit.retired if each.timing in heirs}
        for window in windows:
            if edit.definition is None:
                window.ends = self._now
            elif window.trigger in renamed and window.trigger not in names:
                window.trigger = renamed[window.trigger]
        unbegun = [each for each in windows if each.ends is not None and each.ends <= each.begins]
        store.overrides.put_windows(self._connection, [each for each in windows if each not in unbegun], unbegun)


def _told(override: Override) -> str:
    what = f"{override.effect}{f' {override.job}' if override.job else ''}"
    return f"{override.who} asked to {what} for {override.business_date} of {override.jobnet}."
