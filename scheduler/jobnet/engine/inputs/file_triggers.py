"""A node's listing of files, as it reaches the triggers that await them."""

from collections.abc import Iterator
from itertools import islice

from jobnet.definitions import dated_globs
from jobnet.engine.inputs import event_triggers
from jobnet.engine.memory.state import State
from jobnet.engine.messages import Event, FilesSeen
from jobnet.engine.records import Cursor, KnownFile, KnownFiles, digest_of
from jobnet.engine.runs import windows
from jobnet.engine.timetable import cursors
from jobnet.timing.periods import DAWN, DUSK

FILES_IN_A_TURN = 25


def offer(state: State, tenant: str, topic: str, seen: FilesSeen) -> Iterator[bool]:
    """Yields after each turn, and the next may come in a later step."""
    for cursor in state.listeners(tenant, topic):
        if not cursor.error:
            yield from _Listing(state, cursor, topic, seen).turns()


class _Listing:
    def __init__(self, state: State, cursor: Cursor, topic: str, seen: FilesSeen) -> None:
        self._state, self._cursor, self._topic, self._seen = state, cursor, topic, seen
        self._known: KnownFiles = state.facts.known_files(cursor.id, topic)
        self._glob = cursors.file_condition_of(topic).subject
        self._is_dated = bool(dated_globs.FIELD.search(self._glob))
        self._since = self._counts_from = cursor.files_since or cursor.since
        self._opens_at = DAWN
        """Until then it leaves the files alone, since they will still count."""
        with cursors.set_aside_on_error(cursor):
            trigger = cursor.trigger_in(state.facts.definition(cursor.version))
            if any(each.existing and cursors.topic_of(each) == topic for each in trigger.conditions):
                schedule = trigger.schedule
                self._opens_at = schedule.period.start_for(schedule.day) if schedule.enabled else DUSK
                # An edit may have given it a watch to which the files that have fired are not known.
                has_fired = cursor.files_since is not None and cursor.last_at is not None
                self._counts_from = min(self._since, (cursor.last_at or 0) + 1) if has_fired else DAWN

    def turns(self) -> Iterator[bool]:
        seen, known, listed = self._seen, self._known, set()
        for first in range(0, len(seen.files), FILES_IN_A_TURN):
            changed = []
            for path, signature, appeared in seen.files[first : first + FILES_IN_A_TURN]:
                listed.add(digest := digest_of(self._topic, path, signature))
                if known.present.get(digest) not in self._state.capacity.nodes:
                    changed.append((digest, path, appeared))
            if changed and not self._still_listens():
                return
            for digest, path, appeared in changed:
                self._take(digest, path, appeared)
            yield True
        went = (digest for digest, node in list(known.present.items()) if node == seen.node and digest not in listed)
        while (some := list(islice(went, FILES_IN_A_TURN))) and self._still_listens():
            for digest in some:
                self._put(KnownFile(digest, self._topic, seen.node, self._state.now))
            yield True
        while some := list(islice(known.forget_old(self._state.now), FILES_IN_A_TURN)):
            self._state.changes.known_files.update({(self._cursor.id, digest): None for digest in some})
            yield True

    def _still_listens(self) -> bool:
        """A command may have come since the last turn. What a pause leaves over is taken from a listing after it."""
        state = self._state
        cursor = state.changes.triggers.get(self._cursor.id) or state.facts.trigger(self._cursor.id)
        if cursor is None or cursor.error or cursor.pauses or state.now < self._opens_at:
            return False
        if windows.drops(state, cursor, cursor.key.rpartition("/")[2], state.now, state.now):
            return False
        self._cursor = cursor
        return True

    def _take(self, digest: str, path: str, appeared: int) -> None:
        """A file that is too old to count is only noted, so that no `chmod` passes for its arrival."""
        state, cursor, is_new = self._state, self._cursor, digest not in self._known
        self._put(KnownFile(digest, self._topic, self._seen.node))
        if not is_new or appeared < self._counts_from:
            return
        day = dated_globs.date_in(self._glob, path) if self._is_dated else None
        if day or not self._is_dated:
            cursor.last_at = max(appeared, cursor.last_at or appeared)
            event = Event(cursor.tenant, self._topic, state.now, {"file": path}, str(day) if day else None)
            event_triggers.offer(state, cursor, event, min(max(appeared, self._since, self._opens_at), state.now))

    def _put(self, file: KnownFile) -> None:
        self._known.put(file)
        self._state.changes.known_files[self._cursor.id, file.digest] = file
