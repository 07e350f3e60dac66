"""Celery tasks that the shop had before it had jobnet."""

from celery import shared_task

from shop.models import Note, Order


@shared_task
def send_invoice(order: int) -> None:
    Note.objects.create(text=f"Invoice for order {order}: {Order.objects.get(id=order).total}")


@shared_task
def send_reminder(order: int) -> None:
    Note.objects.create(text=f"Please pay order {order}")


@shared_task
def send_receipt(order: int) -> None:
    """No jobnet has this one: a view calls its `delay`."""
    Note.objects.create(text=f"Receipt for order {order}")
