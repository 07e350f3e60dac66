"""What tokens and grants allow, on a virtual clock and with the web server in this process."""

import re
from dataclasses import replace
from datetime import timedelta
from itertools import product
from types import SimpleNamespace

import pytest
from starlette.requests import Request
from starlette.testclient import TestClient

from jobnet.client.credentials import Credentials
from jobnet.client.implementations.sign_ons import Identity, add_sign_on, make_own_token
from jobnet.client.limits import Turns
from jobnet.client.operations.grants import Grant
from jobnet.errors import BadInput, Denied, NotFound
from jobnet.timing.instants import HOUR, SECOND
from jobnet.web import access, api
from jobnet.web.app import create_app
from tests.harness.cluster import Cluster
from tests.stored.conftest import rig  # noqa: F401
from tests.web.site import Site, document

API = "/api/v1/tenants/default"
BOOKS = "jobnets: {books: {jobs: {a: {run: 'true'}}}}"
ROLES = ["viewer", "operator", "admin"]


@pytest.fixture
def client(rig):  # noqa: F811
    return rig.client


@pytest.fixture
def wait(rig):  # noqa: F811
    """Moves the clock on."""
    return lambda duration: setattr(rig, "now", rig.now + duration)


@pytest.fixture
def http(client):
    return TestClient(create_app(client))


def bearing(secret):
    return {"Authorization": f"Bearer {secret}"}


def sign_on(client, *groups):
    """Stores what a sign-on does, and returns it as a token."""
    with client.backend.database.write() as connection:
        now = client.backend.database.now(connection)
        number = add_sign_on(connection, Identity("ann-1", "Ann", list(groups)), now, now + HOUR)
    return next(each for each in client.token_list() if each.id == number)


def rights_of(client, token):
    app = SimpleNamespace(state=SimpleNamespace(client=client))
    return access.Rights(Request({"type": "http", "app": app}), token, "default")


def test_a_token_has_groups_tags_and_an_end(client):
    one = client.token_create("operator", name="ann", group="treasury", tag="night", expires=timedelta(days=1))
    many = client.token_create(
        "operator", group=["b", "CN=a, b", "b"], tag=("y", "x"), expires="2028-01-01 09:00+02:00"
    )
    plain = client.token_create("viewer")
    listed = {each.id: (each.groups, each.tags, each.expires_at) for each in client.token_list()}
    assert listed[one.id] == (["treasury"], ["night"], one.created_at + timedelta(days=1))
    assert listed[many.id][:2] == (["CN=a, b", "b"], ["x", "y"]) and str(listed[many.id][2]).startswith(
        "2028-01-01 07:00"
    )
    assert listed[plain.id] == ([], None, None)
    assert "name ann, groups treasury, tags night, expires 2027-08-03" in client.audit(one.id)[0].summary
    acting = rights_of(client, one).client("operator")
    assert (acting.who, acting.confined) == ("ann", True)
    assert acting.credentials == Credentials("operator", frozenset({"treasury"}), None, frozenset({"night"}))


def test_bad_terms_make_no_token(client):
    ends = ("0s", "-1h", "2020-01-01", "", "soon", "9999-12-31 23:59-12:00", 90)
    for terms in (
        *({"expires": each} for each in ends),
        {"tag": []},
        {"tag": "a b"},
        {"group": ""},
        {"group": ["a\0"]},
    ):
        with pytest.raises(BadInput):
            client.token_create("viewer", **terms)
    assert client.token_list() == []


def test_a_token_expires_with_its_session_and_any_session_after_twelve_hours(client, http, wait):
    for expires, lasts, afterwards in (("2h", 2 * HOUR, 401), (None, 12 * HOUR, 200)):
        secret = client.token_create("viewer", expires=expires).token
        http.get("/login", params={"token": secret})
        wait(lasts - SECOND)
        assert http.get("/").url.path == "/t/default/"
        assert http.get(f"{API}/runs", headers=bearing(secret)).status_code == 200
        wait(SECOND)
        assert http.get("/").url.path == "/login"
        assert http.get(f"{API}/runs", headers=bearing(secret)).status_code == afterwards


def test_grants_are_set_replaced_and_deleted_in_one_tenant(client):
    other = client.acting("other")
    other.grant_set("ops", "admin")
    client.grant_set("ops", "operator", tag=["night", "ledger"])
    client.grant_set("CN=Audit/EU, 100%", "viewer")
    assert [(each.group, each.tags) for each in client.grant_list()] == [
        ("CN=Audit/EU, 100%", None),
        ("ops", ["ledger", "night"]),
    ]
    assert client.grant_set("ops", "viewer") == Grant("default", "ops", "viewer", None) == client.grant_list()[1]
    client.grant_delete("ops", comment="left")
    with pytest.raises(NotFound):
        client.grant_delete("ops")
    assert len(client.grant_list()) == 1 and other.grant_list() == [Grant("other", "ops", "admin", None)]
    assert [each.action for each in client.audit("ops")] == ["grant delete", "grant set", "grant set"]


def test_two_grants_together_allow_exactly_what_one_of_them_does(client):
    ann = sign_on(client, "first", "second", "treasury")
    for grants in product(product(ROLES, (None, "night")), product(ROLES, (None, "ledger"))):
        for group, (role, tag) in zip(("first", "second"), grants, strict=True):
            client.grant_set(group, role, tag=tag)
        rights = rights_of(client, ann)

        def reach(needs, grants=grants):
            tags = [tag for role, tag in grants if ROLES.index(role) >= ROLES.index(needs)]
            return {"night", "ledger", "other"} if None in tags else set(tags)

        assert not rights.allow("cluster")
        assert {tag for tag in ("night", "ledger", "other") if rights.allow("operator", [tag])} == reach("operator")
        assert rights.allow("admin") == ("other" in reach("admin"))
        for needs in ROLES:
            if not reach(needs):
                with pytest.raises(Denied, match=f"a grant with at least the role {needs}"):
                    rights.client(needs)
                continue
            given = rights.client(needs).credentials
            assert (given.subject, given.groups) == ("ann-1", {"first", "second", "treasury"})
            assert (given.tags or {"night", "ledger", "other"}) == reach(needs) == reach(given.role), grants


def test_a_holder_with_tags_cannot_widen_them(client, http):
    client.grant_set("leads", "admin", tag="night")
    client.grant_set("ops", "operator")
    victim = client.token_create("admin")
    holders = [client.token_create("admin", tag="night", all_tenants=each).token for each in (False, True)]
    holders.append(make_own_token(client.context, sign_on(client, "leads", "ops")))
    before = client.token_list(), client.grant_list(), client.audit()
    for headers in map(bearing, holders):
        answers = (
            http.post(f"{API}/tokens", json={"role": "admin"}, headers=headers),
            http.post(f"{API}/tokens", json={"role": "operator", "tag": "night", "group": "treasury"}, headers=headers),
            http.delete(f"{API}/tokens/{victim.id}", headers=headers),
            http.post(f"{API}/grants", json={"group": "leads", "role": "admin"}, headers=headers),
            http.delete(f"{API}/grants?group=ops", headers=headers),
            http.patch(f"{API}/settings", json={"weight": 9}, headers=headers),
            http.post(f"{API}/apply", content=BOOKS, headers=headers),
        )
        assert [each.status_code for each in answers] == [403] * 7
    assert (client.token_list(), client.grant_list(), client.audit()) == before


def test_who_may_not_apply_may_try_it_out(client, http):
    for role, tag in (("viewer", None), ("operator", None), ("admin", "night")):
        http.headers.update(bearing(client.token_create(role, tag=tag).token))
        before = client.audit()
        for tried in (
            http.post(f"{API}/apply?dry_run=true", content=BOOKS),
            http.post(f"{API}/apply", json={"documents": BOOKS, "dry_run": True, "prune": True, "force": True}),
        ):
            assert [each["change"] for each in tried.json()] == ["created"]
        refused = (
            http.post(f"{API}/apply", content=BOOKS),
            http.post(f"{API}/apply?dry_run=false", content=BOOKS),
            http.post(f"{API}/apply?dry_run=true", content=f"tenant: other\n{BOOKS}"),
            http.post(f"{API}/apply?dry_run=true", json={"documents": BOOKS, "dry_run": False}),
        )
        assert [each.status_code for each in refused] == [403, 403, 403, 400]
        assert client.list() == [] and client.audit() == before


def test_a_viewers_dry_run_is_smaller_than_an_admins_and_takes_turns(client, http, monkeypatch):
    monkeypatch.setattr(api, "TRIAL_BYTES", len(BOOKS))
    holders = [bearing(client.token_create(role).token) for role in ("viewer", "admin")]

    def statuses(text):
        return [http.post(f"{API}/apply?dry_run=true", content=text, headers=each).status_code for each in holders]

    assert (statuses(BOOKS), statuses(f"{BOOKS}\n")) == ([200, 200], [413, 200])
    client.limits = replace(client.limits, forecasts=Turns(usual=1, most=1, patience=0))
    with client.limits.forecasting("default"):
        assert statuses(BOOKS) == [429, 200]


def test_a_staging_copy_is_closed_to_the_originals_people(client, http):
    client.apply(document("{books: {jobs: {a: {run: 'true'}}}}"))
    client.grant_set("ops", "admin")
    own = bearing(make_own_token(client.context, sign_on(client, "ops")))
    http.get("/login", params={"token": client.token_create("viewer").token})
    assert (http.get("/").url.path, http.get(f"{API}/runs", headers=own).status_code) == ("/t/default/", 200)
    client.recover(as_copy=True)
    assert client.grant_list() == [] == client.token_list()
    assert (http.get("/").url.path, http.get(f"{API}/runs", headers=own).status_code) == ("/login", 401)


def test_the_commands_over_http(tmp_path):
    with Cluster(tmp_path) as cluster:
        site = Site(cluster)
        admin = {"JOBNET_URL": site.url, "JOBNET_TOKEN": site.root_token}

        def said(*arguments, env=admin, code=0):
            done = cluster.cli(*arguments, env=env, code=code)
            return done.stdout or done.stderr

        group = "CN=Night/EU &x=\x1b[2J"
        assert "tagged a or b" in said("grant", "set", group, "--role", "operator", "--tag", "b", "--tag", "a")
        assert said("grant", "list").splitlines()[1].split("  ") == ["CN=Night/EU &x=\\x1b[2J", "operator", "a, b"]
        said("grant", "delete", group)
        assert cluster.client.grant_list() == []
        terms = "--group", "x", "--group", "y", "--tag", "night", "--expires", "2090-01-01"
        viewer = admin | {"JOBNET_TOKEN": said("token", "create", "--role", "viewer", *terms).strip()}
        assert re.search(r"viewer +x, y +night .* 2090-01-01 00:00:00 UTC", said("token", "list"))
        (tmp_path / "jobs.yaml").write_text(BOOKS)
        assert "books" in said("apply", "--dry-run", "jobs.yaml", env=viewer)
        assert "role admin" in said("apply", "jobs.yaml", env=viewer, code=1)
        assert cluster.client.list() == []
