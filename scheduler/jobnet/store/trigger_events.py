"""What event triggers remember, a row for each: unpaired events and known files."""

import json
from collections.abc import Collection

from sqlalchemy import Connection, select

from jobnet.engine.messages import Changes
from jobnet.engine.records import Cursor, HeldEvent, KnownFile, KnownFiles, Unpaired
from jobnet.store import bulk, rows, tables

_held, _files = tables.unpaired_events.c, tables.known_files.c


class Remembered:
    """Only the leader changes these rows, so it reads each trigger's once and then keeps its copy up to date."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._unpaired: dict[int, Unpaired] = {}
        self._known: dict[tuple[int, str], KnownFiles] = {}

    def unpaired(self, trigger_id: int) -> Unpaired:
        if trigger_id not in self._unpaired:
            query = select(*(_held[name] for name in HeldEvent._fields)).where(_held.trigger_id == trigger_id)
            found = self._connection.execute(query.order_by(_held.number))
            events = (HeldEvent._make(row)._replace(params=json.loads(row.params)) for row in found)
            self._unpaired[trigger_id] = Unpaired(events)
        return self._unpaired[trigger_id]

    def known_files(self, trigger_id: int, topic: str) -> KnownFiles:
        if (trigger_id, topic) not in self._known:
            query = select(*(_files[name] for name in KnownFile._fields))
            found = self._connection.execute(query.where(_files.trigger_id == trigger_id, _files.topic == topic))
            self._known[trigger_id, topic] = KnownFiles(map(KnownFile._make, found))
        return self._known[trigger_id, topic]

    def drop_retired(self) -> None:
        listening, kept = tables.subscriptions.c.trigger_id, set[int]()
        for ids in bulk.chunks({*self._unpaired, *(trigger_id for trigger_id, _ in self._known)}):
            kept.update(self._connection.execute(select(listening).where(listening.in_(ids))).scalars())
        self._unpaired = {key: each for key, each in self._unpaired.items() if key in kept}
        self._known = {key: each for key, each in self._known.items() if key[0] in kept}


def writes(changes: Changes) -> list[bulk.Write]:
    if not changes.unpaired and not changes.known_files:
        return []
    held, files = changes.unpaired.items(), changes.known_files.items()
    return [
        (
            tables.unpaired_events,
            "put",
            [
                {"trigger_id": key[0], **each._asdict(), "params": rows.to_json(each.params)}
                for key, each in held
                if each
            ],
        ),
        (
            tables.unpaired_events,
            "delete",
            [{"trigger_id": key[0], "number": key[1]} for key, each in held if not each],
        ),
        (tables.known_files, "put", [{"trigger_id": key[0], **each._asdict()} for key, each in files if each]),
        (tables.known_files, "delete", [{"trigger_id": key[0], "digest": key[1]} for key, each in files if not each]),
    ]


def forget(connection: Connection, trigger_ids: Collection[int]) -> None:
    """The caller holds the leader."""
    for table in (tables.unpaired_events, tables.known_files):
        connection.execute(table.delete().where(table.c.trigger_id.in_(trigger_ids)))


def hand_over(connection: Connection, retired: int, heir: Cursor) -> None:
    """Give a retimed trigger the files that it has fired for, if it goes on with them. The caller holds the leader."""
    if heir.files_since is not None:
        connection.execute(tables.known_files.update().filter_by(trigger_id=retired).values(trigger_id=heir.id))
