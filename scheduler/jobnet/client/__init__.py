"""The Python API. Every client command is a method, which works on the database or over HTTP alike."""

from jobnet.client.administering import Administering
from jobnet.client.capacity import Capacity
from jobnet.client.defining import Defining
from jobnet.client.explaining import Explaining
from jobnet.client.forecasting import Forecasting
from jobnet.client.operating import Operating
from jobnet.client.submitting import Submitting


class Client(Defining, Submitting, Operating, Forecasting, Explaining, Capacity, Administering):
    """`Client(tenant="acme")` reads its settings from the environment; `Client(url=..., token=...)` goes over HTTP."""
