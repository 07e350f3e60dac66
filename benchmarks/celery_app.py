"""The user's app for jobnet's `task` jobs."""

from celery import Celery

from benchmarks.starts import record

app = Celery("bench", broker="memory://")
app.task(name="job")(record)
