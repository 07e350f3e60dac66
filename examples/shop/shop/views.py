from django.db import connection, transaction
from django.db.models import F
from django.http import HttpRequest, JsonResponse
from django.urls import path

from jobnet import AsyncClient, BadInput, Client
from shop.models import Order, Product
from shop.tasks import send_receipt

client, async_client = Client(), AsyncClient()


class SoldOut(Exception):
    pass


def buy(request: HttpRequest, customer: int) -> JsonResponse:
    product = Product.objects.get(id=request.POST["product"])
    try:
        with transaction.atomic():
            order = Order.objects.create(customer_id=customer, total=product.price)
            client.submit("invoice", {"order": order.id}, connection=connection)
            order.reminder = client.submit("remind", {"order": order.id}, delay="3d", connection=connection).id
            order.save()
            if not Product.objects.filter(id=product.id, stock__gt=0).update(stock=F("stock") - 1):
                raise SoldOut  # Both runs roll back with the order.
    except SoldOut:
        return JsonResponse({"error": "It is sold out."}, status=409)
    return JsonResponse({"order": order.id})


def pay(request: HttpRequest, order: int) -> JsonResponse:
    reminder = client.show(Order.objects.get(id=order).reminder)
    if reminder.state == "waiting":
        client.cancel(reminder.id, comment="Paid")
    send_receipt.delay(order)
    return JsonResponse({})


async def rename(request: HttpRequest, product: int) -> JsonResponse:
    await Product.objects.filter(id=product).aupdate(name=request.POST["name"])
    run = await async_client.submit("reindex", {"product": product}, delay="5s", debounce=str(product))
    return JsonResponse({"run": run.id})


async def sync(request: HttpRequest, customer: int) -> JsonResponse:
    run = await async_client.submit("sync", {"customer": customer})
    return JsonResponse({"run": run.id})


def paid(request: HttpRequest, customer: int) -> JsonResponse:
    """A real provider would call this. It may do so before the customer's bill has begun to wait."""
    client.signal("paid", {"customer": customer})
    return JsonResponse({})


def report(request: HttpRequest, customer: int) -> JsonResponse:
    name, zone = f"customer-{customer}", request.POST.get("timezone", "UTC")
    try:
        if not (cron := request.POST.get("cron")):
            client.unschedule("report", name)
            return JsonResponse({"next": None})
        schedule = client.schedule("report", name, cron=cron, timezone=zone, params={"customer": customer})
    except BadInput as error:
        return JsonResponse({"error": str(error)}, status=400)
    return JsonResponse({"next": schedule.next_at})


urlpatterns = [
    path("customers/<int:customer>/buy", buy),
    path("customers/<int:customer>/sync", sync),
    path("customers/<int:customer>/report", report),
    path("customers/<int:customer>/paid", paid),
    path("orders/<int:order>/pay", pay),
    path("products/<int:product>/rename", rename),
]
