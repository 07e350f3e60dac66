"""A simulated deadline that is missed names its cause. 2 August 2027 is a Monday."""

import pytest

from tests.rules.test_deadlines import RIVALS, deadlines, nightly

FILED = """
a:
  deadline: "31:00"
  triggers: {t: {cron: "0 20 * * *"}}
  jobs: {feed: {wait_for: {file: /in/x}%s}, post: {run: x, after: feed}}
"""
HOUR = {"*": {"takes": "1h"}}


@pytest.mark.parametrize(
    ("uses", "node", "detail"),
    [
        ("[db]", {}, "second/x waited 4h for resource db."),
        ("[]", {"jobnets": 1}, "The run of second waited 4h for a slot."),
        ("[]", {"jobnets": 2, "jobs": 1}, "second/x waited 4h for a slot."),
    ],
)
def test_a_wait_for_room_is_the_cause_on_every_night_that_it_recurs(uses, node, detail):
    jobs = {"first/x": {"takes": "4h"}, "second/x": {"takes": "6h"}}
    top = {"resources": {"db": 1}}
    found = deadlines(RIVALS % (uses, uses), "2027-08-04 12:00", top=top, nodes={"n": node}, jobs=jobs)
    assert [each.detail.replace(" (usually 4h)", "") for each in found] == [detail] * 2


@pytest.mark.parametrize(
    ("step", "ends", "detail"),
    [
        (
            {"at": "2027-08-02 21:30", "submit": "a", "business_date": "2027-08-01"},
            "finished",
            "The run of a waited 4h30m for the lock of a.",
        ),
        ({"at": "2027-08-03 08:00", "mark": "a/x"}, "error", "a/x lost 5h to a failure, until it was marked."),
        (
            {"at": "2027-08-02 09:00", "override": "a", "date": "2027-08-02", "move": "27:00"},
            "finished",
            "The run of a waited 5h for the time that it was moved to.",
        ),
    ],
)
def test_what_an_operator_did_is_the_cause(step, ends, detail):
    (found,) = deadlines(nightly(), jobs={"*": {"takes": "5h", "ends": ends}}, script=[step])
    assert (found.detail, found.forecast) == (detail, False)


def test_the_other_nights_say_what_is_usual_also_for_a_job_that_has_not_ended():
    found = deadlines(nightly(), "2027-08-04 12:00", jobs={"*": {"takes": ["1h", "20h"]}})
    assert [each.detail for each in found] == [None, "a/x took over 14h (usually 1h)."]


def test_a_firing_that_is_too_late_is_named_although_no_step_lost_time():
    (found,) = deadlines(nightly('"21:00"'))
    assert found.detail == "a/x took 1m. The firing that starts a came at 2027-08-02 22:00:00 CEST."


@pytest.mark.parametrize(("timeout", "at"), [("", "03 05:59"), (", timeout: 3h", "02 22:59")])
def test_a_file_that_never_comes_gets_the_time_by_which_it_had_to(timeout, at):
    (found,) = deadlines(FILED % timeout, jobs=HOUR)
    assert "/in/x" in found.detail
    assert [(each.name, f"{each.at:%d %R}") for each in found.must_come_by] == [("/in/x", at)]
    (found,) = deadlines(FILED % timeout, jobs=HOUR, script=[{"at": f"2027-08-{at}", "file": "/in/x"}])
    assert (found.state, found.must_come_by) == ("met", [])


def test_a_file_that_came_late_is_the_cause_and_is_awaited_no_longer():
    (found,) = deadlines(FILED % "", jobs=HOUR, script=[{"at": "2027-08-03 06:30", "file": "/in/x"}])
    assert (found.detail, found.must_come_by) == ("a/feed waited 10h30m for the file /in/x.", [])
