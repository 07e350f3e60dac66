"""A Celery app whose workers may be nodes."""

import os
import time

from celery import Celery, signals
from celery_singleton import Singleton

import jobnet_worker

app = Celery("fleet", broker=os.environ["FLEET_BROKER"], backend=os.environ["FLEET_BROKER"])
app.conf.update(
    broker_connection_retry_on_startup=True, worker_soft_shutdown_timeout=float(os.environ.get("FLEET_SOFT", 0))
)
app.conf.singleton_backend_url = os.environ["FLEET_BROKER"].replace("redis+socket", "unix")
jobnet_worker.install(app)


@signals.worker_ready.connect
def note_ready(**_):
    with open("ready", "a") as notes:
        print(os.getpid(), file=notes)


@app.task(base=Singleton)
def alone(gate):
    return hold(gate)


@app.task
def hold(gate=None):
    if gate:
        open(f"{gate}.waiting", "w").close()
    while gate and not os.path.exists(gate):
        time.sleep(0.05)
    return {"is_job": "JOBNET_RUN" in os.environ, "has_url": "JOBNET_REDIS_URL" in os.environ}
