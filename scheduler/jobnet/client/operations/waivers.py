"""Letting work go on without a run of a business date."""

from datetime import date

from jobnet.client.arguments import Key, Name, When, Words
from jobnet.client.operation import operation
from jobnet.definitions.params import Params


@operation("POST", "waivers/{subject}", "operator", changes="named")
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
    carried it out; if none is up, it acts when one starts. To say it again changes nothing.
    """


@operation("POST", "done/{subject}", "operator", changes="named")
def done(
    subject: Name,
    *,
    date: Words | date | None = None,
    params: Params | None = None,
    at: When | None = None,
    cascade: bool = False,
    comment: Words | None = None,
    key: Key | None = None,
) -> bool:
    """Record that the work of a run, or that `date` of a jobnet, was done elsewhere, now or `at` an earlier time.

    It counts as a success, and executes nothing. `params` choose one value of the jobnet's `lock`. With `cascade` it
    fires the triggers that follow the jobnet. Returns whether a scheduler has carried it out; if none is up, it acts
    when one starts.
    """
