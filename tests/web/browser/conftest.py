import pytest
from playwright.sync_api import expect, sync_playwright

from tests.conftest import needs_installing
from tests.deploy.test_connections import make_certificate
from tests.harness.cluster import Cluster
from tests.harness.proxy import TlsProxy
from tests.harness.servers import program
from tests.web.browser.steps import MAIN, SECOND
from tests.web.site import Site


@pytest.fixture(scope="package")
def site(tmp_path_factory, postgres, redis_server):
    """The node `second` has one slot, no cap on jobs of its own, and a low priority."""
    folder = tmp_path_factory.mktemp("console")
    with Cluster(folder, postgres.new_database(), redis_server.url) as cluster:
        made, other = Site(cluster), Site(cluster)
        with needs_installing():
            proxy = TlsProxy([made.url, other.url], *make_certificate(folder))
        made.leader = cluster.scheduler()
        cluster.worker(*MAIN)
        made.second = cluster.worker(*SECOND)
        with proxy as made.proxy:
            yield made


@pytest.fixture(scope="package")
def browser():
    with needs_installing():
        chromium = program("chromium")
    expect.set_options(timeout=60_000)
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=chromium) as launched:
        yield launched


@pytest.fixture
def page(browser, site):
    """Signed in by the link. A script error, a broken policy, a failure or a request to elsewhere fails the test."""
    faults, url = [], site.proxy.url
    # The proxy's certificate is self-signed.
    with browser.new_context(base_url=url, ignore_https_errors=True) as context:
        context.set_default_timeout(60_000)
        opened = context.new_page()
        opened.on("pageerror", lambda error: faults.append(error))
        opened.on("console", lambda said: "Content Security Policy" in said.text and faults.append(said.text))
        opened.on("request", lambda request: request.url.startswith(url) or faults.append(request.url))
        opened.on("response", lambda answer: answer.status < 500 or faults.append(answer.url))
        assert "token" not in context.request.get(f"/login?token={site.root_token}").url
        yield opened
    assert faults == []
