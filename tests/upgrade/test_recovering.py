"""A backup that an earlier release made can be recovered before any scheduler has started on it."""

import pytest

from jobnet.errors import JobnetError
from tests.upgrade.recordings import FIRST_RELEASE, SECOND_RELEASE


@pytest.mark.parametrize("release", [FIRST_RELEASE, SECOND_RELEASE], ids=["first", "second"])
@pytest.mark.parametrize("how", ["resume", "as_copy"])
def test_recover_migrates_it_and_nothing_from_before_starts(released, rig, how):
    rig.jump("13:00")
    with pytest.raises(JobnetError, match="older than this jobnet"):
        rig.client.recover()
    assert rig.client.recover(**{how: True}).live_runs > 0
    started = []
    rig.outputs_of = lambda order: started.append(order) or {}
    rig.play("13:00")
    live = [run for state in ("waiting", "running", "held") for run in rig.client.runs(state=state)]
    assert started == [] and {run.reason for run in live} <= {"in_doubt", "not_due"}
    assert bool(live) == (how == "resume")
