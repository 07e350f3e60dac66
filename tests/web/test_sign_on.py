"""Single sign-on against a real provider, with two web servers on one database."""

import re
import ssl
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import httpx
import pytest
from playwright.sync_api import expect, sync_playwright
from starlette.testclient import TestClient

from jobnet import Client
from jobnet.client.table import OPERATIONS
from jobnet.errors import BadInput, Denied
from jobnet.settings import Settings
from jobnet.timing.instants import HOUR
from jobnet.web.app import create_app
from jobnet.web.console.signing_in import REFUSALS
from tests.conftest import needs_installing
from tests.harness.cluster import Cluster
from tests.harness.provider import CLIENT_SECRET, Provider
from tests.harness.servers import free_port, program
from tests.harness.waiting import until
from tests.web.site import Site, csrf_of
from tests.web.test_access import ABSENT, call, contents

BOOKS = "{books: {jobs: {a: {run: 'true'}}}}"
MARKUP = "<img src=x onerror=alert(1)>"
NO_CERTIFICATES = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
"""All is plain HTTP here, and loading certificates for each browser would take longer than its test."""


@pytest.fixture(scope="module")
def site(tmp_path_factory, postgres):
    with Cluster(tmp_path_factory.mktemp("sign-on"), postgres.new_database(), log_level="debug") as cluster:
        port = free_port()
        with needs_installing():
            provider = Provider(cluster, f"http://127.0.0.1:{port}")
        made = Site(cluster, port, provider.variables)
        made.provider, made.other = provider, Site(cluster, 0, provider.variables)
        yield made


@pytest.fixture
def provider(site):
    yield site.provider
    site.provider.misbehave()


@pytest.fixture
def tenant(site):
    """A client for a new tenant. The group that is named as the tenant is its operator."""
    client = site.tenant(BOOKS)
    client.grant_set(client.tenant, "operator")
    return client


@pytest.fixture
def ann(provider, tenant):
    return provider.person("Ann", [tenant.tenant, "treasury"])


@pytest.fixture
def new_browser(site):
    """Makes browsers without scripts, each with cookies of its own."""
    options = {"headers": {"Accept": "text/html"}, "timeout": 90, "follow_redirects": True, "verify": NO_CERTIFICATES}
    with ExitStack() as stack:
        yield lambda: stack.enter_context(httpx.Client(base_url=site.url, **options))


def way_back(browser, subject, target=""):
    """Signs on at the provider, and returns the address to which it sends the browser back."""
    form = browser.get("/login/start", params={"next": target})
    accepted = browser.post(form.url, data={"account": subject}, follow_redirects=False)
    return browser.send(accepted.next_request, follow_redirects=False).next_request.url


def signed_on(browser, subject):
    assert browser.get(way_back(browser, subject)).url.path != "/login"
    return browser


def own_token(browser):
    page = browser.post("/account", data={"csrf": csrf_of(browser.get("/account"))})
    return re.search(r"JOBNET_TOKEN=(\w+)", page.text)[1]


def assert_refused(browser, page, refusal):
    assert (page.url.path, page.url.params["refused"]) == ("/login", refusal)
    assert REFUSALS[refusal].partition("'")[0] in page.text and "jobnet_session" not in browser.cookies


def test_in_a_browser_from_an_alerts_link_to_a_token_and_out(site, provider, tenant):
    name, group, faults = f"Ann {MARKUP}", f"CN=Night, {MARKUP}", []
    second = site.tenant(BOOKS)
    second.grant_set(group, "viewer")
    subject = provider.person(name, [tenant.tenant, group])
    with needs_installing():
        chromium = program("chromium")
    expect.set_options(timeout=60_000)
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=chromium) as browser:
        page = browser.new_page(base_url=site.url)
        page.set_default_timeout(60_000)
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda said: "Content Security Policy" in said.text and faults.append(said.text))
        page.goto(f"/t/{tenant.tenant}/jobnets/books")
        page.get_by_role("link", name="Use single sign-on").click()
        page.get_by_label("Account").fill(subject)
        page.get_by_role("button", name="Go on").click()
        expect(page).to_have_url(f"{site.url}/t/{tenant.tenant}/jobnets/books")
        expect(page.locator(".who")).to_contain_text(f"{name} · operator")
        page.get_by_role("button", name="Submit").click()
        page.wait_for_url("**/runs/*")
        assert [run.submitted_by for run in tenant.runs()] == [name]

        page.goto("/")
        expect(page.locator("#grants a")).to_have_text(sorted((tenant.tenant, second.tenant)))
        expect(page.locator("#grants")).to_contain_text(group)
        page.get_by_role("button", name="Make a token").click()
        variables = dict(re.findall(r"export (\w+)=(\S+)", page.locator("#token pre").inner_text()))
        with Client(tenant.tenant, url=variables["JOBNET_URL"], token=variables["JOBNET_TOKEN"]) as own:
            assert own.submit("books").submitted_by == name
            page.get_by_role("button", name="Sign out").click()
            expect(page).to_have_url(f"{site.url}/login")
            with pytest.raises(Denied, match="revoked"):
                own.runs()
    assert faults == []


def test_a_sign_on_begins_on_one_server_and_ends_on_another(site, tenant, ann, new_browser):
    browser = new_browser()
    back = way_back(browser, ann).copy_with(port=httpx.URL(site.other.url).port)
    assert str(browser.get(back).url) == f"{site.other.url}/t/{tenant.tenant}/"
    assert browser.get("/account").url.path == "/account"


@pytest.mark.parametrize(
    ("faults", "logged"),
    [
        ({"claims": {"iss": "https://elsewhere.invalid"}}, "'iss'"),
        ({"claims": {"aud": "another-client"}}, "'aud'"),
        ({"claims": {"aud": ["jobnet", "another-client"], "azp": "another-client"}}, "'azp'"),
        ({"claims": {"nonce": "another"}}, "'nonce'"),
        ({"claims": {"nonce": None}}, "'nonce'"),
        ({"claims": {"exp": 1_700_000_000}}, "expired"),
        ({"claims": {"exp": None}}, "'exp'"),
        ({"header": {"alg": "none"}}, "algorithm"),
        ({"header": {"alg": "HS256"}}, "algorithm"),
        ({"header": {"kid": "withdrawn"}}, "No key"),
        ({"foreign_key": True}, "bad_signature"),
        ({"without_id_token": True}, "no ID token"),
        ({"userinfo": {"sub": "somebody-else"}}, "sub does not match"),
        ({"discovery": {"issuer": "https://elsewhere.invalid"}}, "does not match"),
        ({"token": {"error": "invalid_client", "error_description": f"not {CLIENT_SECRET}"}}, "not ***"),
    ],
    ids=str,
)
def test_a_wrong_answer_signs_nobody_on(site, provider, ann, new_browser, faults, logged):
    browser = new_browser()
    back = way_back(browser, ann)
    provider.misbehave(**faults)
    assert_refused(browser, browser.get(back), "answer")
    assert logged in site.process.log.read_text().splitlines()[-1]


def test_groups_and_a_name_in_the_id_token_need_no_further_request(provider, tenant, new_browser):
    """This also shows that a token which the provider's faults have signed anew is good in itself."""
    provider.misbehave(claims={"name": "Bo", "groups": tenant.tenant}, userinfo={"sub": "never-asked"})
    assert "<h1>Bo</h1>" in signed_on(new_browser(), provider.person("Unseen", [])).get("/account").text


def test_an_answer_counts_once_and_only_in_the_browser_that_asked(ann, new_browser):
    browser, stranger = new_browser(), new_browser()
    back = way_back(browser, ann)
    assert_refused(stranger, stranger.get(back), "state")
    own = way_back(stranger, ann)
    assert_refused(stranger, stranger.get(back), "state")
    # The state is right here, and it is PKCE that tells that the code is another's.
    assert_refused(stranger, stranger.get(own.copy_set_param("code", back.params["code"])), "answer")

    browser, copy = new_browser(), new_browser()
    back = way_back(browser, ann)
    copy.cookies = browser.cookies
    for wrong in (back.copy_set_param("state", "é"), back.copy_remove_param("state")):
        assert_refused(browser, browser.get(wrong), "state")
    assert browser.get(back).url.path.startswith("/t/")
    assert_refused(copy, copy.get(back), "answer")


def test_a_person_whom_the_provider_turns_away(site, new_browser):
    browser = new_browser()
    assert_refused(browser, browser.get(way_back(browser, "unknown")), "answer")
    assert "access_denied" in site.process.log.read_text()


def test_a_rotated_key_works_at_once_each_time(provider, ann, new_browser):
    browsers = [signed_on(new_browser(), ann)]
    for _ in range(2):
        provider.rotate_key()
        browsers.append(signed_on(new_browser(), ann))
    assert [each.get("/account").url.path for each in browsers] == ["/account"] * 3


def test_the_return_address_cannot_point_elsewhere(site, tenant, ann, new_browser):
    home = f"{site.url}/t/{tenant.tenant}/"
    targets = dict.fromkeys(("//elsewhere.invalid/", "https://elsewhere.invalid/t/", "/\\elsewhere.invalid"), "/")
    targets |= {"/t/" + "%" * 3000: "/", f"/t/{tenant.tenant}/runs?state=error&jobnet=a.b": None}
    for target, led_to in targets.items():
        browser = new_browser()
        back = way_back(browser, ann, target).copy_add_param("next", "https://elsewhere.invalid/")
        assert browser.get(back, follow_redirects=False).headers["location"] == (led_to or target)
    asked = new_browser().get("/login/start", headers={"Host": "elsewhere.invalid"}, follow_redirects=False)
    assert httpx.URL(asked.headers["location"]).params["redirect_uri"] == f"{site.url}/login/return"
    assert browser.get("/login/start", headers={"Sec-Fetch-Site": "cross-site"}).url.path == "/login"
    assert browser.get("/").url == home


@pytest.mark.parametrize("groups", [["strangers"], [], None, {"a": "b"}, [7, None, "", "a\0b", "x" * 300]], ids=str)
def test_a_person_with_no_grant_gets_no_session(site, provider, new_browser, groups):
    browser, before = new_browser(), contents(site)
    assert_refused(browser, browser.get(way_back(browser, provider.person("Cy", groups))), "grant")
    assert contents(site) == before


def test_a_removed_grant_ends_access_at_once(site, tenant, ann, new_browser):
    browser = signed_on(new_browser(), ann)
    form = {"csrf": csrf_of(browser.get("/")), "jobnet": "books"}

    with site.other.http(own_token(browser)) as http:

        def statuses():
            answers = (
                browser.get(f"/t/{tenant.tenant}/runs"),
                http.get(f"/api/v1/tenants/{tenant.tenant}/runs"),
                browser.post(f"/t/{tenant.tenant}/do/pause", data=form),
                http.post(f"/api/v1/tenants/{tenant.tenant}/jobnets/books/runs"),
            )
            return [each.status_code for each in answers]

        assert statuses() == [200] * 4
        tenant.grant_set(tenant.tenant, "viewer")
        assert statuses() == [200, 200, 403, 403]
        tenant.grant_delete(tenant.tenant)
        assert statuses() == [403] * 4
    assert "None of your groups has a grant" in browser.get("/").text


def test_an_admins_grant_reaches_neither_the_cluster_nor_another_tenant(site, tenant, ann, new_browser):
    tenant.grant_set(tenant.tenant, "admin")
    other, browser = site.tenant(BOOKS), signed_on(new_browser(), ann)
    other.grant_set("others", "admin")
    with site.http(own_token(browser)) as http:
        shared = [each for each in OPERATIONS.values() if each.needs == "cluster"]
        assert {call(http, each, tenant.tenant, ABSENT).status_code for each in shared} == {403}
        assert call(http, OPERATIONS["grant_set"], tenant.tenant, {}).status_code == 200
        elsewhere = [call(http, OPERATIONS["runs"], each, {}) for each in (other.tenant, "no-such-tenant")]
        assert [each.status_code for each in elsewhere] == [403, 403] and elsewhere[0].text == elsewhere[1].text
        own = f"/api/v1/tenants/{tenant.tenant}"
        assert http.post(f"{own}/tokens", json={"role": "viewer", "all_tenants": True}).status_code == 403
        assert http.post(f"{own}/apply", json={"tenant": other.tenant, "jobnets": {}}).status_code == 403
        assert http.get("/metrics").status_code == 403
        assert [each["name"] for each in http.get(f"{own}/tenants").json()] == [tenant.tenant]
        made = http.post(f"{own}/tokens", json={"role": "viewer"}).json()
        assert [each["id"] for each in http.get(f"{own}/tokens").json()] == [made["id"]]
    assert browser.get(f"/t/{other.tenant}/").status_code == 403
    assert other.tenant not in browser.get("/").text + browser.get("/account").text


def test_one_person_has_one_subject_and_namesakes_have_two(site, provider, tenant, ann, new_browser):
    namesake = provider.person("Ann", [tenant.tenant])
    for subject in (ann, ann, namesake):
        browser = signed_on(new_browser(), subject)
        form = {"csrf": csrf_of(browser.get("/")), "jobnet": "books"}
        browser.post(f"/t/{tenant.tenant}/do/pause", data=form).raise_for_status()
        with site.remote(tenant.tenant, own_token(browser)) as own:
            own.resume("books")
    rows = sorted(row for row in contents(site)["jobnet_commands"] if row.tenant == tenant.tenant and row.involved)
    assert [(row.who, row.involved) for row in rows] == [
        ("Ann", f'[["Ann","{subject}"]]') for subject in [ann] * 4 + [namesake] * 2
    ]
    assert ["treasury" in row.member_of for row in rows] == [True] * 4 + [False] * 2


@pytest.mark.parametrize(
    ("claims", "shown"),
    [({"name": "A\nnn\0\u202e B" + "x" * 300}, "A nn B" + "x" * 250), ({"name": 7, "preferred_username": "ab"}, "ab")],
    ids=["odd", "missing"],
)
def test_a_name_is_one_printable_line(provider, tenant, new_browser, claims, shown):
    subject = provider.person(groups=[tenant.tenant], **claims)
    assert f"<h1>{shown}</h1>" in signed_on(new_browser(), subject).get("/account").text


def test_a_session_and_its_tokens_end_after_twelve_hours(site, tenant, ann, new_browser):
    browser = signed_on(new_browser(), ann)
    token = own_token(browser)
    sign_on, made = (each for each in tenant.token_list() if each.subject == ann)
    assert (sign_on.expires_at - sign_on.created_at).total_seconds() == 12 * 3600
    assert (made.expires_at, made.sign_on, made.role) == (sign_on.expires_at, sign_on.id, None)
    with tenant.backend.database.write() as connection:
        connection.exec_driver_sql(
            f"UPDATE jobnet_tokens SET expires_at = expires_at - {12 * HOUR} WHERE subject = '{ann}'"
        )
    assert browser.get("/account").url.path == "/login"
    with site.remote(tenant.tenant, token) as own, pytest.raises(Denied, match="expired"):
        own.runs()
    signed_on(new_browser(), ann)
    assert len([each for each in tenant.token_list() if each.subject == ann]) == 1


@pytest.mark.parametrize("how", ["revoked", "replaced"])
def test_a_persons_tokens_end_with_their_own_session_only(site, tenant, ann, new_browser, how):
    browser, elsewhere = signed_on(new_browser(), ann), signed_on(new_browser(), ann)
    tokens = own_token(browser), own_token(elsewhere)
    if how == "revoked":
        tenant.token_revoke(next(each.id for each in tenant.token_list() if each.subject == ann))
        assert browser.get("/account").url.path == "/login"
    else:
        browser.get("/login", params={"token": tenant.token_create("viewer").token})
        assert browser.get("/account").status_code == 403
    runs = f"/api/v1/tenants/{tenant.tenant}/runs"
    assert [browser.get(runs, headers={"Authorization": f"Bearer {each}"}).status_code for each in tokens] == [401, 200]


def test_only_the_session_itself_makes_a_persons_token(ann, new_browser):
    browser, other = signed_on(new_browser(), ann), new_browser()
    assert browser.post("/account", data={"csrf": "wrong"}).status_code == 403
    assert_refused(other, other.get("/login", params={"token": own_token(browser)}), "personal")


def test_a_provider_that_is_down_stops_only_new_sign_ons(site, provider, tenant, ann, new_browser):
    inside, halfway, late = signed_on(new_browser(), ann), new_browser(), new_browser()
    back = way_back(halfway, ann)
    provider.misbehave(down=True)
    assert_refused(halfway, halfway.get(back), "down")
    assert_refused(late, late.get("/login/start"), "down")
    assert inside.get("/").url.path == f"/t/{tenant.tenant}/"
    provider.misbehave()
    signed_on(late, ann)


def test_a_provider_that_hangs_does_not_hold_the_server(site, provider, tenant, new_browser):
    visitors, with_token = new_browser(), new_browser()
    provider.misbehave(hangs=True)
    # More visitors than the server has threads.
    with ThreadPoolExecutor(50) as pool:
        waiting = [pool.submit(visitors.get, "/login/start", follow_redirects=False) for _ in range(50)]
        until(lambda: provider.hanging_requests() >= 20)
        page = with_token.post("/login", data={"token": tenant.token_create("viewer").token})
        assert page.url.path == f"/t/{tenant.tenant}/" and not any(each.done() for each in waiting)
        provider.misbehave(down=True)
    assert all("refused=down" in each.result().headers["location"] for each in waiting)


def test_the_wait_for_a_provider_has_an_end_and_a_server_starts_without_one(provider, tmp_path, monkeypatch):
    provider.misbehave(hangs=True)
    for name, value in provider.variables.items():
        monkeypatch.setenv(name, value)
    monkeypatch.setattr("jobnet.web.provider.SECONDS", 0.05)
    with Client(home=tmp_path) as client:
        assert REFUSALS["down"] in TestClient(create_app(client)).get("/login/start").text


def test_the_client_secret_is_in_no_table_page_or_log(site, provider, ann, new_browser):
    browser = new_browser()
    back = way_back(browser, ann)
    provider.misbehave(token={"error": CLIENT_SECRET})
    pages = [browser.get(back)]
    provider.misbehave()
    pages += [browser.get("/login/start"), browser.get("/account")]
    assert pages[-1].url.path == "/account"
    token = own_token(browser)
    seen = [f"{each.url} {each.headers} {each.text}" for page in pages for each in (*page.history, page)]
    kept = repr(contents(site)) + site.process.log.read_text()
    assert "quince" not in "".join(seen) + kept + repr(Settings(oidc_client_secret=CLIENT_SECRET))
    assert token not in kept and browser.cookies["jobnet_session"] not in kept


WHOLE = {
    "oidc_issuer": "https://id.invalid/realm",
    "oidc_client_id": "jobnet",
    "oidc_client_secret": CLIENT_SECRET,
    "web_url": "https://jobnet.invalid",
}


@pytest.mark.parametrize("name", WHOLE)
def test_a_half_set_configuration_names_what_it_lacks(name):
    assert Settings(**WHOLE).sign_on().groups_claim == "groups" and Settings().sign_on() is None
    with pytest.raises(BadInput, match=rf"needs JOBNET_{name.upper()}\.$"):
        Settings(**{key: value for key, value in WHOLE.items() if key != name}).sign_on()


@pytest.mark.parametrize("name", ["oidc_issuer", "web_url"])
@pytest.mark.parametrize(
    "url", ["id.invalid", "http://id.invalid", "https://a:b@id.invalid", "https://[", "https://a:b"]
)
def test_an_address_needs_tls_beyond_loopback(name, url):
    with pytest.raises(BadInput, match=f"JOBNET_{name.upper()} must look like"):
        Settings(**WHOLE | {name: url}).sign_on()


def test_a_half_set_configuration_stops_the_start(tmp_path):
    with Cluster(tmp_path, oidc_groups_claim="roles") as cluster:
        for command in ("web", "up"):
            assert "JOBNET_OIDC_ISSUER" in cluster.cli(command, "--port", "0", code=2).stderr


def test_without_a_provider_there_is_no_sign_on(tmp_path):
    with Client(home=tmp_path) as client:
        http = TestClient(create_app(client))
        assert "single sign-on" not in http.get("/login").text
        assert [http.get(path).status_code for path in ("/login/start", "/login/return")] == [404, 404]
