"""What people try in their first week, with a Django project at hand."""

import gc
import io
import socket
from datetime import timedelta
from ipaddress import ip_network
from unittest import mock

import psycopg
import pytest

from jobnet import BadInput, Client, Jobnet, NotFound, testing
from jobnet_worker.runners.process.returns import outputs_of
from tests.harness.cluster import Cluster
from tests.harness.waiting import until

quote = Jobnet("quote", params={"product": ""})


@quote.job
def price():
    return {"price": 1}


@pytest.mark.parametrize("autospec", [None, True])
def test_a_mock_in_place_of_a_jobs_function_is_what_runs(autospec):
    with mock.patch(f"{__name__}.price", autospec=autospec, return_value={"price": 2}):
        assert testing.run(quote).jobs["price"].outputs == {"price": "2"}


def test_an_output_that_stands_for_a_list_is_one():
    lists = {
        "a": range(2),
        "b": (n for n in (0, 1)),
        "c": {"x": 0, "y": 1}.values(),
        "d": map(int, "01"),
        "e": iter((0, 1)),
        "f": reversed([1, 0]),
    }
    assert outputs_of(lists, False) == dict.fromkeys(lists, [0, 1])  # noqa: RUF024
    file = io.StringIO("a")
    others = {"inner": {"ids": range(2)}, "net": ip_network("::/0"), "file": file}
    assert outputs_of(others, False) == {"inner": {"ids": [0, 1]}, "net": "::/0", "file": str(file)}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"jobnet": quote}, "jobnet: it must be text, not Jobnet"),
        ({"debounce": 7}, "debounce: it must be text, not int"),
        ({"debounce": timedelta(seconds=30)}, "Give the time as `delay`"),
        ({"delay": 60}, "'60' is not a duration"),
    ],
)
def test_a_wrong_argument_is_named_as_it_was_given(arguments, message):
    with testing.isolated(quote) as client, pytest.raises(BadInput, match=message):
        client.submit(**{"jobnet": "quote", **arguments})


def test_an_isolated_test_reaches_no_cluster(tmp_path):
    with Client(home=tmp_path) as real, socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        remote = Client(url=f"http://127.0.0.1:{deaf.getsockname()[1]}", token="unused")
        real.apply(quote)
        real.submit("quote", {"product": "before"})
        with testing.isolated(quote) as isolated:
            real.submit("quote", {"product": "during"}, connection=object())
            remote.schedule("quote", "daily", cron="@daily")
            assert [run.params for run in isolated.runs()] == [{"product": "during"}]
            assert [each.name for each in isolated.schedules("quote")] == ["daily"]
            with pytest.raises(NotFound, match="did you mean quote"):
                real.submit("qoute")
        assert [run.params for run in real.runs()] == [{"product": "before"}]


def test_a_client_that_is_dropped_lets_go_of_its_connections(postgres):
    url = postgres.new_database()
    others = "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND application_name = 'jobnet'"
    gc.disable()
    try:
        Client(database_url=url).apply(quote)
        gc.collect()
        for _ in range(3):
            Client(database_url=url).submit("quote")
        with psycopg.connect(url, autocommit=True) as connection:
            until(lambda: connection.execute(others).fetchone() == (0,), what="no client is connected")
    finally:
        gc.enable()


def test_the_app_is_loaded_before_a_file_that_needs_it(project, tmp_path):
    project("site_settings.py", "INSTALLED_APPS = ['django.contrib.contenttypes']")
    project(
        "site_app.py",
        """
        import os, celery
        os.environ["DJANGO_SETTINGS_MODULE"] = "site_settings"
        app = celery.Celery()
        """,
    )
    project(
        "flows.py",
        """
        from django.contrib.contenttypes.models import ContentType
        from jobnet import Jobnet
        one = Jobnet("one", jobs={"main": {"run": "true"}})
        """,
    )
    with Cluster(tmp_path) as cluster:
        assert "DJANGO_SETTINGS_MODULE" in cluster.cli("check", "flows.py", code=2).stderr
        cluster.cli("check", "flows.py", "--app", "site_app")
        cluster.cli("run", "flows.py", "--app", "site_app")
        up = cluster.said(cluster.start("up", "flows.py", "--app", "site_app", "--port", "0"), "Console: ")
        up.terminate()
        up.wait(60)
