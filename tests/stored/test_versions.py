"""A definition's history, and what `apply` tells of an edit. The clock starts on Monday 2 August 2027 at 08:00."""

import pytest

from jobnet import BadInput, NotFound, Refused


def net(cron="0 22 * * *", trigger="t", run="1m"):
    jobnet = {"triggers": {trigger: {"cron": cron}}, "jobs": {"a": {"run": run}}}
    return {"timezone": "Europe/Paris", "jobnets": {"net": jobnet}}


def times(firings):
    return [each.at.strftime("%d %H") for each in firings]


def test_a_rollback_is_a_new_version_with_who_and_why(rig):
    rig.client.apply(net())
    rig.client.acting("default", "ada").apply(net("0 23 * * *", run="2m"), comment="Later")
    assert [(each.key, each.before, each.after) for each in rig.client.diff("net")] == [
        ("triggers.t.cron", "0 22 * * *", "0 23 * * *"),
        ("jobs.a.run", "1m", "2m"),
    ]
    assert rig.client.rollback("net", 1, dry_run=True)[0].keys and len(rig.client.history("net")) == 2
    rig.client.acting("default", "bo").rollback("net", 1, comment="Too late")
    assert [(each.version, each.who, each.comment, each.current) for each in rig.client.history("net")[:2]] == [
        (3, "bo", "Too late", True),
        (2, "ada", "Later", False),
    ]
    assert rig.client.diff("net", from_version=1) == []
    record = rig.client.audit("net")[0]
    assert (record.action, record.who, record.options) == ("rollback", "bo", {"number": 3, "to": 1})
    rig.play("23:30")
    assert rig.times("net") == ["02 22:00"]
    with pytest.raises(NotFound, match="no version 9; its last is 3"):
        rig.client.rollback("net", 9)


def test_a_rollback_brings_back_a_deleted_jobnet_unless_what_it_needs_is_gone(rig):
    rig.apply("{inner: {jobs: {a: {run: 1m}}}, outer: {jobs: {a: {include: inner}}}}")
    rig.client.delete("outer")
    rig.client.delete("inner")
    assert not rig.client.history("outer")[0].current
    assert list(rig.client.export("outer", version=1)["jobnets"]) == ["inner", "outer"]
    with pytest.raises(Refused, match="no jobnet inner to include"):
        rig.client.rollback("outer", 1)
    assert [rig.client.rollback(name, 1)[0].change for name in ("inner", "outer")] == ["created"] * 2


def test_diff_sees_the_order_of_jobs(rig):
    rig.apply("net: {serial: true, jobs: {a: {run: 1m}, b: {run: 1m}}}")
    rig.apply("net: {serial: true, jobs: {b: {run: 1m}, a: {run: 1m}}}")
    assert [(each.key, each.change, each.after) for each in rig.client.diff("net")] == [
        ("jobs", "reordered", ["b", "a"])
    ]


def test_a_dry_run_shows_the_keys_and_the_firings_of_a_week(rig):
    assert len(rig.client.apply(net(), dry_run=True)[0].appearing) == 7
    rig.client.apply(net("0 22 * * 1-5"))
    (change,) = rig.client.apply(net("0 22 * * 2-6"), dry_run=True)
    assert [each.key for each in change.keys] == ["triggers.t.cron"]
    assert (times(change.going), times(change.appearing), change.more_firings) == (["02 22"], ["07 22"], False)
    (renamed,) = rig.client.apply(net("0 22 * * 1-5", trigger="u"), dry_run=True)
    assert renamed.going == renamed.appearing == renamed.tonight == []
    assert len(rig.client.apply({"jobnets": {}}, prune=True, dry_run=True)[0].going) == 5
    assert rig.client.apply(net("* * * * *"), dry_run=True)[0].more_firings


@pytest.mark.parametrize(
    ("at", "cron", "told"),
    [
        ("21:00", "0 20 * * *", [("02 22", None, False)]),
        ("21:00", "0 23 * * *", [("02 22", 23, False)]),
        ("21:00", "0 22,23 * * *", []),
        ("21:00", "0 22 * * 1-5", []),
        ("22:30", "0 23 * * *", [("03 22", 23, False), ("02 22", 23, True)]),
    ],
)
def test_apply_says_what_becomes_of_tonight(rig, at, cron, told):
    rig.client.apply(net())
    rig.play(at)
    moves = rig.client.apply(net(cron))[0].tonight
    assert [(*times([each]), each.moved_to and each.moved_to.hour, each.already_fired) for each in moves] == told


def waits(name, awaited, more=""):
    return f"{name}: {{jobs: {{w: {{wait_for: {{jobnet: {awaited}{more}}}}}}}}}"


def test_a_wait_needs_a_jobnet_that_will_be_there(rig):
    with pytest.raises(BadInput, match="no jobnet feed to wait for"):
        rig.apply(waits("a", "feed"))
    rig.apply("feed: {jobs: {a: {run: 1m}}}")
    with pytest.raises(BadInput, match="no jobnet feed to wait for"):
        rig.apply(waits("a", "feed"), prune=True)
    assert rig.apply(waits("a", "feed")) == {"a": "created"}


def test_jobnets_may_not_wait_for_each_other(rig):
    rig.apply("\n".join(["a: {jobs: {a: {run: 1m}}}", waits("b", "a"), "c: {jobs: {i: {include: b}}}"]))
    for awaited, cycle in (("a", "a -> a"), ("b", "a -> b -> a"), ("c", "a -> c -> b -> a")):
        with pytest.raises(BadInput, match=f"wait for each other.*: {cycle};"):
            rig.apply(waits("a", awaited))
    assert rig.apply(waits("a", "b", ", within: 30h")) == {"a": "updated"}
