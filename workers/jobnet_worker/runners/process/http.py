"""`http` jobs. Redirects are not followed, since a secret header would go along."""

import ssl
import time
from contextlib import suppress
from email.utils import parsedate_to_datetime
from functools import cache
from typing import Any

import httpx

from jobnet_worker.runners import load_stamp
from jobnet_worker.runners.outcome import Outcome
from jobnet_worker.work import Http

_trusting_the_system = cache(ssl.create_default_context)
"""httpx on its own trusts only the authorities that it ships with, and so none of a company's."""


def send(request: Http) -> Outcome:
    try:
        with (
            httpx.Client(verify=_trusting_the_system(), timeout=httpx.Timeout(None, connect=30)) as client,
            client.stream(
                request.method,
                request.url,
                headers={name: value.encode() for name, value in request.headers.items()},
                content=request.body,
                json=request.json,
                extensions={"trace": _stamp_the_request},
            ) as response,
        ):
            status = f"{response.status_code} {response.reason_phrase}".strip()
            print(f"HTTP {status}")
            for text in response.iter_text():
                print(text, end="")
    except httpx.LocalProtocolError:
        # Its message quotes the header in a form that masking would not match.
        return Outcome("error", detail="The request is not valid HTTP: a header may hold a line break.")
    except (httpx.HTTPError, httpx.InvalidURL) as error:
        return Outcome("error", detail=f"The request failed: {error or type(error).__name__}.")
    if response.is_success:
        return Outcome("finished")
    return Outcome("error", detail=f"The server answered {status}.", retry_after=_retry_after(response.headers))


def _stamp_the_request(event: str, about: dict[str, Any]) -> None:
    """Once the connection is made, also through a proxy: the first of a process takes far longer than later ones."""
    if event.endswith(".send_request_headers.started") and about["request"].method != b"CONNECT":
        load_stamp.write()


def _retry_after(headers: httpx.Headers) -> str | None:
    """The header is a number of seconds, or a time by the server's clock."""
    text = headers.get("retry-after", "").strip()
    if text.isdecimal():
        return f"{text}s"
    with suppress(ValueError, TypeError):
        now = parsedate_to_datetime(headers["date"]).timestamp() if "date" in headers else time.time()
        return f"{max(parsedate_to_datetime(text).timestamp() - now, 0):f}s"
    return None
