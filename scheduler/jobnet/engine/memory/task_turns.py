"""The jobs that a Celery task's `rate_limit` has sent back to wait, in line for each task and node.

The node alone decides when a task may start. These lines only keep its jobs from all coming back at once, so a leader
that has lost them loses nothing.
"""

from collections.abc import Hashable

from jobnet.engine.records import JobRun, Phase
from jobnet.timing.instants import Duration, Instant


class TaskTurns:
    def __init__(self) -> None:
        self._lines: dict[Hashable, list[tuple[JobRun, Instant]]] = {}

    def join(self, line: Hashable, job: JobRun, earliest: Instant, spacing: Duration) -> Instant:
        """Returns the job's turn, which follows that of the last job that still waits for its own."""
        waiting = self._lines.setdefault(line, [])
        while waiting and not _still_waits(*waiting[-1]):
            waiting.pop()
        if waiting and not _still_waits(*waiting[len(waiting) // 2]):
            waiting[:] = [each for each in waiting if _still_waits(*each)]
        turn = max(earliest, waiting[-1][1] + spacing) if waiting else earliest
        waiting.append((job, turn))
        return turn


def _still_waits(job: JobRun, turn: Instant) -> bool:
    return job.phase == Phase.TIMED and job.at == turn
