"""Every answer has a bound in bytes, with a way to the rest."""

import json
from dataclasses import is_dataclass, replace
from typing import get_args, get_origin, get_type_hints

import pytest
from starlette.testclient import TestClient

from jobnet import BadInput, Client
from jobnet.client.limits import PAGE_BYTES, Limits, Page, by_weight
from jobnet.client.operation import Operation
from jobnet.client.table import OPERATIONS
from jobnet.views import json_bytes, json_pieces, to_json
from jobnet.web.app import create_app
from jobnet.web.bounds import LIMITS
from tests.harness.cluster import gate
from tests.harness.waiting import until

TRUE = {"a": {"run": "true"}}
WIDE = "x" * 60_000

REFUSED_BEFORE_THE_CHANGE = {
    "apply_documents": lambda client: client.apply_documents([{"jobnets": {"new": {"jobs": TRUE}}}]),
    "rollback": lambda client: client.rollback("net", 1),
    "backfill": lambda client: client.backfill("net", "2020-01-01", "2020-01-03"),
    "cancel_many": lambda client: client.cancel_many("net"),
    "rerun_many": lambda client: client.rerun_many(jobnet="net"),
    "continue_many": lambda client: client.continue_many("net"),
    "done_many": lambda client: client.done_many("net"),
}
SMALL_BY_THEIR_SUBJECT = {
    "submit": "One run, without outputs.",
    "delete": "A sentence or two.",
    "recover": "At most 200 runs and 200 triggers, and a count for each node.",
    "schedule_set": "The keys of one request.",
    "override": "The overrides of one date, for one jobnet or tag.",
    **dict.fromkeys(("pause", "tenant_pause", "pause_tagged", "resume_tagged"), "A few pauses, and a tag's jobnets."),
    **dict.fromkeys(("token_create", "grant_set"), "The groups and tags of one request."),
    **dict.fromkeys(("resume", "tenant_resume"), "The pauses of one jobnet or tenant."),
}


def may_grow(kind):
    if is_dataclass(kind):
        return any(map(may_grow, get_type_hints(kind).values()))
    return get_origin(kind) in (list, dict) or any(map(may_grow, get_args(kind)))


def test_each_change_whose_answer_may_grow_has_pages_or_is_listed_here():
    changes = [each for each in OPERATIONS.values() if not each.only_reads and not each.has_pages]
    growing = {each.name for each in changes if may_grow(get_type_hints(each.function)["return"])}
    assert growing == REFUSED_BEFORE_THE_CHANGE.keys() | SMALL_BY_THEIR_SUBJECT.keys()


@pytest.fixture
def alone(tmp_path):
    """A client with no scheduler, and a jobnet that has two versions and a waiting run."""
    with Client(home=tmp_path) as client:
        for description in ("first", "second"):
            net = {"description": description, "triggers": {"t": {"cron": "@daily"}}, "jobs": TRUE}
            client.apply({"jobnets": {"net": net}})
        client.submit("net")
        with client.backend.database.read() as connection:
            connection.exec_driver_sql("UPDATE jobnet_runs SET suspended = true")
            failed = client.submit("net").id
            connection.exec_driver_sql(f"UPDATE jobnet_runs SET state = 'error', ended_at = 1 WHERE id = '{failed}'")
        yield client


def test_any_reading_answer_past_the_bound_is_refused_and_no_change_is(alone, monkeypatch):
    token = alone.token_create("admin", all_tenants=True).token
    http = TestClient(create_app(alone), headers={"Authorization": f"Bearer {token}"})
    alone.limits = replace(LIMITS, answer_bytes=1000)
    monkeypatch.setattr(Operation, "check", lambda *_: {"limit": 50})
    monkeypatch.setattr("jobnet.client.local.implementation_of", lambda _: lambda *_, **__: ["x" * 100] * 11)
    for route in OPERATIONS.values():
        path = route.path.replace("{", "").replace("}", "")
        answer = http.request(route.method, f"/api/v1/tenants/default/{path}")
        if route.only_reads:
            assert (answer.status_code, answer.json()["code"]) == (413, "too_large"), route.name
            assert "a client with the database" in answer.json()["detail"]
        else:
            assert len(answer.json()) == 11, route.name


@pytest.mark.parametrize("name", REFUSED_BEFORE_THE_CHANGE)
def test_a_change_whose_answer_is_too_large_is_not_made(alone, name):
    before = alone.audit(), alone.runs(), alone.export()
    alone.limits = Limits(answer_bytes=100)
    with pytest.raises(BadInput, match=r"over the limit .* Nothing is"):
        REFUSED_BEFORE_THE_CHANGE[name](alone)
    alone.limits = Limits(answer_bytes=10_000)
    assert (alone.audit(), alone.runs(), alone.export()) == before
    REFUSED_BEFORE_THE_CHANGE[name](alone)
    assert alone.audit() != before[0]


def test_a_tenant_that_is_too_large_to_export_is_not_read(alone, monkeypatch):
    alone.limits = Limits(answer_bytes=50)
    monkeypatch.delattr("jobnet.store.jobnets.bodies")
    with pytest.raises(BadInput, match="one jobnet at a time"):
        alone.export()


def test_a_page_reads_one_entry_past_its_end_and_is_never_empty():
    source, page = iter(["aaaa"] * 10), Page(30)
    assert (page.fill(source), page.is_full, len(list(source))) == (["aaaa"] * 3, True, 6)
    assert (page.fill(["a" * 99]), page.is_full) == (["a" * 99], False)
    assert list(by_weight([1, 2, 9, 1, 1], int, 3)) == [[1, 2], [9], [1, 1]]


def test_the_pieces_of_an_answer_are_its_json(alone):
    for answer in (alone.why("net"), alone.runs(), alone.export(), [], None):
        assert b"".join(json_pieces(answer)) == json_bytes(answer)


def pages_of(site, tenant, path, method="GET", **parts):
    """The decoded pages of an answer, each of which is within the bound."""
    with site.http(site.root_token) as http:
        answer, pages = http.request(method, f"/api/v1/tenants/{tenant}/{path}", **parts), []
        while True:
            assert len(answer.raise_for_status().content) <= PAGE_BYTES
            pages.append(answer.json())
            if "next" not in answer.links:
                return pages
            answer = http.get(answer.url.join(answer.links["next"]["url"]))


def plain(value):
    return json.loads(to_json(value))


def test_300_logs_of_a_mebibyte_come_in_pages(site):
    loud = {"for_each": list(range(300)), "run": "head -c 1048576 /dev/zero | tr '\\0' x; test $PARAM_ITEM != 250"}
    client = site.tenant({"loud": {"jobs": {"load": loud}}})
    run = client.wait(client.submit("loud").id, 300)
    whole = [(each.job, len(each.text)) for each in client.logs(run.id)]
    assert [job for job, _ in whole] == [f"load/{number}" for number in (250, *range(250), *range(251, 300))]
    assert min(size for _, size in whole) > 2**20 - 100  # The worker keeps a little less than its limit.
    pages = pages_of(site, client.tenant, f"runs/{run.id}/logs")
    assert [(each["job"], len(each["text"])) for page in pages for each in page] == whole
    del pages
    with site.remote(client.tenant) as remote:
        assert [(each.job, len(each.text)) for each in remote.logs(run.id)] == whole
    over_http = {"JOBNET_URL": site.url, "JOBNET_TOKEN": site.root_token}
    for env in ({}, over_http):
        printed = site.cluster.json("logs", run.id, "--items", "40", "--tenant", client.tenant, env=env)
        assert [(each["job"], len(each["text"])) for each in printed] == whole[:40]
    with site.browse(site.root_token) as browser:
        assert len(browser.get(f"/t/{client.tenant}/runs/{run.id}").raise_for_status().content) < 2**20


def test_a_run_with_large_outputs_comes_in_pages_also_after_a_command(site):
    write = """{ printf 'list=["'; head -c 15000000 /dev/zero | tr '\\0' x; echo '"]'; } >> $JOBNET_OUTPUT"""
    jobs = {f"j{number}": {"run": write} for number in range(4)} | {"last": {"run": "true", "hold": "true"}}
    client = site.tenant({"big": {"jobs": jobs}})
    run = site.cluster.reaches(client.submit("big"), "held")
    assert [len(run.jobs[f"j{number}"].outputs["list"]) for number in range(4)] == [15_000_004] * 4
    pages = pages_of(site, client.tenant, f"runs/{run.id}")
    assert len(pages) == 4
    assert [job for page in pages for job in page["jobs"].items()] == list(plain(run.jobs).items())
    with site.remote(client.tenant) as remote:
        assert remote.show(run.id) == run
        suspended = remote.suspend(run.id)
        assert suspended == client.show(run.id) and [each.action for each in suspended.commands] == ["suspend"]
        remote.cancel(run.id)
        assert remote.wait(run.id, 60) == client.show(run.id)
    with site.browse(site.root_token) as browser:
        page = browser.get(f"/t/{client.tenant}/runs/{run.id}?job=j2").raise_for_status()
        assert len(page.content) < 2**20 and "list=[" in page.text


@pytest.mark.parametrize("key", [None, "a/b ?"])
def test_a_batch_and_a_list_of_runs_come_in_pages(idle_site, key):
    client = idle_site.tenant({"net": {"params": {"wide": WIDE, "n": ""}, "jobs": TRUE}})
    params = [{"n": str(number)} for number in range(600)]
    pages = pages_of(idle_site, client.tenant, "jobnets/net/batches", "POST", json={"params": params, "key": key})
    stored = client.runs(limit=1000)
    assert len(pages) == 3 and [run for page in pages for run in page] == plain(stored[::-1])
    assert [run for page in pages_of(idle_site, client.tenant, "runs?limit=1000") for run in page] == plain(stored)
    with idle_site.remote(client.tenant) as remote:
        assert remote.runs(limit=400) == stored[:400]
        assert [run.params["n"] for run in remote.submit_many("net", params, key=key)] == [each["n"] for each in params]
    assert len(client.runs(limit=2000)) == (600 if key else 1200)


def test_jobnets_schedules_and_the_audit_come_in_pages(idle_site):
    client = idle_site.tenant({f"n{number}": {"params": {"wide": WIDE}, "jobs": TRUE} for number in range(300)})
    for number in range(150):
        client.schedule("n0", f"s{number}", cron="0 0 1 1 *", params={"wide": WIDE})
    with idle_site.remote(client.tenant) as remote:
        for path, ask in {
            "jobnets": lambda each: each.list(),
            "jobnets/n0/schedules": lambda each: each.schedules("n0"),
            "audit?limit=1000": lambda each: each.audit(limit=1000),
        }.items():
            pages = pages_of(idle_site, client.tenant, path)
            assert len(pages) > 1 and [each for page in pages for each in page] == plain(ask(client))
            assert plain(ask(remote)) == plain(ask(client))


@pytest.fixture
def one_a_page(monkeypatch):
    monkeypatch.setattr("jobnet.client.clients.PAGE_BYTES", 1)


def test_versions_commands_and_attempts_go_on_where_a_page_ended(site, one_a_page):
    client = site.tenant({"net": {"jobs": TRUE}})
    client.apply({"jobnets": {"net": {"jobs": {"a": {"run": "echo $JOBNET_ATTEMPT; false"}}}}})
    assert list(client.pages(Client.history, jobnet="net")) == [[each] for each in client.history("net")]
    run = client.wait(client.submit("net").id, 60)
    for _ in range(12):
        client.rerun(run.id)
        run = client.wait(run.id, 60)
    assert list(client.pages(Client.logs, run_id=run.id)) == [[each] for each in client.logs(run.id)]
    pages = list(client.pages(Client.show, run_id=run.id))
    assert [page.commands for page in pages] == [*([each] for each in run.commands), []]
    assert pages[-1].jobs == run.jobs and len(run.jobs["a"].history) == len(client.logs(run.id)) == 13


def test_no_item_is_missed_when_their_order_changes_between_pages(site, one_a_page):
    command = f"echo $PARAM_ITEM; if [ $PARAM_ITEM = 2 ]; then {gate('reordered')}; false; fi"
    client = site.tenant({"net": {"jobs": {"load": {"for_each": [0, 1, 2, 3], "run": command}}}})
    run = client.submit("net")
    until(lambda: client.show(run.id).jobs["load"].items == {"running": 1, "finished": 3})
    pages = client.pages(Client.logs, run_id=run.id)
    first = next(pages)
    site.cluster.open("reordered")
    client.wait(run.id, 60)
    assert [each.job for page in (first, *pages) for each in page] == [f"load/{number}" for number in range(4)]

    pages = client.pages(Client.logs, run_id=run.id)
    assert next(pages)[0].job == "load/2"
    client.rerun(run.id)
    client.wait(run.id, 60)
    again = [(each.job, each.attempt) for page in pages for each in page]
    assert again == [("load/0", 1), ("load/1", 1), ("load/2", 1), ("load/2", 2), ("load/3", 1)]


def test_the_console_shows_a_runs_latest_commands_and_links_to_the_rest(idle_site):
    client = idle_site.tenant({"net": {"jobs": TRUE}})
    run = client.submit("net")
    for number in range(51):
        client.cancel(run.id, comment=f"try {number}.")
    with idle_site.browse(idle_site.root_token) as browser:
        shown = browser.get(f"/t/{client.tenant}/runs/{run.id}").text.partition('id="commands"')[2]
        assert "try 1." in shown and "try 0." not in shown and f"audit?run={run.id}" in shown
        assert f"audit?run={run.id}&amp;before=" in browser.get(f"/t/{client.tenant}/audit?run={run.id}").text
