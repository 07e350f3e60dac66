"""The scheduler process: lease, loop, locks, dispatch and reports."""
