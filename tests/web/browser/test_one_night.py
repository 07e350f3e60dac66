"""Changing one date in a browser: a move is shown before the press, and a stale page undoes only what it shows."""

from datetime import UTC, datetime, timedelta

from playwright.sync_api import expect

from tests.web.browser.steps import TRUE, ask, confirm, press, visit


def test_a_move_is_shown_while_it_is_typed_and_each_change_is_cleared_alone(page, site):
    day = str(datetime.now(UTC).date() + timedelta(2))
    triggers = {"t": {"business_day": "25:00", "begins": day, "calendar": {"weekend": []}}}
    deadline = {"at": "27:00", "calendar": {"weekend": []}}
    client = site.tenant(
        {"books": {"triggers": triggers, "deadline": deadline, "jobs": {"a": TRUE, "b": TRUE}}}, timezone="Asia/Tokyo"
    )
    ann = client.acting(client.tenant, "ann")
    ann.override("books", day, hold="b", comment="Check the totals")
    visit(page, client, f"jobnets/books?at={day}")
    press(page, "Clear")
    form = ask(page, "Move")
    form.get_by_label("To", exact=True).fill("03:00")
    expect(form.locator(".preview")).to_contain_text("Write 27:00 for")
    form.get_by_label("To", exact=True).fill("28:00")
    expect(form.locator(".preview")).to_contain_text("3h later")
    expect(form.locator(".preview")).to_contain_text("04:00:00 JST (Asia/Tokyo). It breaks 1 deadline: books")
    assert client.overrides() == []
    ann.override("books", day, bypass="a")
    confirm(page, form.get_by_role("button", name="Move"))
    expect(page.locator("[id^=change-] > p .dim")).to_contain_text(["by ann", "by root"])

    form = ask(page, "Clear these")
    ann.override("books", day, hold="b")
    confirm(page, form.get_by_role("button", name="Clear these"))
    assert [(each.job, each.who) for each in client.overrides()[0].changes] == [("b", "ann")]
