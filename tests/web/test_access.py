"""Walks of the route table."""

import re

import pytest
from sqlalchemy import select

from jobnet.client.table import OPERATIONS
from jobnet.store import tables
from jobnet.web.console import actions, pages
from tests.web.site import csrf_of

JOBNET = "{%s: {triggers: {t: {at: '2090-01-01'}}, jobs: {a: {run: 'true'}}}}"
BODIES = {
    "release": {"job": "a"},
    "mark": {"job": "a", "state": "finished"},
    "cancel_by_key": {"key": "k"},
    "submit_many": {"params": [{}]},
    "backfill": {"start": "2020-01-01", "until": "2020-01-02"},
    "token_create": {"role": "viewer"},
    "grant_set": {"group": "ops", "role": "viewer"},
    "size": {"start": "0s", "until": "1h"},
    "prune": {"older_than": "0s"},
    "apply_documents": {"documents": "jobnets: {}"},
}
CONSOLE = [
    (method, route.path)
    for router in (*pages.ROUTERS, actions.router)
    for route in router.routes
    for method in route.methods
]


def call(http, route, tenant, names, query=None):
    path = f"/api/v1/tenants/{tenant}/{route.path.format(**names)}"
    return http.request(route.method, path, json=BODIES.get(route.name), params=query)


def contents(site):
    with site.cluster.client.backend.database.read() as connection:
        return {table.name: set(connection.execute(select(table))) for table in tables.metadata.sorted_tables}


@pytest.fixture
def other(idle_site):
    """A tenant with one of everything, and the names that it has."""
    client = idle_site.tenant(JOBNET % "merger")
    client.channel_set("siren", f"json://{idle_site.url.removeprefix('http://')}/unused")
    names = {
        "jobnet": "merger",
        "run_id": client.submit("merger").id,
        "name": "siren",
        "subject": "merger",
        "tag": "secret",
    }
    return client.tenant, names | {"token_id": client.token_create("viewer").id}


ABSENT = {
    "jobnet": "nobody",
    "run_id": "0" * 20,
    "name": "ghost",
    "subject": "nobody",
    "token_id": "0" * 12,
    "tag": "nothing",
}


def test_the_document_lists_the_route_table(idle_site):
    paths = idle_site.http().get("/openapi.json").json()["paths"]
    documented = {(method.upper(), path) for path in paths for method in paths[path]}
    assert documented == {(route.method, f"/api/v1/tenants/{{tenant}}/{route.path}") for route in OPERATIONS.values()}
    assert len(documented) == len(OPERATIONS)


def test_no_route_answers_without_a_good_token(idle_site, other):
    revoked = idle_site.cluster.client.token_create("admin", all_tenants=True)
    idle_site.cluster.client.token_revoke(revoked.id)
    for token in (None, "jobnet_wrong", revoked.token):
        with idle_site.http(token) as http:
            assert {call(http, route, *other).status_code for route in OPERATIONS.values()} == {401}
            assert http.get("/metrics").status_code == 401
    with idle_site.browse(idle_site.root_token) as browser:
        assert {call(browser, route, *other).status_code for route in OPERATIONS.values()} == {401}
        browser.cookies.clear()
        for method, path in CONSOLE:
            assert (
                browser.request(method, path.format(tenant=other[0], command="pause", **other[1])).url.path == "/login"
            )


def test_each_route_needs_its_role(idle_site, other):
    ladder = ["viewer", "operator", "admin", "cluster"]
    for rung, role in enumerate(ladder[:3]):
        for all_tenants in (False, True)[: 1 if role == "admin" else 2]:
            client = idle_site.tenant()
            with idle_site.http(client.token_create(role, all_tenants=all_tenants).token) as http:
                denied = {
                    name
                    for name, each in OPERATIONS.items()
                    if call(http, each, client.tenant, ABSENT).status_code == 403
                }
                assert denied == {name for name, each in OPERATIONS.items() if ladder.index(each.needs) > rung}
                assert http.get("/metrics").status_code == (200 if all_tenants else 403)
    shared = [route for route in OPERATIONS.values() if re.match("node_|tenant_|channel_(set|delete)", route.name)]
    assert {route.needs for route in shared} == {"cluster"}
    assert [name for name, route in OPERATIONS.items() if route.needs == "viewer" and route.method != "GET"] == [
        "outlook",
        "size",
    ]


def test_another_tenants_address_gives_one_answer_and_changes_nothing(idle_site, other):
    token = idle_site.tenant().token_create("admin").token
    with idle_site.http(token) as http, idle_site.browse(token) as browser:
        before = contents(idle_site)
        form = {"csrf": csrf_of(browser.get("/")), "jobnet": "merger"}
        api, console = set(), set()
        for tenant, names in (other, (other[0], ABSENT), ("no-such-tenant", ABSENT)):
            for route in OPERATIONS.values():
                answer = call(http, route, tenant, names)
                api.add((answer.status_code, answer.text))
            for method, path in CONSOLE:
                if "{tenant}" in path:
                    answer = browser.request(method, path.format(tenant=tenant, command="pause", **names), data=form)
                    console.add((answer.status_code, answer.text))
    assert [status for status, _ in (*api, *console)] == [403, 403]
    assert contents(idle_site) == before


def test_another_tenants_names_are_as_unknown_as_any_at_ones_own_address(idle_site, other):
    own = idle_site.tenant(JOBNET % "mine")
    tenant, names = other

    def blanked(answer, used):
        assert tenant not in answer.text
        return answer.status_code, re.sub("|".join(used.values()), "NAME", answer.text)

    token = own.token_create("admin").token
    with idle_site.http(token) as http, idle_site.browse(token) as browser:
        for route in OPERATIONS.values():
            if "{" in route.path:
                known, unknown = (blanked(call(http, route, own.tenant, each), each) for each in (names, ABSENT))
                assert known == unknown, route.name
            else:
                text = call(http, route, own.tenant, {}).text
                assert not any(word in text for word in (tenant, "merger", names["run_id"], names["token_id"])), (
                    route.name
                )
        for command, argument, kind in (
            ("runs", "before", "run_id"),
            ("runs", "jobnet", "jobnet"),
            ("forecast", "jobnet", "jobnet"),
            ("export", "jobnet", "jobnet"),
            ("next", "jobnet", "jobnet"),
        ):
            known, unknown = (
                blanked(call(http, OPERATIONS[command], own.tenant, {}, {argument: each[kind]}), each)
                for each in (names, ABSENT)
            )
            assert known == unknown and known[0] == 404
        for path in ("runs/{run_id}", "runs/{run_id}/output?job=a", "jobnets/{jobnet}", "runs?before={run_id}"):
            known, unknown = (
                blanked(browser.get(f"/t/{own.tenant}/{path.format(**each)}"), each) for each in (names, ABSENT)
            )
            assert known == unknown and known[0] == 404


def test_a_body_cannot_reach_another_tenant(idle_site, other):
    own = idle_site.tenant()
    with idle_site.http(own.token_create("admin").token) as http:
        before = contents(idle_site)
        for tenant in (other[0], "no-such-tenant"):
            bodies = [
                ("apply", {"documents": [{"tenant": tenant, "jobnets": {}}], "prune": True}),
                ("apply", {"tenant": tenant, "jobnets": {"a": {"jobs": {"b": {"include": "merger"}}}}}),
                ("outlook", {"what_if": {"script": [{"at": "2090-01-01", "tenant": tenant, "submit": "merger"}]}}),
                ("tokens", {"role": "viewer", "all_tenants": True}),
            ]
            answers = [http.post(f"/api/v1/tenants/{own.tenant}/{path}", json=body) for path, body in bodies]
            assert [answer.status_code for answer in answers] == [403] * 4
            assert len({answer.text for answer in answers}) == 1
        assert contents(idle_site) == before


def test_a_token_is_in_no_table_and_no_log(idle_site):
    idle_site.browse(idle_site.root_token).close()
    assert idle_site.root_token not in repr(contents(idle_site)) + idle_site.process.log.read_text()
