from django.db import models


class Customer(models.Model):
    name = models.TextField()


class Product(models.Model):
    name = models.TextField()
    price = models.DecimalField(max_digits=8, decimal_places=2)
    stock = models.IntegerField()


class Order(models.Model):
    customer = models.ForeignKey(Customer, models.CASCADE)
    total = models.DecimalField(max_digits=8, decimal_places=2)
    reminder = models.TextField(help_text="The id of the run that will ask for payment.")


class Note(models.Model):
    """Stands for what a real shop would send out: a mail, a call to its CRM, an entry in its search index."""

    text = models.TextField()
