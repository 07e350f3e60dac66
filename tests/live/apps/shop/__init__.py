"""A small Django project with a Celery app, laid out as Celery's guide to Django has it."""
