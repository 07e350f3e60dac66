"""One tenant's forecast, with as many of the others as it can afford.

All tenants share the nodes, so all should take part. But no tenant's load may get another's forecast refused, so when
the others are too much, it is played again without the busiest, and says so.
"""

import time
from collections import Counter
from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from itertools import accumulate

from jobnet.errors import BadInput
from jobnet.simulation.playback import Endless, Playback
from jobnet.timing.instants import Instant

LEAST_RUNS_OF_OTHERS = 20_000
LEFT_OUT = (
    "Other tenants have too much work to play, so the busiest are left out. "
    "Where they share these nodes, runs may start later than shown."
)


class _Crowded(Exception):
    pass


@dataclass
class Allowance:
    tenant: str
    runs: int
    """The tenant's own."""
    seconds: float | None = None
    """Of this thread's processor time."""
    _began: float = field(default_factory=lambda: time.thread_time())

    @property
    def runs_of_others(self) -> int:
        return max(2 * self.runs, LEAST_RUNS_OF_OTHERS)

    def play(
        self,
        start: Callable[[Collection[str]], Playback],
        live: Counter[str],
        until: Instant,
        progress: Callable[[float], None] | None = None,
    ) -> tuple[Playback, Instant]:
        """`start` makes a playback without some tenants, and `live` counts each one's runs. Returns how far it got."""
        left_out = self._busiest(live, self.runs_of_others)
        while True:
            playback = start(left_out)
            try:
                reached = self._try(playback, until, progress)
            except _Crowded:
                left_out |= self._busiest(playback.work, self._of_others(playback.work) // 10)
            else:
                playback.script.notes += [LEFT_OUT] if left_out else []
                return playback, reached

    def _try(self, playback: Playback, until: Instant, progress: Callable[[float], None] | None) -> Instant:
        began = time.thread_time()

        def check(done: float) -> None:
            now = time.thread_time()
            if self._of_others(playback.made) > self.runs_of_others:
                raise _Crowded
            if self.seconds is not None:
                # Judged early by its pace, so that there is time left to start again.
                spent, room = now - began, self.seconds - (began - self._began)
                if spent > room / 10 and spent > done * room * 0.6 and self._mostly_others(playback):
                    raise _Crowded
                if now - self._began > self.seconds:
                    raise BadInput(f"That forecast takes more than {self.seconds:g} s; choose a shorter period.")
            if progress:
                progress(done)

        try:
            return playback.play(until, check, lambda: playback.made[self.tenant] >= self.runs)
        except Endless:
            if self._mostly_others(playback):
                raise _Crowded from None
            raise

    def _of_others(self, counts: Counter[str]) -> int:
        return counts.total() - counts[self.tenant]

    def _mostly_others(self, playback: Playback) -> bool:
        return self._of_others(playback.work) > playback.work[self.tenant]

    def _busiest(self, counts: Counter[str], room: int) -> set[str]:
        """The fewest other tenants without whom the rest count no more than `room`."""
        others = sorted((count, name) for name, count in counts.items() if name != self.tenant)
        totals = accumulate(count for count, _ in others)
        return {name for (_, name), total in zip(others, totals, strict=True) if total > room}
