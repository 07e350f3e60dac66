"""The states of runs, jobs and nodes, and every move that a run or a job may make between them."""

from enum import StrEnum, auto


class RunState(StrEnum):
    NEW = auto()
    """No scheduler has taken it in: it was just made, or is delayed. Users see `waiting`."""
    WAITING = auto()
    RUNNING = auto()
    HELD = auto()
    FINISHED = auto()
    WARNING = auto()
    ERROR = auto()
    CANCELLED = auto()
    SKIPPED = auto()
    MISSED = auto()


class Phase(StrEnum):
    """A job's state, in more detail than users see."""

    IDLE = auto()
    TIMED = auto()
    """It awaits its offset or a retry."""
    LISTENING = auto()
    HELD = auto()
    QUEUED = auto()
    SENT = auto()
    """A node has been given an order for it."""
    RUNNING = auto()
    NESTED = auto()
    """The jobs inside it, or its child run, are under way."""
    FINISHED = auto()
    WARNING = auto()
    ERROR = auto()
    UNKNOWN = auto()
    PASSED = auto()
    CANCELLED = auto()


class Origin(StrEnum):
    FIRING = auto()
    SUBMISSION = auto()
    BACKFILL = auto()


class Reason(StrEnum):
    """Why a run waits, or never started."""

    OVERLAP = auto()
    NO_SLOT = auto()
    EXCLUDED = auto()
    COALESCED = auto()
    SCHEDULER_DOWN = auto()
    DONE = auto()
    PREVIOUS = auto()
    OPERATOR = auto()
    NOT_DUE = auto()
    PAUSED = auto()
    IN_DOUBT = auto()
    """The database has gone back, so the run may have been made already. Only this reason outlasts a start."""


class NodeState(StrEnum):
    UP = auto()
    DRAINING = auto()
    """It finishes the runs that it hosts."""
    STOPPING = auto()
    """It finishes only its running jobs."""
    UNFIT = auto()
    """It cannot start jobs, for now."""
    SILENT = auto()
    """It may yet come back."""
    DOWN = auto()


LIVE = (RunState.WAITING, RunState.RUNNING, RunState.HELD)
SUCCEEDED = (RunState.FINISHED, RunState.WARNING)
JOB_SUCCEEDED = (Phase.FINISHED, Phase.WARNING)
FAILED = (Phase.ERROR, Phase.UNKNOWN)
IN_FLIGHT = (Phase.SENT, Phase.RUNNING)
ENDED_JOB = frozenset({*JOB_SUCCEEDED, *FAILED, Phase.PASSED, Phase.CANCELLED})

SHOWN_AS = {
    **dict.fromkeys((Phase.IDLE, Phase.TIMED, Phase.LISTENING), "pending"),
    Phase.SENT: "queued",
    Phase.NESTED: "running",
}
URGENT_FIRST = (
    "unknown",
    "error",
    "held",
    "running",
    "warning",
    "queued",
    "pending",
    "cancelled",
    "passed",
    "finished",
)
"""Jobs' states as users see them."""

_OUTCOMES = {*SUCCEEDED, RunState.ERROR, RunState.CANCELLED}
_DROPPED = {RunState.SKIPPED, RunState.MISSED, RunState.CANCELLED, RunState.ERROR}

RUN_MOVES: dict[RunState, set[RunState]] = {
    RunState.NEW: {RunState.WAITING, *_DROPPED},
    # A firing that an operator moves to later is delayed again.
    RunState.WAITING: {RunState.RUNNING, RunState.NEW, *_DROPPED},
    RunState.RUNNING: {RunState.HELD, *_OUTCOMES},
    RunState.HELD: {RunState.RUNNING, *_OUTCOMES},
    # A `mark` changes the outcome, and a rerun waits its turn again.
    **{state: {RunState.WAITING, *_OUTCOMES} for state in (*SUCCEEDED, RunState.ERROR)},
    # The rerun of a run that is not yet due is delayed again.
    **{state: {RunState.WAITING, RunState.NEW} for state in (RunState.CANCELLED, RunState.SKIPPED, RunState.MISSED)},
}

_BEGUN = {Phase.LISTENING, Phase.QUEUED, Phase.NESTED}
_BY_COMMAND = {Phase.IDLE, *ENDED_JOB}
"""A job that no worker has can be rerun, marked or cancelled."""
_ATTEMPT_OVER = {Phase.TIMED, *ENDED_JOB} - {Phase.PASSED}

JOB_MOVES: dict[Phase, set[Phase]] = {
    Phase.IDLE: {Phase.HELD, Phase.TIMED, *_BEGUN, *ENDED_JOB},
    Phase.HELD: {Phase.TIMED, *_BEGUN, *_BY_COMMAND},
    Phase.TIMED: {Phase.HELD, *_BEGUN, *_BY_COMMAND},
    Phase.LISTENING: {Phase.HELD, Phase.TIMED, *_BY_COMMAND},
    Phase.QUEUED: {Phase.HELD, Phase.SENT, Phase.NESTED, *_BY_COMMAND},
    Phase.SENT: {Phase.RUNNING, Phase.QUEUED, *_ATTEMPT_OVER},
    # A node that finds that it cannot start a job gives it back, though it may have reported that it began to try.
    Phase.RUNNING: {Phase.QUEUED, *_ATTEMPT_OVER},
    Phase.NESTED: _BY_COMMAND,
    **{phase: {Phase.NESTED, *_BY_COMMAND} for phase in ENDED_JOB},
}


class IllegalMove(Exception):
    """A defect of the engine. The record is set aside rather than stored in a state that no rule expects."""
