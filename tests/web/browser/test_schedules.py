"""The page of a jobnet's run-time schedules."""

import re

from playwright.sync_api import expect

from tests.web.browser.steps import TRUE, press, visit


def test_a_schedule_is_found_and_resumed_twice_and_keeps_its_window_until_that_is_called_off(page, site):
    client = site.tenant({"net": {"jobs": {"a": TRUE}}})
    for name in ("customer-41", "customer-42"):
        client.schedule("net", name, cron="0 1 29 2 *")
    client.pause("net", trigger="customer-42", start="2090-01-01", until="2090-01-02")
    visit(page, client, "jobnets/net/schedules")
    page.get_by_label("Name").fill("customer-42")
    with page.expect_navigation():
        page.keyboard.press("Enter")
    expect(page.locator("#list .name")).to_have_text(["customer-42"])
    press(page, "Pause", Comment="Unpaid")
    expect(page.locator("#list")).to_contain_text(re.compile(r"By root, .*UTC: “Unpaid”"))
    with page.context.new_page() as other:
        other.goto(page.url)
        other.get_by_text("Updating").click()
        press(page, "Resume schedule")
        press(other, "Resume schedule")
        expect(other.locator("#done")).to_contain_text("Nothing is changed")
    press(page, "Call off")
    expect(page.locator("#done")).to_have_text("That pause is called off.")
    assert [each.pauses for each in client.schedules("net")] == [[], []]
