"""The node as a part of a Celery worker: the user's own, or that of `jobnet worker`, whose app has no tasks.

A bootstep runs the node in a process of its own. Its heartbeat therefore goes on whatever Celery's event loop, pool and
broker do, and its slots are forked from a process that has loaded neither Celery nor the app. No job passes through
Celery, which only starts and stops the node and shows it to Flower and `inspect`.

`install` runs wherever the app is imported, also in a job's own Python. So `steps` and `flags` import only Celery until
a worker is given `--jobnets`.
"""
