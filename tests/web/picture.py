"""Takes the manual's picture of the console: `python -m tests.web.picture`."""

import tempfile
from datetime import UTC, datetime, timedelta
from pathlib import Path

from playwright.sync_api import sync_playwright

from tests.harness.cluster import Cluster
from tests.harness.servers import RedisServer, program
from tests.web.site import Site, document

PICTURE = Path(__file__).parents[2] / "docs/images/console.png"
BOOKS = """
close-books:
  business_dates: once
  params: {region: east}
  jobs:
    extract-sales: {run: sleep 1}
    extract-stock: {run: sleep 0.5}
    fetch-rates: {run: sleep 0.1}
    reconcile: {run: sleep 0.5, after: [extract-sales, extract-stock]}
    revalue-stock: {run: sleep 0.2, after: [extract-stock, fetch-rates]}
    post-ledger:
      after: [reconcile, revalue-stock]
      run: |
        echo "Posting 18,204 entries for $JOBNET_BUSINESS_DATE, region $PARAM_REGION"
        echo "ERROR: account 4010 is closed for this period; rolled back" >&2
        exit 3
    report: {run: "true", after: post-ledger}
    mail-finance: {run: "true", after: report}
open-shop:
  deadline: {at: "%s", calendar: {weekend: []}}
  triggers: {closed: {events: {any: [{jobnet: close-books}]}}}
  jobs: {open: {run: "true"}}
"""


def take(folder, redis_url):
    now = datetime.now(UTC)
    due = now + timedelta(hours=3)
    with Cluster(folder, None, redis_url) as cluster, sync_playwright() as playwright:
        cluster.scheduler()
        cluster.worker("batch-2")
        site, client = Site(cluster), cluster.client.acting("acme", "ops")
        client.apply(document(BOOKS % f"{due.hour + 24 * (due.date() > now.date())}:00"))
        run = client.wait(client.submit("close-books").id, 60)
        page = playwright.chromium.launch(executable_path=program("chromium")).new_page()
        page.goto(f"{site.url}/login?token={client.token_create('admin', name='on-call').token}")
        page.goto(f"{site.url}/t/acme/runs/{run.id}")
        page.get_by_text("Rerun it by").wait_for()
        impact = page.get_by_label("Impact").bounding_box()
        clip = {"x": 0, "y": 0, "width": 1280, "height": impact["y"] + impact["height"] + 8}
        page.screenshot(path=PICTURE, full_page=True, clip=clip)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as made, RedisServer() as redis:
        take(Path(made), redis.url)
