"""What an operator gets wrong after midnight, and what the commands then say."""

import pytest
from typer.testing import CliRunner

from jobnet import Refused
from jobnet.cli import app, operations, overrides, runs, submissions

NIGHT = "day_starts: '08:00', triggers: {t: {business_day: '25:00'}}"


def define(rig, more=NIGHT, job="{run: 1m}", mode="in_order"):
    rig.apply(f"a: {{business_dates: {mode}, jobs: {{main: {job}}}, {more}}}")


@pytest.fixture
def command(rig, monkeypatch):
    for module in (operations, overrides, runs, submissions):
        monkeypatch.setattr(module, "connect", lambda *_: rig.client)
    return lambda *arguments: CliRunner().invoke(app, arguments, catch_exceptions=False).output


@pytest.mark.parametrize(
    ("more", "day", "state"),
    [(NIGHT, "2027-08-01", "finished"), (NIGHT, "2027-08-02", "waiting"), ("priority: 0", "2027-08-01", "waiting")],
    ids=["a Sunday", "a date that is due", "no trigger tells"],
)
def test_a_cancelled_submission_blocks_later_dates_only_if_its_date_may_be_due(rig, more, day, state):
    define(rig, more)
    rig.client.pause("a")
    rig.client.submit("a", business_date="2027-07-30")
    wrong = rig.client.submit("a", business_date=day)
    rig.play("08:00:30")
    rig.client.cancel(wrong.id)
    rig.play("09:00")
    rig.take_over()
    if day != "2027-08-02":
        rig.client.submit("a", business_date="2027-08-02")
    later = rig.client.submit("a", business_date="2027-08-03")
    rig.play("10:00")
    assert rig.client.show(wrong.id).started_at is None
    assert rig.client.show(later.id).state == state


def test_a_coming_date_is_skipped_and_not_waived(rig):
    define(rig)
    with pytest.raises(Refused, match="override a --date 2028-08-02 --skip"):
        rig.client.waive("a", date="2028-08-02")
    rig.client.waive("a", date="2027-08-02")
    rig.play("08:10")
    assert "2027-08-02 is waived" in rig.client.why("a", "2027-08-02").sentences[-1]
    assert "waived" not in " ".join(rig.client.why("a", "2027-08-03").sentences)


@pytest.mark.parametrize(("mode", "last"), [("once", "recovered"), ("any", "error")])
def test_the_repair_of_a_date_is_a_recovery_though_a_later_try_of_it_failed(rig, mode, last):
    notify = "notify: {to: ops, when: [error, recovered]}"
    define(rig, notify, "{run: 1m error}", mode)
    first = rig.client.submit("a")
    rig.play("08:10")
    rig.client.submit("a")
    rig.play("08:20")
    define(rig, notify, mode=mode)
    rig.client.rerun(first.id, latest=True)
    rig.play("08:30")
    assert rig.sql("SELECT what FROM jobnet_alerts ORDER BY id")[-1][0] == last


def test_alerts_and_lists_name_a_business_date_that_the_clock_does_not_show(rig, command):
    define(rig, NIGHT + ", notify: {to: ops}", "{run: 1m error}")
    rig.play("2027-08-03 02:00")
    [(detail,)] = rig.sql("SELECT detail FROM jobnet_alerts")
    assert detail.startswith("Its business date is 2027-08-02. Job main ended error.")
    assert "2027-08-03 01:00:00 CEST  2027-08-02" in command("runs")
    assert "Its business date is Monday 2027-08-02." in command("submit", "a")


def test_a_days_work_is_listed_without_its_business_date(rig, command):
    define(rig)
    assert "business date" not in (command("submit", "a") + command("runs")).lower()


def test_a_skip_shows_the_time_that_it_takes_away_and_is_audited_in_plain_words(rig, command):
    define(rig)
    assert "2027-08-04 01:00:00 CEST skipped" in command("override", "a", "--date", "2027-08-03", "--skip")
    command("override", "a", "--date", "2027-08-03", "--clear")
    assert [each.summary for each in rig.client.audit("a")] == [
        "overrode (clear, date 2027-08-03)",
        "overrode (skip, date 2027-08-03)",
        "applied (version 1)",
    ]


def test_a_release_says_what_was_decided(rig, command, monkeypatch):
    define(rig, job="{run: 1m, hold: true}")
    run = rig.client.submit("a")
    rig.play("08:10")
    release = rig.client.release

    def release_and_play(*arguments, **options):
        release(*arguments, **options)
        rig.play("08:20")
        return rig.client.show(run.id)

    monkeypatch.setattr(rig.client, "release", release_and_play)
    assert "You declined main." in command("release", run.id, "main", "--action", "error")
