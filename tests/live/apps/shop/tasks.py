import time

from celery import Task, shared_task
from django.contrib.auth.models import Group
from django.core.management import call_command


@shared_task
def add(x, y):
    return {"sum": x + y}


@shared_task(bind=True, max_retries=3)
def flaky(self, failures, note="first"):
    if self.request.retries < failures:
        raise self.retry(exc=ConnectionError("not yet"), countdown=0.1, kwargs={"failures": failures, "note": "again"})
    return {"retries": self.request.retries, "note": note}


class Reporting(Task):
    def on_failure(self, error, *_):
        print(f"on_failure saw {type(error).__name__}")


@shared_task(base=Reporting, autoretry_for=(KeyError,), max_retries=1, default_retry_delay=0)
def automatic():
    raise KeyError("gone")


@shared_task
def add_group(name):
    call_command("migrate", verbosity=0)
    Group.objects.create(name=name)
    return {"groups": Group.objects.count()}


@shared_task(soft_time_limit=0.2)
def slow():
    time.sleep(60)
