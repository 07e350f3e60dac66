"""Overrides and maintenance windows in a what-if, with the kinds of trigger and policy that treat them differently."""

import pytest

from jobnet.errors import BadInput
from tests.rules.cases import play


def test_a_window_with_catch_up_keeps_the_overlap_policy():
    played = play(
        """
        each: {trigger: {cron: "0 9-11 * * *"}, takes: 5m}
        first: {trigger: {cron: "0 9-11 * * *"}, overlap: skip, takes: 5m}
        none: {trigger: {cron: "0 9-11 * * *"}, takes: 5m}
        script:
          - {at: "08:30", pause: each, until: 2027-08-02 10:30, catch_up: true}
          - {at: "08:30", pause: first, catch_up: true}
          - {at: "08:30", pause: none, until: 2027-08-02 10:30}
          - {at: "10:40", resume: first}
        """
    )
    assert played.starts("each") == ["10:30", "10:35", "11:00"]
    assert played.starts("first") == ["10:40", None, "11:00"]
    assert played.starts("none") == ["11:00"]


def test_a_repeat_keeps_its_count_when_one_firing_is_moved():
    played = play(
        """
        a: {trigger: {every: 1h, begins: 2027-08-02 09:00, count: 3}, takes: 5m}
        script: [{at: "08:00", override: a, date: 2027-08-02, firing: "10:00", move: "15:00"}]
        """
    )
    assert played.starts() == ["09:00", "11:00", "15:00"]


def test_a_long_outage_counts_no_moved_or_skipped_firing_as_missed():
    played = play(
        """
        a: {trigger: {cron: "* 0-19 * * *"}}
        script:
          - {at: "00:00", scheduler: down}
          - {at: "00:00", override: a, date: 2027-08-02, firing: "18:00", move: "23:00"}
          - {at: "00:00", override: a, date: 2027-08-02, firing: "19:00", skip: true}
          - {at: "22:00", scheduler: up}
        """
    )
    assert sum(run.count for run in played.runs()) == 20 * 60
    assert [each for each in played.told() if "missed" not in each][::2] == [
        "19:00 skipped operator",
        "23:00 finished 23:00-23:01",
    ]


def test_a_waiting_firing_is_moved_and_moved_again():
    played = play(
        """
        a: {trigger: {cron: "0 9,10 * * *"}, takes: 2h}
        script:
          - {at: "10:10", override: a, date: 2027-08-02, move: "20:00"}
          - {at: "10:20", override: a, date: 2027-08-02, move: "15:00"}
        """
    )
    assert played.told() == ["09:00 finished 09:00-11:00", "15:00 finished 15:00-17:00"]
    assert played.time(played.runs()[1].moved_from) == "10:00"


def test_a_bypass_reaches_a_job_that_is_waiting_and_a_later_submission():
    played = play(
        """
        a: {trigger: "09:00", serial: true, jobs: {file: {wait_for: {signal: go}}, load: {takes: 5m}}}
        script:
          - {at: "10:00", override: a, date: 2027-08-02, bypass: file}
          - {at: "12:00", submit: a}
        """
    )
    assert [played.jobs(run=each)["load"] for each in (0, 1)] == ["finished 10:00-10:05", "finished 12:00-12:05"]


def test_a_step_that_is_wrong_is_refused_and_one_that_comes_too_late_gives_a_note():
    case = 'a: {trigger: "09:00"}\nscript: [{at: "10:00", override: a, %s}]'
    for keys, words in (("skip: true", "needs a `date`"), ("date: 2027-08-02, hold: b", "no job b")):
        with pytest.raises(BadInput, match=words):
            play(case % keys)
    [note] = play(case % "date: 2027-08-02, skip: true").notes
    assert "has already ended finished" in note


@pytest.mark.parametrize(
    ("steps", "next_date"),
    [
        ('{at: "08:00", firing: "09:00"}', "waiting"),
        ('{at: "08:00", firing: "10:00"}', "waiting"),
        ('{at: "08:00", firing: "09:00"}, {at: "08:00", firing: "10:00"}', "error"),
        ('{at: "09:30"}', "error"),
    ],
)
def test_only_a_skip_of_all_that_is_left_of_a_date_lets_the_next_go_on(steps, next_date):
    script = steps.replace("}", ", override: a, date: 2027-08-02, skip: true}")
    case = 'a: {trigger: {cron: "0 9,10 * * *"}, business_dates: in_order, ends: error}\nscript: [%s]'
    assert play(case % script, until="08-03 09:30").runs()[-1].state == next_date
