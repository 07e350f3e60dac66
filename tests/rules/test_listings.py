"""A listing of any size is taken a step's budget at a time."""

from jobnet.definitions.reader import read
from jobnet.engine.core import Engine
from jobnet.engine.inputs.file_triggers import FILES_IN_A_TURN
from jobnet.engine.messages import STEP_SIZE, FilesSeen, Inputs, NodeChanged
from jobnet.engine.records import Ids, NodeFlags, NodeState, spec_of
from jobnet.simulation.memory import MemoryFacts

NOW = 1_800_000_000_000_000


def test_100_000_new_files_are_taken_within_the_budget_and_delay_no_other_tenant():
    def document(tenant):
        trigger = {"events": {"any": [{"file": f"/{tenant}/*"}]}}
        return {"tenant": tenant, "jobnets": {"net": {"triggers": {"t": trigger}, "jobs": {"main": {"run": "work"}}}}}

    facts = MemoryFacts()
    facts.apply(read([document("large"), document("small")]), NOW)
    engine = Engine(facts, Ids(), NOW, [NodeChanged(spec_of("a", NodeFlags()), NodeState.UP)], [])
    listings = [
        FilesSeen("a", f"/{tenant}/*", [(f"/{tenant}/{number}", "1-1", NOW) for number in range(count)])
        for tenant, count in (("large", 100_000), ("small", 1))
    ]
    changes = engine.step(NOW, Inputs(reports=listings))
    assert {run.tenant for run in changes.runs.values()} == {"large", "small"}
    while True:
        assert len(changes.runs) + len(changes.known_files) <= STEP_SIZE + 2 * FILES_IN_A_TURN
        facts.commit(changes)
        if engine.next_wake() is None:
            break
        changes = engine.step(NOW, Inputs())
    assert len({run.params["file"] for run in facts.runs.values()}) == len(facts.runs) == 100_001
