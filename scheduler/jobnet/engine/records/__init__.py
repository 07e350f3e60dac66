"""What the engine keeps and the store saves, and the states that these records can be in."""

from jobnet.engine.records.cursors import Cursor, FormerSchedule, Gap
from jobnet.engine.records.dates import (
    WAIVE,
    DateKey,
    DateOutcome,
    DateRecord,
    DateSearch,
    DeadlineCursor,
    DeadlineRecord,
    Entry,
)
from jobnet.engine.records.ids import Ids
from jobnet.engine.records.known_files import KnownFile, KnownFiles, digest_of
from jobnet.engine.records.nodes import HIGHEST_CAP, NodeFlags, NodeSettings, NodeSpec, Tenant, spec_of, why_barred
from jobnet.engine.records.overrides import (
    DateOverrides,
    DueOverrides,
    Effect,
    Identity,
    Override,
    Window,
    move_of,
    pausing,
    skip_of,
)
from jobnet.engine.records.people import SUPPOSED, Involved, Person, Voice, Vote
from jobnet.engine.records.runs import (
    NOT_LOOKED_AT,
    Attempt,
    Blocker,
    Expansion,
    Item,
    JobnetKey,
    JobOverride,
    JobRun,
    Jobs,
    QueueKey,
    Recovery,
    Redo,
    Run,
    Success,
    Version,
    Waiting,
)
from jobnet.engine.records.states import (
    ENDED_JOB,
    FAILED,
    IN_FLIGHT,
    JOB_SUCCEEDED,
    LIVE,
    SHOWN_AS,
    SUCCEEDED,
    URGENT_FIRST,
    NodeState,
    Origin,
    Phase,
    Reason,
    RunState,
)
from jobnet.engine.records.unpaired import HeldEvent, Unpaired
