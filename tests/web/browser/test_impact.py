"""The Impact card of a run's page."""

from datetime import UTC, datetime

from playwright.sync_api import expect

from tests.web.browser.steps import TRUE, visit


def test_a_run_that_waits_has_an_impact_that_keeps_up_with_changes_elsewhere(page, site):
    opening = {"deadline": {"at": "47:00", "calendar": {"weekend": []}}, "jobs": {"open": TRUE}}
    opening["triggers"] = {"t": {"events": {"any": {"jobnet": "post"}}}}
    client = site.tenant({"post": {"jobs": {"feed": {"wait_for": {"signal": "go"}}}}, "shop": opening}, timezone="UTC")
    run = client.submit("post", business_date=datetime.now(UTC).date())
    page.clock.install()
    visit(page, client, f"runs/{run.id}")
    impact = page.get_by_label("Impact")
    expect(impact).to_contain_text("The signal go must come by")
    client.delete("shop")
    page.clock.fast_forward(15_000)
    expect(impact).not_to_contain_text("must come by")
    expect(impact).to_contain_text("its end is not in sight")
    client.cancel(run.id)
