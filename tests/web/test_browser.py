"""The console's main paths in Chromium."""

import re

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.conftest import needs_installing
from tests.harness.cluster import gate
from tests.harness.servers import program
from tests.harness.waiting import until
from tests.web.site import document

MARKUP = "<img src=x onerror=alert(1)>"


@pytest.fixture(scope="module")
def browser():
    with needs_installing():
        chromium = program("chromium")
    expect.set_options(timeout=60_000)
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=chromium) as launched:
        yield launched


@pytest.fixture
def page(browser, site):
    """Signed in by the link. A script error, a broken policy or a request to elsewhere fails the test."""
    faults = []
    with browser.new_context(base_url=site.url) as context:
        context.set_default_timeout(60_000)
        opened = context.new_page()
        opened.on("pageerror", lambda error: faults.append(error))
        opened.on("console", lambda said: "Content Security Policy" in said.text and faults.append(said.text))
        opened.on("request", lambda request: request.url.startswith(site.url) or faults.append(request.url))
        opened.goto(f"/login?token={site.root_token}")
        assert "token" not in opened.url
        yield opened
    assert faults == []


def press(page, label, comment=""):
    page.locator("summary").get_by_text(label, exact=True).first.click()
    form = page.locator(".action[open]")
    form.get_by_label("Comment").fill(comment)
    with page.expect_navigation():
        form.get_by_role("button", name=label).click()


def test_from_an_alerts_link_through_the_form_to_a_mended_run(page, site):
    client = site.tenant()
    load = {"run": f"test -e {client.tenant} || {{ echo '{MARKUP}'; exit 3; }}"}
    client.apply(document({"books": {"serial": True, "jobs": {"load": load, "report": {"run": "true"}}}}))
    run = client.wait(client.submit("books").id, 60)
    page.get_by_role("button", name="Sign out").click()
    page.wait_for_url("**/login")
    page.goto(f"/t/{client.tenant}/runs/{run.id}")
    page.get_by_label("Token").fill(client.token_create("operator", name="night").token)
    page.keyboard.press("Enter")
    expect(page.locator("#why")).to_contain_text("load failed")
    expect(page.locator(".output")).to_have_text(MARKUP)
    assert page.evaluate("document.cookie") == ""

    page.get_by_role("link", name="Overview").click()
    expect(page.locator("#error")).to_contain_text("code 3")
    expect(page.locator("#error .said")).to_have_text(MARKUP)
    site.cluster.open(client.tenant)
    press(page, "Rerun", MARKUP)
    expect(page.locator("#calm")).to_be_visible()
    assert client.wait(run.id, 60).state == "finished"
    page.goto(f"/t/{client.tenant}/runs/{run.id}")
    expect(page.locator("#commands")).to_contain_text(re.compile(f"night rerun.*{re.escape(MARKUP)}", re.S))
    page.locator(".graph").get_by_text("load", exact=True).click()
    expect(page.locator("#job h2")).to_contain_text("load")
    page.get_by_role("link", name="Attempt 1").click()
    expect(page.locator(".output")).to_have_text(MARKUP)
    assert page.locator("main img").count() == 0


def test_a_missed_run_says_why_and_its_rerun_asks_for_a_version(page, site):
    trigger, jobs = {"every": "1s", "count": 1, "start_within": "1s"}, {"a": {"run": "true"}}
    client = site.tenant({"lost": {"agent": "absent", "triggers": {"t": trigger}, "jobs": jobs}})
    run = until(lambda: client.runs(state="missed"))[-1]
    client.apply(document({"lost": {"jobs": jobs}}))
    page.goto(f"/t/{client.tenant}/runs/{run.id}")
    expect(page.locator("#why")).to_contain_text(run.detail)
    page.locator("summary", has_text="Rerun").click()
    page.get_by_label("The jobnet has changed").select_option(label="Use the latest version")
    page.locator(".action[open]").get_by_role("button").click()
    expect(page.locator("h1")).to_contain_text("finished")


def test_submit_watch_and_cancel(page, site):
    client = site.tenant()
    line = f'echo "hello $PARAM_WHO"; {gate(client.tenant)}; echo more; {gate("never")}'
    client.apply(document({"greet": {"params": {"who": "world", "kept": "a\nb"}, "jobs": {"say": {"run": line}}}}))
    page.goto(f"/t/{client.tenant}/jobnets/greet")
    page.get_by_label("who").fill("東京")
    page.get_by_label("Business date").fill("2027-02-30")
    page.get_by_role("button", name="Submit").click()
    expect(page.get_by_role("alert")).to_contain_text("impossible date")
    first = client.submit("greet")
    expect(page.locator("#history")).to_contain_text("running")
    expect(page.get_by_label("who")).to_have_value("東京")
    page.get_by_label("Business date").fill("")
    page.get_by_role("button", name="Submit").click()
    expect(page.locator("#why").get_by_role("link", name=first.id)).to_be_visible()
    client.cancel(first.id)
    expect(page.locator(".output")).to_have_text("hello 東京")
    site.cluster.open(client.tenant)
    expect(page.locator(".output")).to_contain_text("more")
    press(page, "Cancel run")
    expect(page.locator("h1")).to_contain_text("cancelled")
    assert client.runs()[0].params == {"who": "東京", "kept": "a\nb"}


def test_approve_by_keyboard_and_decline(page, site):
    client = site.tenant("{pay: {overlap: allow, jobs: {transfer: {run: 'true', hold: true}}}}")
    page.goto(f"/t/{client.tenant}/")
    first = client.submit("pay")
    approve = page.locator(f"#held-{first.id} summary", has_text="Approve")
    expect(approve).to_be_visible()
    until(lambda: page.keyboard.press("Tab") or approve.evaluate("it => it === document.activeElement"))
    second = client.submit("pay")
    expect(page.locator(f"#held-{second.id}")).to_be_visible()
    expect(approve).to_be_focused()
    page.keyboard.press("Enter")
    expect(page.locator(".action[open]").get_by_label("Comment")).to_be_focused()
    with page.expect_navigation():
        page.keyboard.press("Enter")
    assert client.wait(first.id, 60).state == "finished"
    page.goto(f"/t/{client.tenant}/runs/{second.id}")
    press(page, "Decline")
    assert client.wait(second.id, 60).jobs["transfer"].detail == "Declined by root."


def test_the_calendar_and_the_timeline(page, site):
    calendar = {"closed": ["2090-01-04"]}
    triggers = {"t": {"business_day": "09:00", "calendar": calendar, "begins": "2090-01-01"}}
    jobs = {"a": {"run": "true"}}
    jobnets = {
        "books": {"triggers": triggers, "jobs": jobs},
        "tick": {"triggers": {"t": {"cron": "@hourly"}}, "jobs": jobs},
    }
    client = site.tenant(jobnets, timezone="Asia/Tokyo")
    run = client.wait(client.submit("books").id, 60)
    page.goto(f"/t/{client.tenant}/jobnets/books?month=2090-01")
    expect(page.get_by_role("cell", name=re.compile(r"^\W*3 09:00$"))).to_be_visible()
    closed = page.locator("td.closed", has_text="listed as closed")
    expect(closed).not_to_contain_text("09:00")
    closed.get_by_role("link", name="4").click()
    expect(page.locator("#why")).to_contain_text("is not due")
    expect(page.locator("#history time").first).to_contain_text("JST")

    page.get_by_role("navigation", name="Pages").get_by_role("link", name="Timeline").click()
    expect(page.get_by_label("Runs of tick").locator(".forecast").first).to_be_attached()
    page.get_by_role("link", name="By node").click()
    expect(page.get_by_label("Runs of main").locator(f"[href$='{run.id}']")).to_be_attached()
    client.delete("tick")


def test_edit_and_drain_a_node(page, site):
    client = site.tenant()
    page.goto(f"/t/{client.tenant}/nodes")
    try:
        page.locator("summary", has_text="Edit caps").click()
        page.get_by_role("textbox", name="Jobs at once").fill("08:00-18:00=2")
        page.keyboard.press("Enter")
        expect(page.get_by_role("alert")).to_contain_text("leaves a gap")
        page.get_by_role("textbox", name="Jobs at once").fill("00:00-00:00=3")
        with page.expect_navigation():
            page.keyboard.press("Enter")
        press(page, "Drain")
        assert [(node.state, node.job_cap, node.overridden) for node in client.nodes()] == [("draining", 3, ["jobs"])]
        press(page, "Resume")
        press(page, "Reset")
        assert [(node.state, node.job_cap) for node in client.nodes()] == [("up", 4)]
    finally:
        client.node_resume("main")
        client.node_set("main", reset=True)


def test_a_page_says_when_it_is_stale(page, site):
    page.goto(f"/t/{site.tenant().tenant}/")
    page.context.set_offline(True)
    expect(page.get_by_role("alert")).to_contain_text("does not answer")
    page.context.set_offline(False)
    expect(page.locator("#stale")).to_be_hidden()
