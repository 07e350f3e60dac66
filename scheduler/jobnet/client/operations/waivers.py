"""Letting work go on without a business date."""

from datetime import date

from jobnet.client.arguments import Key, Name, Words
from jobnet.client.operation import operation
from jobnet.definitions.params import Params


@operation("POST", "waivers/{subject}", "operator")
def waive(
    subject: Name,
    *,
    date: Words | date | None = None,
    params: Params | None = None,
    comment: Words | None = None,
    key: Key | None = None,
) -> bool:
    """Give up the business date of a run, or that `date` of a jobnet, so that later dates go on.

    Jobs that wait for it end `error`. `params` choose one value of the jobnet's `lock`. Returns whether a scheduler has
    carried it out; if none is up, it acts when one starts.
    """
