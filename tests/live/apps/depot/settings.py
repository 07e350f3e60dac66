import os

from psycopg.conninfo import conninfo_to_dict

_database = conninfo_to_dict(os.environ["DEPOT_DATABASE"])
SECRET_KEY = "for tests only"
TIME_ZONE = "Asia/Tokyo"
INSTALLED_APPS = ["django.contrib.contenttypes", "django.contrib.auth", "depot"]
DATABASES = {
    "default": {
        "ENGINE": "django.db.backends.postgresql",
        "NAME": _database["dbname"],
        "USER": _database["user"],
        "HOST": _database["host"],
    }
}
CELERY_BROKER_URL = CELERY_RESULT_BACKEND = os.environ["DEPOT_REDIS"]
CELERY_TASK_ROUTES = {"depot.tasks.describe": {"queue": "reports"}}
CELERY_WORKER_MAX_TASKS_PER_CHILD = 25
