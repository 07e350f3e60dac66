"""The business date of a file, and files that come while nobody takes them."""

import pytest

from jobnet_worker.protocol.messages import Listing, encode


def net(glob="/in/*", more=""):
    trigger = f"{{events: {{any: {{file: '{glob}'}}}}{more}}}"
    return f"a: {{business_dates: once, notify: {{to: ops}}, triggers: {{t: {trigger}}}, jobs: {{main: {{run: 1m}}}}}}"


def list_files(rig, at, glob="/in/*", **written):
    rig.play(at)
    files = [(f"/in/{name}", "1-1", rig.instant(when)) for name, when in written.items()]
    rig._node.report(encode(Listing("a", glob, files)))
    rig.play(at)


def made(rig):
    return sorted(
        f"{run.params['file'][4:]} {run.business_date:%m-%d} {run.reason or 'ran'}".replace("overlap", "ran")
        for run in rig.client.runs("a")
    )


def test_each_file_has_the_date_on_which_it_was_written(rig):
    rig.apply(net(), {"day_starts": "06:00"})
    list_files(rig, "2027-08-05 09:00", old="07:00", x="2027-08-03 05:00", y="2027-08-03 07:00")
    assert made(rig) == ["x 08-02 ran", "y 08-03 ran"]


def test_a_second_file_of_a_date_is_reported_as_unread(rig):
    rig.apply(net())
    list_files(rig, "10:00", x="09:00", y="09:30")
    assert made(rig) == ["x 08-02 ran", "y 08-02 done"]
    ((what, detail),) = rig.sql("SELECT what, detail FROM jobnet_alerts")
    assert what == "missed" and "/in/y goes unread" in detail


def test_a_name_gives_the_date_however_old(rig):
    rig.apply(net("/in/d{business_date:%Y%m%d}*"))
    rig.play("08:01")
    assert [glob for glob, _ in rig.leader.engine.watches("a")] == ["/in/d?*"]
    list_files(rig, "10:00", "/in/d?*", d20190228_b="09:00", d20190229="09:00", draft="09:00")
    assert made(rig) == ["d20190228_b 02-28 ran"]


@pytest.mark.parametrize("pause", [{}, {"trigger": "t"}, {"until": "2027-08-04 08:00"}], ids=str)
def test_a_file_that_came_during_a_pause_fires_at_its_end_if_it_is_still_there(rig, pause):
    rig.apply(net())
    rig.client.pause("a", **pause)
    list_files(rig, "2027-08-03 10:00", gone="09:00", kept="2027-08-03 09:00")
    rig.play("2027-08-04 09:00")
    assert made(rig) == []
    if "until" not in pause:
        rig.client.resume("a", **pause)
    for _ in range(2):
        list_files(rig, "2027-08-04 09:01", kept="2027-08-03 09:00")
    assert made(rig) == ["kept 08-03 ran"]


def test_a_retimed_trigger_neither_loses_a_file_nor_takes_one_twice(rig):
    rig.apply(net())
    list_files(rig, "10:00", x="09:00")
    rig.play("2027-08-03 10:00")
    rig.apply(net(more=", exclude: '01:00-02:00'"))
    list_files(rig, "2027-08-03 11:00", x="09:00", y="2027-08-03 09:00")
    assert made(rig) == ["x 08-02 ran", "y 08-03 ran"]


def test_files_that_were_written_on_either_side_of_midnight_still_make_a_set(rig):
    rig.apply("a: {triggers: {t: {events: {all: [{file: /in/x}, {file: /in/y}]}}}, jobs: {main: {run: 1m}}}")
    list_files(rig, "2027-08-05 09:00", "/in/y", y="2027-08-03 00:10")
    list_files(rig, "2027-08-05 09:00", "/in/x", x="23:50")
    assert [str(run.business_date) for run in rig.client.runs("a")] == ["2027-08-03"]


@pytest.mark.parametrize("glob", ["/in/*", "/in/?*"])
def test_an_edit_during_a_pause_loses_no_file_and_repeats_none(rig, glob):
    rig.apply(net())
    list_files(rig, "10:00", x="09:00")
    rig.client.pause("a")
    rig.play("2027-08-03 10:00")
    rig.apply(net(glob).replace("'}}", "', agent: a}}"))
    rig.client.resume("a")
    list_files(rig, "2027-08-03 11:00", glob, old="07:00", x="09:00", y="2027-08-03 09:00")
    assert made(rig) == ["x 08-02 ran", "y 08-03 ran"]


def test_a_chmod_does_not_fire_a_file_that_was_there_before(rig):
    rig.apply(net())
    list_files(rig, "09:00", old="07:00")
    list_files(rig, "10:00", old="09:30")
    assert made(rig) == []
