"""What a failed job said last is shown with it, and finds its run."""

import pytest

from jobnet_worker.protocol.messages import Result

NETS = """{load: {overlap: allow, params: {said: ''}, jobs: {read: {run: 1s}, write: {run: 1s, after: read}}},
           bill: {jobs: {each: {run: 1s, for_each: [a, b, c]}}}}"""
EXITED = "Its process exited with code 1."


def fail(rig, jobnet, outputs, detail=EXITED):
    """`outputs` has what each job prints. Those with a number or called `write` fail."""

    def answer(order):
        text, fails = outputs.get(order.job, ""), order.job in outputs and order.job != "read"
        how = ("error", 1, detail) if fails else ("finished", 0, None)
        return Result(order.attempt, how[0], rig.now, rig.now, *how[1:], output=text, output_bytes=len(text))

    rig.answer, run = answer, rig.client.submit(jobnet)
    rig.jump_by(1)
    rig.play(run.scheduled_at.isoformat())
    return run.id


@pytest.mark.parametrize(
    ("output", "detail", "line"),
    [
        ("one\r\n\x1b[31mDisk 100% full\x1b[0m\r\n\n", EXITED, "Disk 100% full"),
        ("10%\r20%\rerror: 1", EXITED, "error: 1"),
        ("x" * 5000, EXITED, "x" * 300),
        ("", EXITED, None),
        ("Traceback:\nbooks.ledger.Unbalanced: by 3\n", "Unbalanced: by 3", None),
    ],
    ids=range(5),
)
def test_the_last_line_is_shown_unless_the_detail_has_it(rig, output, detail, line):
    rig.apply(NETS)
    jobs = rig.client.show(fail(rig, "load", {"read": "fine", "write": output}, detail)).jobs
    assert (jobs["read"].last_line, jobs["write"].last_line) == (None, line)


def test_runs_are_found_by_what_a_failed_job_or_item_said(rig):
    rig.apply(NETS)
    disk = fail(rig, "load", {"read": "card declined, and retried", "write": "DISK 100% full\ncleaning up"})
    card = fail(rig, "bill", {"each/0": "timed out", "each/2": "Carte refusée: card declined"})

    def found(text, **filters):
        return [each.id for each in rig.client.runs(error=text, **filters)]

    assert (found("disk 100%"), found("card declined"), found("REFUSÉE"), found("1_0")) == ([disk], [card], [card], [])
    assert (found("code 1"), found("code 1", limit=1), found("code 1", before=card)) == ([card, disk], [card], [disk])
    assert found("disk", state="finished") == found("disk", jobnet="bill") == []
    assert rig.client.acting("other").runs(error="disk") == []
    jobs = rig.client.show(card).jobs
    assert [jobs[name].last_line for name in ("each", "each/0", "each/1")] == ["timed out", "timed out", None]
    rig.answer = lambda order: None
    rig.client.rerun(disk)
    rig.play("08:01")
    assert (found("disk"), rig.client.show(disk).jobs["write"].last_line) == ([], None)
