"""For Django projects whose database is not jobnet's."""

import copy
from functools import cache
from typing import TYPE_CHECKING, Any, TypedDict, Unpack

from django.db import transaction

from jobnet.client import Client
from jobnet.definitions.names import check_params

if TYPE_CHECKING:
    from datetime import date, datetime, timedelta


class SubmitOptions(TypedDict, total=False):
    key: str | None
    business_date: "str | date | None"
    delay: "str | timedelta | None"
    at: "str | datetime | date | None"
    debounce: str | None
    again: bool
    priority: int | None
    comment: str | None


@cache
def _default_client() -> Client:
    return Client()


def submit_on_commit(
    jobnet: str,
    params: dict[str, Any] | None = None,
    *,
    client: Client | None = None,
    using: str | None = None,
    robust: bool = False,
    **options: Unpack[SubmitOptions],
) -> None:
    """`Client.submit`, once the current transaction has committed; never if it rolls back, and at once outside one.

    `using` and `robust` are those of `transaction.on_commit`. Arguments that cannot be right are refused now.
    """
    submitter, values = client or _default_client(), copy.deepcopy(check_params(params or {}))
    Client.submit.check({"jobnet": jobnet, **options})

    def submit() -> None:
        submitter.submit(jobnet, values, **options)

    transaction.on_commit(submit, using=using, robust=robust)
