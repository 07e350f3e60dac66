"""What maintenance windows do to firings."""

from jobnet.definitions.compiled import Trigger
from jobnet.engine.memory.state import State
from jobnet.engine.records import Cursor, Run, Window, pausing
from jobnet.engine.timetable.cursors import gap_over
from jobnet.timing.instants import Instant


def drops(state: State, cursor: Cursor, trigger: str, first: Instant, last: Instant) -> bool:
    """Whether a window without catch-up takes a firing that is due at any time from `first` to `last`."""
    windows = state.facts.overrides.windows((cursor.tenant, cursor.jobnet))
    return bool(windows) and gap_over(pausing(windows, trigger), first, last) is not None


def _catching_up(state: State, run: Run) -> list[Window]:
    windows = state.facts.overrides.windows(run.jobnet_key)
    return [each for each in windows if each.catch_up and each.trigger in (None, run.trigger)]


def caught(state: State, run: Run, trigger: Trigger) -> bool:
    """Whether the firing fell in a window with catch-up, which may be over by now."""
    last = max(run.scheduled_at + trigger.jitter, run.not_before or 0)
    return any(each.holds(run.scheduled_at, last) for each in _catching_up(state, run))


def holding(state: State, run: Run, trigger: Trigger) -> Window | None:
    """The window whose end a firing must await. One that falls due in a window also awaits any that adjoins it."""
    window = next((each for each in _catching_up(state, run) if each.holds(state.now, state.now)), None)
    return window if window and caught(state, run, trigger) else None
