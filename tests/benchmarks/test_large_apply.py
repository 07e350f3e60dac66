"""An apply of more jobnets than one chunk holds, which takes paths that a small one does not."""

import pytest

from jobnet import Client

COUNT = 2000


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
