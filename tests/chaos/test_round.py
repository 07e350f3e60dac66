from tests.chaos.faults import KINDS
from tests.chaos.round import play
from tests.conftest import needs_installing


def test_the_invariants_hold_through_each_kind_of_fault(tmp_path):
    with needs_installing():
        findings = play(tmp_path, faults=len(KINDS), runs=300, seed=1, pace=1.5)
    assert findings.broken == {}
    assert {fault.kind for fault in findings.faults if fault.ended} == set(KINDS)
    assert all(loss.answers for loss in findings.losses)
    assert len(findings.sightings) > 300
