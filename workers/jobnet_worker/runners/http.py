"""`http` jobs. Redirects are not followed, since a secret header would go along."""

import logging
from typing import Any

import httpx

from jobnet_worker.runners.outcome import Outcome

# A `task` job may have turned logging on in this process, and the URL would end up in the output.
logging.getLogger("httpx").setLevel(logging.WARNING)


def send(request: dict[str, Any]) -> Outcome:
    try:
        with httpx.stream(
            request.get("method", "GET"),
            request["url"],
            headers={name: value.encode() for name, value in request["headers"].items()},
            content=request.get("body"),
            json=request.get("json"),
            timeout=httpx.Timeout(None, connect=30),
        ) as response:
            status = f"{response.status_code} {response.reason_phrase}".strip()
            print(f"HTTP {status}")
            for text in response.iter_text():
                print(text, end="")
    except httpx.LocalProtocolError:
        # Its message quotes the header in a form that masking would not match.
        return Outcome("error", detail="The request is not valid HTTP: a header may hold a line break.")
    except (httpx.HTTPError, httpx.InvalidURL) as error:
        return Outcome("error", detail=f"The request failed: {error or type(error).__name__}.")
    return Outcome("finished") if response.is_success else Outcome("error", detail=f"The server answered {status}.")
