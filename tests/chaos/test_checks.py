"""The checks notice what they are there for. `--without` shows the same on real processes."""

from datetime import UTC, datetime
from types import SimpleNamespace

from jobnet.engine.records import Attempt, JobRun, Run
from tests.chaos import checks, witness
from tests.chaos.losses import Answer, Loss, Moment
from tests.chaos.round import Fault

DUE = datetime(2027, 1, 1, tzinfo=UTC)


def sightings(tmp_path, *lines):
    (tmp_path / "log").write_text("\n".join(f"{line} {DUE.isoformat()}" for line in lines))
    return witness.read(tmp_path / "log")


def run_of(state, ended_at=20):
    attempt = Attempt("x", "a", 10 * checks.SECOND, ended_at=ended_at * checks.SECOND, state=state)
    return Run("r1", "default", "locked", 1, 0, "", jobs={"main": JobRun("main", state, attempts=[attempt])})


def test_a_killed_job_counts_for_as_long_as_it_was_seen_alive(tmp_path):
    old, new = "x a locked main r1", "y b locked main r2"
    assert not list(checks.within_limits(sightings(tmp_path, f"start {old}", f"alive {old}", f"start {new}")))
    [violation] = checks.within_limits(sightings(tmp_path, f"start {old}", f"start {new}", f"alive {old}"))
    assert violation.startswith("2 runs of locked at once")


def test_a_second_start_and_a_finish_without_an_end_are_violations(tmp_path):
    start, end = "start x a locked main r1", "end x a locked main r1"
    for lines, count in [((start, end), 0), ((start, end, start, end), 1), ((start,), 1)]:
        assert len(list(checks.at_most_once([run_of("finished")], sightings(tmp_path, *lines)))) == count


def test_a_firing_starts_again_in_another_run_only_after_a_continue(tmp_path):
    seen = sightings(tmp_path, "start x a tick main r1", "start y a tick main r2")
    for word, line, count in [("continue", 1, 0), ("continue", 0, 1), ("continue", 2, 1), ("done", 1, 1)]:
        loss = Loss(Moment(0, 0), Moment(1, 2), answers={"r2": Answer(word, line, "tick", DUE)})
        assert len(list(checks.at_most_once([], seen, [loss]))) == count


def test_only_harm_to_its_own_node_at_the_time_excuses_an_unknown_job():
    def excused(*fault):
        return not list(checks.no_failure_without_cause([run_of("unknown")], [Fault(*fault)]))

    assert excused("kill-worker", "a", 12, 14)
    assert not excused("kill-worker", "b", 12, 14)
    assert not excused("kill-worker", "a", 21, 22)
    assert not excused("kill-pool-process", "a", 12, 14)
    assert not excused("flush-redis", None, 12, 14)


def test_a_lost_submission_and_a_lost_firing_are_violations():
    begins, ends = (datetime.fromtimestamp(second, UTC) for second in (0, 1))
    load = SimpleNamespace(acknowledged=["r9"], in_doubt=0, ids_by_key={}, begins=begins, ends=ends)
    assert list(checks.one_run_each([Run("r1", "default", "tick", 1, 0, "", trigger="second")], load)) == [
        "The acknowledged submission r9 has no run.",
        "The firing of tick-locked at 0 has 0 runs.",
    ]
