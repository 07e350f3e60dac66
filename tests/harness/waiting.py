"""Waiting for a condition, with a deadline."""

import time


def until(condition, seconds=60, what=None, every=0.03):
    """The condition's first truthy value."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise AssertionError(f"Still not true after {seconds} s: {what or condition}")
        time.sleep(every)
    return value
