"""What runs inside a job's Python process.

That may be any Python from 3.9 on, with nothing of jobnet's installed. So these modules, `runners.outcome` and
`jobnet_worker.work` import only the standard library, and Celery for the user's app. `http` alone always runs in the
worker's own Python.
"""
