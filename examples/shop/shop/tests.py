"""`python manage.py test` runs these, with no scheduler, worker or Redis."""

from email.message import Message
from unittest import mock
from urllib.error import HTTPError

from django.test import TestCase

from jobnet import testing
from shop import flows
from shop.models import Note, Order


class ShopTest(TestCase):
    fixtures = ("sample",)

    def test_statements_fall_back_on_the_standard_rate(self) -> None:
        Order.objects.create(customer_id=1, total=10)
        with mock.patch("shop.flows.todays_rate", side_effect=ConnectionError):
            run = testing.run(flows.statements)
        assert run.state == "warning"
        assert run.jobs["total"].outputs == {"amount": "20.00"}

    def test_a_charge_that_is_refused_is_tried_again(self) -> None:
        Order.objects.create(customer_id=1, total=10)
        refusal = HTTPError("", 429, "Too Many Requests", Message(), None)
        refusal.headers["Retry-After"] = "1"
        with mock.patch("shop.flows.urlopen", side_effect=[refusal, mock.Mock(), mock.Mock()]):
            run = testing.run([flows.bill_all, flows.bill_one], skip_waits=True)
        assert run.state == "finished"
        assert Note.objects.latest("id").text == "Took 10.00 from 2 customers"

    def test_a_product_is_indexed_by_its_name(self) -> None:
        assert testing.run(flows.reindex, params={"product": 1}).state == "finished"
        assert Note.objects.get().text == "Indexed Teapot"

    def test_a_purchase_submits_an_invoice_and_a_reminder(self) -> None:
        with testing.isolated([flows.invoice, flows.remind]) as jobs:
            order = self.client.post("/customers/1/buy", {"product": 1}).json()["order"]
            assert [run.params for run in jobs.runs("invoice")] == [{"order": str(order)}]
            assert [run.reason for run in jobs.runs("remind")] == ["not_due"]
