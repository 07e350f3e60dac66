import logging
import os
import time
from contextlib import suppress
from datetime import date
from pathlib import Path
from uuid import UUID

import pydantic
from billiard import current_process
from celery import Task, shared_task
from celery.exceptions import Ignore, Reject, SoftTimeLimitExceeded
from celery.utils.log import get_task_logger
from celery.worker.request import Request
from celery_once import QueueOnce
from celery_singleton import Singleton
from django.db import connection

from depot import note
from jobnet_worker import JobError


class Noted(Task):
    def before_start(self, task_id, args, kwargs):
        request = self.request
        note("start", id=task_id, task=self.name, args=list(args), kwargs=kwargs, retries=request.retries)

    def on_failure(self, error, *_):
        note("on_failure", error=type(error).__name__)

    def after_return(self, state, *_):
        note("after_return", state=state)


def task(**options):
    return shared_task(base=Noted, bind=True, **options)


def query(sql):
    with connection.cursor() as cursor:
        cursor.execute(sql)
        return {"answer": cursor.description and cursor.fetchone()[0]}


@task()
def run_query(self, sql):
    return query(sql)


@task()
def describe(self):
    request = self.request
    logging.getLogger("depot.plain").info("from a plain logger")
    get_task_logger(__name__).info("from the task logger")
    same = {name: getattr(request, name) for name in ("delivery_info", "hostname", "is_eager", "parent_id", "task")}
    return {**same, "is_root": request.root_id == request.id, "zone": time.tzname[0]}


@task()
def fails(self):
    raise LookupError("no such order")


@task()
def large(self):
    self.update_state(state="PROGRESS")
    return {str(number): "x" * 100 for number in range(1000)}


@task()
def retries(self, word="first"):
    if self.request.retries < 2:
        raise self.retry(kwargs={"word": "again"}, countdown=0)
    return {"word": word}


@task(autoretry_for=(KeyError,), max_retries=1, default_retry_delay=0)
def retries_in_vain(self):
    raise KeyError("gone")


@task(acks_late=True)
def requeues(self):
    if not self.request.delivery_info["redelivered"]:
        raise Reject("busy", requeue=True)
    return {"redelivered": True}


@task()
def rejects(self):
    raise Reject("unfit")


@task()
def ignores(self):
    self.update_state(state="SUCCESS", meta="its own")
    raise Ignore


@task()
def replaces(self):
    return self.replace(where.s())


@task()
def where(self):
    return {"on": os.environ["DEPOT_RUNS_ON"]}


@task(soft_time_limit=0.2, time_limit=30)
def soft(self):
    try:
        time.sleep(60)
    except SoftTimeLimitExceeded:
        return {"interrupted": True}


@task(time_limit=0.5)
def hard(self):
    time.sleep(60)


@task()
def dies(self):
    os._exit(3)


@task(rate_limit="4/s")
def limited(self):
    note("at", time=time.time())


@task(rate_limit="1/h")
def hourly(self):
    pass


@task()
def sleeps(self):
    time.sleep(60)


@shared_task
def nothing():
    note("nothing")


@task(ignore_result=True)
def unheard(self, force=False):
    return {"was": repr(force)}


class Watchful(Request):
    def on_timeout(self, soft, timeout):
        note("on_timeout", soft=soft, timeout=timeout, task=self.task.name)
        super().on_timeout(soft, timeout)


@task(soft_time_limit=0.3, time_limit=1, Request=Watchful)
def ignores_its_limits(self):
    with suppress(SoftTimeLimitExceeded):
        time.sleep(60)
    time.sleep(60)


@task()
def describes_its_process(self):
    return {
        "has_index": isinstance(current_process().index, int),
        "is_canonical": str(UUID(self.request.id)) == self.request.id,
    }


class Order(pydantic.BaseModel):
    id: int


@task(pydantic=True)
def takes_a_model(self, order: Order):
    if not self.request.retries:
        raise self.retry(countdown=0)
    return {"got": repr(order)}


@task()
def takes_a_path(self, path: Path):
    if self.request.retries < 2:
        raise self.retry(countdown=0, kwargs={"path": path} if self.request.retries else None)
    return {"got": type(path).__name__}


@task()
def doubles(self, n):
    return n * 2


@task()
def gives_up(self):
    raise JobError("for good", retry=False)


@shared_task(ignore_result=True)
def streams():
    yield note("ran")


def hold(gate):
    note("holding", gate=gate)
    while not os.path.exists(gate):
        time.sleep(0.05)
    return {"on": os.environ["DEPOT_RUNS_ON"]}


@shared_task(base=Singleton)
def singleton(gate, day: date | None = None):
    assert os.environ["DEPOT_RUNS_ON"] == "celery" or not isinstance(day, str)
    return hold(gate)


@shared_task(base=QueueOnce, once={"graceful": True})
def once(gate):
    return hold(gate)


@shared_task(base=QueueOnce)
def strictly_once(gate):
    return hold(gate)


@shared_task(base=Singleton, bind=True)
def retries_later(self):
    raise self.retry(countdown=600)


@task(autoretry_for=(Exception,), default_retry_delay=0)
def retries_anything(self):
    raise JobError("for good", retry=False)


@task()
def loses_its_backend(self):
    def fail_once(*_, **__):
        del self.backend.store_result
        raise ConnectionError("The backend is away")

    self.backend.store_result = fail_once
    return {"rows": 3}


def count_models():
    """A plain function, for `call` jobs."""
    from django.apps import apps

    logging.getLogger("depot.plain").info("counting")
    return {"models": len(apps.get_models())}
