"""The jobnet worker: a Celery prefork worker that needs Redis only."""


class JobWarning(Exception):
    """Raise this from a `call` or `task` job to end it as `warning`."""
