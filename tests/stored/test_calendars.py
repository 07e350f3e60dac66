"""Calendars belong to the tenant. The clock starts on Monday 2 August 2027 at 08:00."""

import pytest

from jobnet import BadInput, Refused

NIGHT = 'triggers: {t: {cron: "0 22 * * *", calendar: bank}}, jobs: {a: {run: 1m}}'


def bank(*closed):
    return {"calendars": {"bank": {"closed": list(closed)}}}


def days(rig, jobnet):
    return [each.at.day for each in rig.client.next(jobnet, count=3)]


@pytest.fixture
def rig(rig):
    rig.apply(f"post: {{{NIGHT}}}", bank())
    rig.apply(f"pay: {{{NIGHT}}}")
    return rig


def test_a_calendar_alone_closes_a_day_for_all_that_follow_it(rig):
    rig.client.acting("other").apply({**bank(), "jobnets": {}})
    rig.apply("own: {triggers: {t: {cron: '0 22 * * *', calendar: {}}}, jobs: {a: {run: 1m}}}")
    rig.client.pause("pay")
    changes = rig.client.apply(bank("2027-08-02"), comment="Typhoon")
    assert [(each.jobnet, each.change) for each in changes] == [("pay", "updated"), ("post", "updated")]
    assert [(each.at.day, each.moved_to) for each in changes[1].tonight] == [(2, None)]
    assert changes[0].tonight == [] and rig.client.jobnet("pay").paused
    rig.play("2027-08-03 23:00")
    assert (rig.times("post"), rig.times("own")) == (["03 22:00"], ["02 22:00", "03 22:00"])
    assert [(each.action, each.comment) for each in rig.client.audit("bank", limit=1)] == [("calendar", "Typhoon")]
    assert rig.client.history("post")[0].comment == "Typhoon"
    assert rig.client.acting("other").calendars()[0].keys == {"closed": []}
    assert {each.change for each in rig.client.apply(bank("2027-08-02"))} == {"unchanged"}


def test_an_input_with_jobnets_moves_no_others_unless_it_is_shared(rig):
    with pytest.raises(Refused, match=r"calendar bank .* outside this input: pay\. .*--shared"):
        rig.apply(f"post: {{{NIGHT}}}", bank("2029-03-01"))
    assert rig.client.calendars()[0].keys == {"closed": []}
    assert rig.apply(f"post: {{{NIGHT}}}", bank("2027-08-03"), shared=True) == {"post": "updated", "pay": "updated"}
    assert days(rig, "pay") == [2, 4, 5]


@pytest.mark.parametrize("harmless", ["2027-07-01", "2027-08-07"])
def test_a_past_day_or_a_saturday_moves_nothing(rig, harmless):
    assert rig.apply(f"post: {{{NIGHT}}}", bank(harmless)) == {"post": "updated", "pay": "updated"}


def test_plans_and_includers_follow_too(rig):
    rig.apply(f"planned: {{jobs: {{a: {{run: 1m}}}}, plans: {{p: {{begins: 2027-08-01, {NIGHT}}}}}}}")
    outer = "outer: {jobs: {a: {include: post}}}"
    rig.apply(outer, bank("2027-08-03"), shared=True)
    assert days(rig, "planned") == [2, 4, 5]
    assert rig.apply(outer) == {"outer": "unchanged"}


def test_export_keeps_the_names(rig):
    rig.client.apply({"calendars": {"spare": {"weekend": ["sun"]}}})
    document = rig.client.export()
    assert list(document["calendars"]) == ["bank", "spare"]
    assert document["jobnets"]["pay"]["triggers"]["t"]["calendar"] == "bank"
    assert list(rig.client.export("pay")["calendars"]) == ["bank"]
    assert {each.change for each in rig.client.apply(document, prune=True)} == {"unchanged"}


def test_a_jobnet_that_no_longer_names_it_is_left_alone(rig):
    rig.apply(f"post: {{{NIGHT.replace('bank', '_own')}}}", {"calendars": {"_own": {}}})
    rig.client.delete("pay")
    assert rig.client.apply(bank("2027-08-03")) == []
    assert [(each.name, each.jobnets) for each in rig.client.calendars()] == [("bank", [])]


def test_prune_deletes_only_calendars_that_nothing_names(rig):
    rig.client.apply({"calendars": {"spare": {}}})
    rig.apply(f"pay: {{{NIGHT}}}", prune=True)
    assert [(each.name, each.jobnets) for each in rig.client.calendars()] == [("bank", ["pay"])]


def test_one_input_cannot_declare_two_of_one_name(rig):
    with pytest.raises(BadInput, match="declared twice"):
        rig.client.apply([bank(), bank("2027-08-03")])


def test_a_rollback_does_not_undo_a_closure(rig):
    rig.apply(f"post: {{{NIGHT.replace('22', '23')}}}")
    rig.client.apply(bank("2027-08-03"))
    rig.client.rollback("post", 1)
    assert [(each.at.day, each.at.hour) for each in rig.client.next("post", count=2)] == [(2, 22), (4, 22)]
    assert rig.client.export("post", version=1)["calendars"] == bank()["calendars"]
