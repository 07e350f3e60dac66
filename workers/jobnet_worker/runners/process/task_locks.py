"""Tasks that decide for themselves whether to be sent, as those of celery-singleton and celery-once do.

They take a lock in their own `apply_async`, and free it in a hook after any execution. So a job's task goes through
that method too, and runs only if the method gets as far as Celery's own.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import celery

_REFUSALS = ("AlreadyQueued", "DuplicateTaskError")
"""What those two raise, where they are told to, in place of returning another call's result."""


def has_its_own_way(task: Any) -> bool:
    return type(task).apply_async is not celery.Task.apply_async


def is_a_singleton(task: Any) -> bool:
    """celery-singleton makes its lock's name from the arguments, with the standard library's JSON."""
    return hasattr(type(task), "singleton_backend")


def free_lock(task: Any, args: Any, kwargs: Any) -> None:
    """For a call that has the lock, and has ended in a way for which Celery calls none of the task's hooks."""
    if is_a_singleton(task):
        task.release_lock(task_args=args, task_kwargs=kwargs)
    elif hasattr(type(task), "once_backend") and not task.unlock_before_run():
        task.once_backend.clear_lock(task.get_key(args, kwargs))


class Offer:
    """One call of a task's `apply_async`."""

    def __init__(self, task: Any, args: Any, kwargs: Any, send: bool, **options: Any) -> None:
        """Without `send`, the message that would be sent is only noted."""
        self.taken: dict[str, Any] | None = None
        """The arguments and options that reached Celery. None if the task held the message back."""
        base: Any = celery.Task
        publish: Callable[..., Any] = base.apply_async

        def apply_async(
            sender: Any, args: Any = None, kwargs: Any = None, task_id: Any = None, *rest: Any, **more: Any
        ) -> Any:
            if sender is task and self.taken is None:
                self.taken = {**more, "args": list(args or ()), "kwargs": kwargs or {}, "task_id": task_id}
                if not send:
                    return task.AsyncResult(task_id or options["task_id"])
            return publish(sender, args, kwargs, task_id, *rest, **more)

        base.apply_async = apply_async
        try:
            self.result = task.apply_async(args, kwargs, **options)
            self.holder: str | None = getattr(self.result, "id", None)
            """The id of the call that has the lock, if that is known."""
        except Exception as error:
            if type(error).__name__ not in _REFUSALS:
                raise
            self.holder = getattr(error, "task_id", None)
        finally:
            base.apply_async = publish

    @property
    def refusal(self) -> str:
        holder = self.holder
        return f"The task held itself back, since {f'its call {holder}' if holder else 'another call'} has its lock."
