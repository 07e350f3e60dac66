"""The deadlines on Tonight and on the Overview's card."""

import re
from datetime import UTC, datetime, timedelta

from jobnet.engine.records import DeadlineRecord
from jobnet.store import bulk, tables
from jobnet.timing.instants import to_instant

DAILY = {"deadline": {"at": "47:00", "calendar": {"weekend": []}}, "jobs": {"a": {"run": "true"}}}


def test_deadlines_at_risk_do_not_push_a_miss_off_the_card(idle_site):
    client = idle_site.tenant({f"n{number}": DAILY for number in range(7)}, timezone="UTC")
    due = datetime.now(UTC) - timedelta(minutes=1)
    day = str(due.date() - timedelta(3))
    with client.backend.database.write() as connection:
        record = DeadlineRecord(client.tenant, "n6", day, to_instant(due), True, None, None)
        bulk.write(connection, (tables.deadlines, "insert", [record._asdict()]))
    with idle_site.browse(idle_site.root_token) as browser:
        card, page = (browser.get(f"/t/{client.tenant}/tonight{query}").text for query in ("?brief=1", ""))
    assert f"n6 has no run for {day}." in card
    assert len(re.findall(r"n\d has no run for", card)) == 6
    assert f"What decides n6 for {day}" in page
