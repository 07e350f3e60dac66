import os

from celery import Celery

import jobnet_worker

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "shop.settings")
app = Celery("shop")
app.autodiscover_tasks()
jobnet_worker.install(app)
