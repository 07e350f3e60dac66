"""`apply --dry-run` says what `next` will say, and leaves nothing behind."""

from datetime import timedelta

import pytest
import yaml
from sqlalchemy import inspect

from jobnet import Client

DAILY = "t: {business_day: '22:00'}"
WINDOW = {"start": "2027-08-02 12:00", "until": "2027-08-04 12:00"}


def document(triggers, name="post"):
    jobnet = yaml.safe_load(f"{{triggers: {{{triggers}}}, jobs: {{a: {{run: 1m}}}}}}")
    return {"timezone": "Europe/Paris", "jobnets": {name: jobnet}}


def week(rig, jobnet="post"):
    ends = rig.now / 1e6 + timedelta(days=7).total_seconds()
    return {(each.at, each.business_date) for each in rig.client.next(jobnet, count=50) if each.at.timestamp() < ends}


def firings(listed):
    return {(each.at, each.business_date) for each in listed}


def succeed(rig):
    rig.client.submit("post")
    rig.play("09:00")


ARRANGEMENTS = {
    "window": lambda rig: rig.client.pause("post", **WINDOW),
    "window-of-the-trigger": lambda rig: rig.client.pause("post", trigger="t", **WINDOW),
    "window-of-the-tenant": lambda rig: rig.client.tenant_pause(**WINDOW),
    "window-that-catches-up": lambda rig: rig.client.pause("post", catch_up=True, **WINDOW),
    "pause": lambda rig: rig.client.pause("post"),
    "skip": lambda rig: rig.client.override("post", "2027-08-02", skip=True),
    "move": lambda rig: rig.client.override("post", "2027-08-02", move="25:00"),
    "success": succeed,
}
EDITS = {
    "retimed": "t: {business_day: '23:00'}",
    "renamed": "u: {business_day: '22:00'}",
    "added": DAILY + ", u: {cron: '0 15 * * *'}",
    "since-success": DAILY + ", u: {since_success: 2d}",
}


@pytest.mark.parametrize("edit", EDITS)
@pytest.mark.parametrize("arrangement", ARRANGEMENTS)
@pytest.mark.parametrize("database_url", ["sqlite"], indirect=True)
def test_a_dry_run_agrees_with_next(rig, arrangement, edit):
    rig.client.apply(document(DAILY))
    ARRANGEMENTS[arrangement](rig)
    before = week(rig)
    [preview] = rig.client.apply(document(EDITS[edit]), dry_run=True)
    assert week(rig) == before
    [change] = rig.client.apply(document(EDITS[edit]))
    after = week(rig)
    assert (firings(preview.going), firings(preview.appearing)) == (before - after, after - before)
    assert preview.next_at == change.next_at == min((at for at, _ in after), default=None)
    assert preview.tonight == change.tonight
    assert firings(change.tonight) <= before - after


def test_new_jobnets_meet_their_tenants_window_and_no_other_jobnets(rig):
    both = document(DAILY)
    rig.client.apply(both)
    rig.client.tenant_pause(**WINDOW)
    rig.client.pause("post", start="2027-08-05 12:00", until="2027-08-06 12:00")
    both["jobnets"] = {name: document("t: {cron: '0 23 * * *'}")["jobnets"]["post"] for name in ("post", "new")}
    previews = rig.client.apply(both, dry_run=True)
    assert {each.jobnet: [firing.at.day for firing in each.appearing] for each in previews} == {
        "post": [4, 6, 7, 8],
        "new": [4, 5, 6, 7, 8],
    }
    assert [each.next_at.day for each in previews] == [4, 4]


@pytest.mark.parametrize("method", ["apply", "apply_documents"])
def test_a_dry_run_on_an_empty_database_makes_no_table(rig_without_tables, method):
    rig = rig_without_tables
    apply = getattr(rig.client, method)
    [preview] = apply([document(DAILY)], dry_run=True)
    with rig.database.read() as connection:
        assert inspect(connection).get_table_names() == []
    [change] = apply([document(DAILY)])
    assert (preview.change, preview.version, preview.next_at) == ("created", 1, change.next_at)
    assert firings(preview.appearing) == week(rig) != set()


def test_a_dry_run_makes_no_sqlite_file(tmp_path):
    with Client(home=tmp_path) as client:
        assert client.apply(document(DAILY), dry_run=True)[0].appearing
    assert list(tmp_path.iterdir()) == []
