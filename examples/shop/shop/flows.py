"""All the shop's jobnets. `jobnet apply shop/flows.py` stores them."""

import json
from collections.abc import Iterable
from datetime import date
from decimal import Decimal
from pathlib import Path
from urllib.error import HTTPError
from urllib.request import urlopen

from django.conf import settings
from django.db.models import Sum

from jobnet import Jobnet
from jobnet_worker import JobError
from shop import tasks
from shop.models import Customer, Note, Order, Product


def spent_by(customer: int) -> Decimal:
    spent: Decimal = Order.objects.filter(customer=customer).aggregate(sum=Sum("total", default=0))["sum"]
    return spent


invoice = Jobnet("invoice", expects={"order": "int"}, overlap="allow")
invoice.job(tasks.send_invoice, retries=3)

remind = Jobnet("remind", expects={"order": "int"}, overlap="allow", keep="30d")
remind.job(tasks.send_reminder)


reindex = Jobnet("reindex", expects={"product": "int"}, lock="{product}", keep="1d")


@reindex.job
async def index(product: int) -> None:
    found = await Product.objects.aget(id=product)
    await Note.objects.acreate(text=f"Indexed {found.name}")


sync = Jobnet("sync", expects={"customer": "int"}, lock="{customer}", resources={"crm": "10/m"}, keep="7d")


@sync.job(uses="crm")
def push_to_crm(customer: int) -> None:
    Note.objects.create(text=f"Told the CRM about {Customer.objects.get(id=customer).name}")


# It has no trigger here: each customer sets a schedule of their own.
report = Jobnet("report", expects={"customer": "int"}, lock="{customer}", keep="30d")


@report.job
def mail_report(customer: int) -> None:
    Note.objects.create(text=f"Customer {customer} has {Order.objects.filter(customer=customer).count()} orders")


statements = Jobnet(
    "statements", timezone="Europe/Paris", triggers={"nightly": {"cron": "0 4 * * *"}}, params={"rate_file": "rate.txt"}
)


@statements.job(timeout="5s")
def todays_rate(rate_file: Path) -> dict[str, Decimal]:
    try:
        return {"rate": Decimal(rate_file.read_text())}
    finally:  # Also after the timeout.
        Note.objects.create(text="Looked for today's rate")


@statements.job(recovers=todays_rate)
def standard_rate() -> dict[str, Decimal]:
    return {"rate": Decimal(2)}


@statements.job(after=todays_rate)
def customers() -> Iterable[int]:
    ids: Iterable[int] = Customer.objects.order_by("id").values_list("id", flat=True)
    return ids


@statements.job(after=customers, for_each="customers", item="customer", agent="*", max_parallel=10)
def statement(customer: int, rate: Decimal) -> Decimal:
    Note.objects.create(text=f"Draft for customer {customer}")
    return spent_by(customer) * rate


@statements.job(after=statement)
def total(statement: list[Decimal], business_date: date) -> dict[str, Decimal]:
    amount = sum(statement, Decimal(0))
    Note.objects.create(text=f"Statements of {business_date}: {amount}")
    return {"amount": amount}


@statements.job(after=total, always=True)
def remove_drafts() -> None:
    Note.objects.filter(text__startswith="Draft").delete()


bill_one = Jobnet(
    "bill-one",
    expects={"customer": "int"},
    lock="{customer}",
    resources={
        "account": {"limit": 1, "per": "customer"},
        "charges": {"limit": "10/m", "per": "customer"},
        "provider": "5/s",
    },
)


@bill_one.job(uses=["account", "charges", "provider"], retries=3)
def charge(customer: int) -> dict[str, Decimal]:
    amount = spent_by(customer)
    body = json.dumps({"customer": customer, "amount": str(amount)})
    try:
        urlopen(settings.PROVIDER_URL, body.encode(), timeout=30).close()
    except HTTPError as error:
        if error.code == 429:
            raise JobError("The provider refused the call", retry_in=f"{error.headers['Retry-After']}s") from None
        raise
    return {"amount": amount}


paid = bill_one.add("paid", wait_for={"signal": "paid", "match": "customer"}, after=charge, timeout="7d")


@bill_one.job(after=paid, delay="10s")
def thank(customer: int, amount: Decimal) -> dict[str, Decimal]:
    Note.objects.create(text=f"Thank you, {Customer.objects.get(id=customer).name}")
    return {"amount": amount}  # The outputs of a child's last job are those of the job that submitted it.


bill_all = Jobnet("bill-all")
bill_all.job(customers)
bills = bill_all.add("bills", submit="bill-one", after=customers, for_each="customers", item="customer")


@bill_all.job(after=bills)
def takings(bills: list[dict[str, Decimal]]) -> None:
    Note.objects.create(text=f"Took {sum(bill['amount'] for bill in bills)} from {len(bills)} customers")
