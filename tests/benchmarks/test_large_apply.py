"""An apply of more jobnets than one chunk holds, which takes paths that a small one does not."""

import pytest

from jobnet import Client
from jobnet.engine.messages import Changes
from jobnet.store.catalog import Catalog
from jobnet.store.leader_store import LeaderStore

COUNT = 2000
SCANNED = (
    "SELECT sum(pg_stat_get_xact_tuples_returned(oid)) FROM pg_class WHERE starts_with(relname, 'jobnet_triggers')"
)


def document(cron):
    jobnet = {"triggers": {"main": {"cron": cron}}, "jobs": {"main": {"run": "true"}}}
    return {"jobnets": {f"net-{number:04}": jobnet for number in range(COUNT)}}


def test_it_is_stored_whole_or_not_at_all(database_url, tmp_path):
    def interrupt(doing, done, total):
        if doing == "Storing" and done == total:
            raise InterruptedError

    def stored():
        return [(each.version, len(each.triggers), each.next_at.hour) for each in client.list(limit=COUNT + 1)]

    with Client(database_url=database_url, home=tmp_path) as client:
        client.apply(document("0 1 29 2 *"))
        with pytest.raises(InterruptedError):
            client.apply(document("0 2 29 2 *"), progress=interrupt)
        assert stored() == [(1, 1, 1)] * COUNT
        client.apply(document("0 3 29 2 *"))
        assert stored() == [(2, 1, 3)] * COUNT


def test_the_leader_reads_none_of_it_meanwhile_on_plans_from_a_table_of_one_row(postgres, tmp_path):
    def rows_scanned_by_a_firing():
        with store.turn():
            before = connection.exec_driver_sql(SCANNED).scalar()
            (cursor,) = store.facts.due_triggers(store.facts.next_due(), 10)
            store.write(Changes(triggers={cursor.id: store.facts.trigger(cursor.id)}))
            return connection.exec_driver_sql(SCANNED).scalar() - before

    scanned = []
    with Client(database_url=postgres.new_database(), home=tmp_path) as client:
        client.apply({"jobnets": {"tick": {"triggers": {"main": {"every": "1s"}}, "jobs": {"main": {"run": "true"}}}}})
        with client.backend.database.read() as connection:
            connection.exec_driver_sql("ANALYZE")
            store = LeaderStore(client.backend.database, connection, Catalog(), "test")
            for _ in range(12):  # Until PostgreSQL keeps its plans.
                rows_scanned_by_a_firing()
            client.apply(document("0 1 29 2 *"), progress=lambda *_: scanned.append(rows_scanned_by_a_firing()))
    assert 0 < max(scanned) < 200
