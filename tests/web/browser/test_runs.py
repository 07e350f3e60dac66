"""Buttons that act on runs do what they say, and lists name the cause and leave nothing out."""

import re
from datetime import UTC, datetime, timedelta

from playwright.sync_api import expect

from tests.harness.waiting import until
from tests.web.browser.steps import MARKUP, TRUE, ask, confirm, ended, link, visit
from tests.web.site import document

CHARGE = {"params": {"who": ""}, "overlap": "allow"}


def charging(site):
    """The job of `bill` fails until its customer's gate is opened."""
    client = site.tenant()
    charge = {"run": f'test -e {client.tenant}$PARAM_WHO || {{ echo "{MARKUP} for $PARAM_WHO" >&2; exit 1; }}'}
    client.apply(document({name: CHARGE | {"jobs": {"charge": charge}} for name in ("bill", "bill-archive")}))
    return client


def test_rerun_these_takes_only_what_is_ticked_and_still_open(page, site):
    client = charging(site)
    made = {run.params["who"]: run.id for run in client.submit_many("bill", [{"who": each} for each in "abcde"])}
    archive = ended(client, "bill-archive")
    assert {client.wait(each, 60).state for each in made.values()} == {"error"}
    client.waive(made["a"])
    site.cluster.open(f"{client.tenant}b")
    ended(client, "bill", {"who": "b"})

    visit(page, client, f"runs/{made['b']}")
    form = ask(page, "Rerun")
    expect(form.get_by_role("status")).to_contain_text("A later run with these parameters succeeded. A rerun does")
    link(page, "other runs").click()
    page.get_by_role("button", name="Show").click()
    expect(page.locator("#list tbody tr")).to_have_count(6)
    expect(page.locator(f"#run-{made['a']}")).to_contain_text("waived")
    expect(page.locator(f"#run-{made['c']} .said")).to_have_text(f"{MARKUP} for c")
    link(page, "Rerun these…").click()
    expect(page.locator("#left-out p")).to_have_count(2)
    page.get_by_label(f"Run {made['c']}").uncheck()
    client.waive(made["d"])
    page.get_by_role("button", name="Rerun 2 runs").click()
    expect(page.get_by_role("alert")).to_contain_text("1 of 2 runs are rerun")
    rerun = [each for each in (*made.values(), archive.id) if client.show(each).rerun]
    assert rerun == [made["e"]]

    visit(page, client, "runs")
    page.get_by_role("searchbox", name="Error").fill("FOR C")
    page.keyboard.press("Enter")
    expect(page.locator("#list tbody tr")).to_have_id(f"run-{made['c']}")
    visit(page, client)
    expect(page.locator(f"#error-{made['a']}")).to_contain_text("» waived")


def test_no_second_enter_or_crowd_of_delayed_runs_gets_a_repeat_through(page, site):
    client = site.tenant({"bill": CHARGE | {"jobs": {"a": TRUE}}})
    site.remote(client.tenant).submit_many("bill", [{"who": number} for number in range(55)], delay="3h")
    visit(page, client, "jobnets/bill")
    confirm(page, page.get_by_role("button", name="Submit"))
    visit(page, client, "jobnets/bill")
    for _ in range(2):
        with page.expect_response("**/do/submit") as answer:
            page.get_by_label("Business date").press("Enter")
        assert answer.value.status == 409
        expect(page.get_by_role("button", name="Submit another")).to_be_enabled()
    assert len(client.runs(limit=99)) == 56
    confirm(page, page.get_by_role("button", name="Submit another"))
    assert len(client.runs(limit=99)) == 57


def test_a_cancelled_delayed_run_is_listed_and_its_rerun_says_when_it_starts(page, site):
    client = site.tenant({"bill": CHARGE | {"jobs": {"a": TRUE}}}, timezone="Asia/Tokyo")
    at = (datetime.now(UTC) + timedelta(hours=3)).replace(second=30, microsecond=0)
    run, _ = client.submit_many("bill", [{"who": 1}, {"who": 2}], at=at)
    client.cancel(run.id)
    visit(page, client, "runs")
    expect(page.locator("#list tbody tr")).to_have_id(f"run-{run.id}")
    for minutes, rows in ((1, "No runs."), (0, "who=2")):
        page.get_by_label("Due through").fill(f"{run.scheduled_at - timedelta(minutes=minutes):%Y-%m-%d %H:%M}")
        confirm(page, page.get_by_role("button", name="Show"))
        expect(page.locator("#list")).to_contain_text(rows)
    visit(page, client, f"runs/{run.id}")
    form = ask(page, "Rerun")
    expect(form.get_by_role("status")).to_contain_text(f"waits until {run.scheduled_at:%Y-%m-%d %H:%M:%S} JST")
    confirm(page, form.get_by_role("button", name="Rerun"))
    expect(page.locator("#why")).to_contain_text("delayed until")
    assert client.show(run.id).started_at is None


def test_items_show_their_last_line_and_are_searched_by_it(page, site):
    charge = {"run": 'echo "card $PARAM_ITEM declined" >&2; exit 1', "for_each": ["ann", "bob", "anna"]}
    client = site.tenant({"bill": {"jobs": {"charge": charge}}})
    visit(page, client, f"runs/{ended(client, 'bill').id}")
    expect(page.locator("#items .said")).to_have_count(3)
    page.get_by_role("searchbox", name="Error").fill("card ann")
    page.keyboard.press("Enter")
    expect(page.locator("#items .said")).to_have_text(["card ann declined", "card anna declined"])
    page.locator("#items").get_by_role("link", name="charge/2").click()
    expect(page.locator(".output")).to_have_text("card anna declined")


def test_approve_is_offered_only_to_those_whose_word_would_count(site):
    client = site.tenant({"pay": {"tags": ["bank"], "jobs": {"send": TRUE | {"hold": {"by": "treasury", "count": 2}}}}})
    members = (client.token_create("operator", name=name, group=["treasury"]).token for name in "abc")
    submitter, first, second = members
    run = site.remote(client.tenant, submitter).submit("pay")
    until(lambda: client.show(run.id).state == "held")
    site.remote(client.tenant, first).release(run.id, "send")
    for token, offered, told in (
        (second, {"Approve", "Decline"}, "So far: b (approve)"),
        (first, {"Decline"}, "Your word is counted"),
        (submitter, {"Decline"}, "who had no hand in it"),
        (client.token_create("operator").token, set(), "you are not in treasury"),
        (client.token_create("operator", group=["treasury"], tag=["other"]).token, set(), "is held"),
    ):
        with site.browse(token) as browser:
            for path in ("", f"runs/{run.id}"):
                text = browser.get(f"/t/{client.tenant}/{path}").text
                assert {each for each in ("Approve", "Decline") if f">{each}</summary>" in text} == offered
                assert told in text
    site.remote(client.tenant, second).release(run.id, "send", "error")
    with site.browse(second) as browser:
        shown = re.sub(r"<[^>]*>", "", browser.get(f"/t/{client.tenant}/").text)
    assert shown.lower().count("declined by") == 1
