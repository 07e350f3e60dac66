"""`report`: a row for each firing that was due and each other run."""

from dataclasses import replace

import pytest

from jobnet import Client, store
from jobnet.client.credentials import Credentials
from jobnet.errors import BadInput, NotFound

JOBS = "jobs: {main: {run: 10m}}"
DAILY = f"daily: {{triggers: {{t: {{cron: 0 22 * * *}}}}, {JOBS}}}"


def report(rig, first, last=None, jobnet=None, **more):
    return rig.client.report(jobnet, start=f"2027-08-{first:02}", until=f"2027-08-{last or first:02}", **more)


def lines(rig, *period, **more):
    """Each row as its date, its time and its state."""
    return [
        f"{row.business_date:%d} {row.scheduled_at:%d %H:%M} {row.state} {row.reason or ''}".strip()
        if row.scheduled_at
        else f"{row.business_date:%d} {row.state} {row.reason or ''}".strip()
        for row in report(rig, *period, **more).rows
    ]


def said(decisions):
    return [(each.who, each.summary) for each in decisions]


def test_each_due_firing_has_its_run_or_the_reason_for_none(rig):
    rig.apply(DAILY)
    ops = rig.client.acting("default", who="ops")
    ops.override("daily", date="2027-08-04", skip=True)
    ops.override("daily", date="2027-08-05", move="2027-08-06 01:00")
    ops.pause("daily", start="2027-08-06 12:00", until="2027-08-07 12:00", comment="upgrade")
    ops.override("daily", date="2027-08-09", skip=True)
    ops.override("daily", date="2027-08-10", move="23:00")
    rig.play("2027-08-03 12:00")
    ops.pause("daily", comment="audit")
    rig.play("2027-08-04 12:00")
    ops.resume("daily")
    rig.play("2027-08-08 12:00")
    rig.jump("2027-08-09 12:00")
    assert lines(rig, 1, 11) == [
        "02 02 22:00 finished",
        "03 03 22:00 no_run paused",
        "04 04 22:00 skipped operator",
        "05 06 01:00 finished",
        "06 06 22:00 no_run paused",
        "07 07 22:00 finished",
        "08 08 22:00 overdue scheduler_down",
        "09 09 22:00 no_run operator",
        "10 10 23:00 to_come",
        "11 11 22:00 to_come",
    ]
    found = report(rig, 1, 11)
    assert "paused by ops at 2027-08-03 12:00:00 CEST (audit)" in found.rows[1].detail
    assert "(upgrade)" in found.rows[4].detail and "No scheduler is leading" in found.notes[0]
    assert said(found.rows[3].overrides) == [("ops", "overrode (move to 2027-08-06 01:00:00 CEST)")]
    assert found.rows[3].moved_from.isoformat() == "2027-08-05T22:00:00+02:00"
    ops.override("daily", date="2027-08-09", clear=True)
    [row] = report(rig, 9).rows
    assert row.state == "to_come"
    assert said(row.overrides) == [("ops", f"overrode ({each}, date 2027-08-09)") for each in ("skip", "clear")]


def test_a_firing_is_due_by_the_version_of_its_time(rig):
    rig.apply(DAILY)
    rig.client.pause("daily")
    rig.jump("2027-08-03 12:00")
    rig.apply(f"daily: {{triggers: {{t: {{business_day: '25:00', calendar: {{weekend: []}}}}}}, {JOBS}}}")
    rig.jump("2027-08-04 12:00")
    rig.apply(f"new: {{was: daily, day_starts: '08:00', triggers: {{u: {{cron: 0 7 * * *}}}}, {JOBS}}}")
    rig.jump("2027-08-05 12:00")
    rig.client.delete("new")
    rig.jump("2027-08-09 12:00")
    rows = report(rig, 1, 12, "new").rows
    assert lines(rig, 1, 12) == ["02 02 22:00 no_run paused", "03 04 01:00 no_run paused", "04 05 07:00 no_run paused"]
    assert [(row.jobnet, row.trigger, row.version) for row in rows] == [
        ("new", "t", 1),
        ("new", "t", 2),
        ("new", "u", 3),
    ]
    rig.client.prune_audit("1d")
    assert [line.split()[-1] for line in lines(rig, 1, 12)] == ["unknown"] * 3
    assert "was deleted at 2027-08-05 12:00" in rig.client.why("new", "2027-08-07").sentences[-1]


def test_schedules_are_due_while_they_last(rig):
    rig.apply(f"sync: {{params: {{customer: ''}}, lock: '{{customer}}', {JOBS}}}")
    rig.client.schedule("sync", "a", cron="0 9 * * *", params={"customer": "1"})
    rig.play("12:00")
    rig.client.pause("sync", trigger="a")
    rig.play("2027-08-03 12:00")
    rig.client.unschedule("sync", "a")
    rig.play("2027-08-04 12:00")
    rig.client.schedule("sync", "a", every="1d", begins="2027-08-05 07:00", params={"customer": "1"})
    rig.play("2027-08-05 12:00")
    rig.client.schedule("sync", "a", cron="0 7 * * *", params={"customer": "1"})
    rig.play("2027-08-06 12:00")
    rig.apply(f"sync: {{day_starts: '08:00', params: {{customer: ''}}, lock: '{{customer}}', {JOBS}}}")
    assert lines(rig, 2, 6) == [
        "02 02 09:00 finished",
        "03 03 09:00 no_run paused",
        "05 05 07:00 finished",
        "06 06 07:00 finished",
        "06 07 07:00 to_come",
    ]
    assert {row.lock for row in report(rig, 2, 6).rows} == {"customer=1"}
    rig.client.pause("sync")
    rig.play("2027-08-07 12:00")
    rig.client.delete("sync", force=True)
    assert lines(rig, 6, 9) == ["06 06 07:00 finished", "06 07 07:00 no_run paused"]


def test_a_run_that_stands_for_an_outage_is_named_by_each_of_its_firings(rig, monkeypatch):
    monkeypatch.setattr("jobnet.engine.inputs.firing.MISSES_KEPT_APART", 1)
    rig.apply(DAILY)
    rig.jump("2027-08-06 22:01")
    rig.play("2027-08-06 23:00")
    assert lines(rig, 2, 6) == [
        *(f"0{n} 0{n} 22:00 missed scheduler_down" for n in range(2, 6)),
        "06 06 22:00 finished",
    ]
    tally = next(run for run in rig.client.runs() if run.count == 3)
    rig.client.rerun(tally.id)
    rig.play("2027-08-07 12:00")
    assert [(row.state, row.run) for row in report(rig, 3, 5).rows] == [
        (state, tally.id) for state in ("finished", "missed", "missed")
    ]


def test_calendars_move_a_firing_into_a_pause_and_run_out(rig):
    def declare(*closed):
        trigger = f"{{cron: 0 22 4 8 *, if_closed: previous, calendar: {{closed: [{', '.join(closed)}]}}}}"
        rig.apply(f"close: {{triggers: {{t: {trigger}}}, {JOBS}}}")

    declare()
    rig.client.pause("close")
    rig.play("2027-08-03 23:00")
    declare("2027-08-04")
    assert lines(rig, 2, 5) == ["03 03 23:00 no_run paused"]
    rig.client.override("close", date="2027-08-03", clear=True)
    assert lines(rig, 2, 5) == ["03 03 22:00 no_run paused"]
    rig.apply(f"short: {{triggers: {{t: {{business_day: '09:00', calendar: {{years: [2027]}}}}}}, {JOBS}}}")
    rows = rig.client.report("short", start="2027-12-31", until="2028-01-03").rows
    assert [(str(row.business_date), row.reason) for row in (rows[0], rows[-1])] == [
        ("2027-12-31", None),
        ("2028-01-03", "calendar_ended"),
    ]


def test_decisions_say_who_gave_them_and_outlast_what_pruning_leaves(rig):
    rig.apply("pay: {deadline: '23:00', triggers: {t: {cron: 0 22 * * *}}, jobs: {send: {run: 10m error, hold: true}}}")
    one, other = (rig.client.acting("default", "kim", credentials=Credentials("operator", subject=s)) for s in "12")
    rig.play("22:01")
    run = rig.client.runs()[0].id
    one.release(run, "send", "activate", comment="checked")
    rig.play("22:20")
    other.rerun(run)
    rig.play("22:30")
    other.release(run, "send", "error")
    one.mark(run, "send", "finished")
    rig.sql("UPDATE jobnet_commands SET done_at = at, error = 'Refused.' WHERE action = 'mark'")
    rig.play("23:30")
    one.waive("pay", date="2027-08-02")
    other.done("pay", date="2027-08-01")
    other.submit("pay", business_date="2027-08-03")
    rig.play("23:40")
    before, row, submitted, coming = report(rig, 1, 3).rows
    assert [(each.subject, each.summary, each.comment) for each in row.approvals] == [
        ("1", "approved send", "checked"),
        ("2", "declined send", None),
    ]
    assert (row.state, row.rerun, said(row.reruns)) == ("error", True, [("kim", "reran what had failed")])
    assert said(row.waivers) == [("kim", "waived (date 2027-08-02)")]
    assert (row.deadline, coming.deadline, f"{coming.deadline_at:%d %H}") == ("missed", "open", "03 23")
    assert (before.state, before.reason, before.waivers[0].action) == ("no_run", "not_due", "done")
    assert (submitted.submitted_by, submitted.submitter_subject, row.pruned) == ("kim", "2", [])

    rig.jump("2027-08-03 12:00")
    rig.client.prune("1h")
    [row] = (found := report(rig, 2)).rows
    assert (row.state, row.reason, row.run, row.pruned, len(row.approvals)) == ("pruned", "failed", run, ["runs"], 2)
    assert found.notes[0].startswith("Runs of pay are pruned, up to 2027-08-02 22:00:00 CEST.")
    rig.client.prune_audit("1h")
    [row] = (found := report(rig, 2)).rows
    assert (row.pruned, row.approvals, said(row.waivers)) == (["runs", "audit"], [], [(None, "waived")])
    assert found.notes[1].startswith("The audit is pruned up to 2027-08-03 11:00:00 CEST")
    assert (later := report(rig, 4)).rows[0].pruned == [] and "pruned" not in " ".join(later.notes)


@pytest.mark.parametrize("mode", ["any", "once"])
def test_a_busy_date_that_is_pruned_has_the_runs_that_its_records_know(rig, mode):
    rig.apply(f"each: {{business_dates: {mode}, params: {{n: ''}}, lock: '{{n}}', jobs: {{main: {{run: 1s}}}}}}")
    rig.client.submit_many("each", [{"n": n} for n in range(40)])
    rig.play("12:00")
    rig.client.prune("1h")
    *known, last = report(rig, 2).rows
    assert (len(known) == 40) == (mode == "once") and {row.reason for row in known} == {"succeeded", None}
    assert (last.state, last.run) == ("pruned", None) and "further runs" in last.detail


def test_a_members_word_on_a_run_or_a_date_is_among_the_approvals(rig):
    rig.apply(DAILY)
    rig.play("23:00")
    context = rig.client.acting("default", "kim").context
    with rig.database.write() as connection:
        for subject in (rig.client.runs()[0].id, "daily"):
            vote = context.command("vote", subject, rig.now, subject, {}, done=True, business_date="2027-08-02")
            store.commands.add(connection, vote)
    today, tomorrow = report(rig, 2, 3).rows
    assert [each.comment for each in today.approvals] == [today.run, "daily"] and not tomorrow.approvals


def test_pages_join_to_the_whole_wherever_they_end(rig, monkeypatch):
    rig.apply(f"{DAILY}\nbatch: {{params: {{n: ''}}, lock: '{{n}}', {JOBS}}}")
    rig.client.submit_many("batch", [{"n": n} for n in range(5)])
    for n in (0, 7, 8):
        rig.client.waive("batch", date="2027-08-02", params={"n": n})
    rig.play("2027-08-03 08:00")
    whole, asked = report(rig, 1, 4).rows, {"start": "2027-08-01", "until": "2027-08-04"}
    assert len(whole) == 5 + 2 + 3
    monkeypatch.setattr("jobnet.store.reports.RUNS_AT_ONCE", 2)
    monkeypatch.setattr("jobnet.client.clients.PAGE_BYTES", 1)
    assert [page.rows for page in rig.client.pages(Client.report, **asked)] == [[row] for row in whole]
    monkeypatch.setattr("jobnet.client.clients.PAGE_BYTES", 10**6)
    monkeypatch.setattr("jobnet.client.implementations.reports.LOOKS_IN_A_PAGE", 2)
    rig.client.limits = replace(rig.client.limits, answer_bytes=10**6)
    pages = [page.rows for page in rig.client.pages(Client.report, **asked)]
    assert pages == [[], whole[:8], whole[8:9], whole[9:]]


def test_it_has_only_what_is_asked_for_and_refuses_what_cannot_be(rig):
    settle = DAILY.replace("daily: {", "settle: {tags: [night], ")
    rig.apply(f"{DAILY}\n{settle}")
    other = rig.client.acting("other")
    other.apply_documents(f"jobnets: {{{settle}}}")
    other.submit("settle")
    other.pause("settle")
    other.override("settle", date="2027-08-02", skip=True)
    assert [(row.jobnet, row.state, row.overrides) for row in report(rig, 2).rows] == [
        ("daily", "to_come", []),
        ("settle", "to_come", []),
    ]
    assert [row.jobnet for row in report(rig, 2, tag="night").rows] == ["settle"]
    assert not rig.client.report(start="1900-01-01", until="1900-01-02").rows
    assert len(rig.client.report(start="2999-12-31", until="2999-12-31").rows) == 2
    for kind, words, given in (
        (BadInput, "before it begins", {"until": "2027-08-01"}),
        (BadInput, "at most 3,660 days", {"until": "2999-01-01"}),
        (BadInput, "is not a date", {"start": "2027-08-02 09:00"}),
        (BadInput, "not from the link", {"after": "[1"}),
        (BadInput, "not from the link", {"after": '["2020-01-01"]'}),
        (BadInput, "not from the link", {"after": '["2027-08-02", "\\u0000"]'}),
        (BadInput, "does not have the tag", {"jobnet": "daily", "tag": "night"}),
        (NotFound, "has the tag", {"tag": "day"}),
        (NotFound, "no jobnet", {"jobnet": "nightly"}),
    ):
        with pytest.raises(kind, match=words):
            rig.client.report(**{"start": "2027-08-02", "until": "2027-08-02"} | given)


def test_the_audit_is_in_the_zone_of_each_jobnet(rig):
    rig.apply(f"{DAILY}\ntokyo: {{timezone: Asia/Tokyo, {JOBS}}}")
    run = rig.client.submit("tokyo").id
    rig.client.cancel(run)
    rig.client.token_create("viewer")
    times = {each.subject: f"{each.at:%H:%M %Z}" for each in rig.client.audit()}
    assert (times["daily"], times["tokyo"], times[run]) == ("08:00 CEST", "15:00 JST", "15:00 JST")
    assert "06:00 UTC" in times.values()
    for subject in ("tokyo", run):
        assert rig.client.audit(subject, since="2027-08-02 15:00", until="2027-08-02 15:01")
        assert not rig.client.audit(subject, until="2027-08-02 15:00")


def test_a_moved_firing_that_has_run_has_one_row_though_its_trigger_is_retimed(rig):
    rig.apply("post: {triggers: {t: {cron: 0 22 * * *}}, jobs: {a: {run: 1m}}}")
    rig.client.override("post", "2027-08-02", move="12:00")
    rig.play("13:00")
    rig.apply("post: {triggers: {t: {cron: 30 22 * * *}}, jobs: {a: {run: 1m}}}")
    rig.play("23:00")
    rows = rig.client.report(start="2027-08-02", until="2027-08-02").rows
    assert [(row.state, len(row.overrides)) for row in rows] == [("finished", 1)]
