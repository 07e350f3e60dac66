"""The runs that have started and not ended, by id."""

from collections.abc import Callable

from jobnet.engine.memory.active import Active


class ActiveRuns(dict[str, Active]):
    """To look a run up wakes it if it rests. To go through them leaves out those that do."""

    def __init__(self) -> None:
        self.wake: Callable[[str, int], Active] | None = None
        """Makes a run's `Active` again, with its tick. Without it none rests."""
        self.resting: dict[str, int] = {}
        self.may_rest: set[str] = set()

    def __missing__(self, run_id: str) -> Active:
        tick = self.resting.pop(run_id)
        assert self.wake
        self.may_rest.add(run_id)
        return self.wake(run_id, tick)

    def get(self, run_id: str) -> Active | None:  # type: ignore[override]
        return self[run_id] if run_id in self or run_id in self.resting else None

    def awake(self, run_id: str) -> Active | None:
        return super().get(run_id)

    def rest(self, active: Active) -> None:
        del self[active.run.id]
        self.resting[active.run.id] = active.tick
