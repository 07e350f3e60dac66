"""Client commands over HTTP."""

import json
import os
from collections.abc import Iterator
from datetime import date
from decimal import Decimal
from os import PathLike
from typing import Any
from urllib.parse import quote, urlsplit
from uuid import UUID

import httpx

from jobnet.client.operation import Operation
from jobnet.definitions.names import check_params
from jobnet.errors import OVER_HTTP, BadInput, JobnetError, NoValidToken, OtherTenant, Unreachable
from jobnet.job_tokens import NO_ACCESS
from jobnet_worker import tracing


class Remote:
    def __init__(self, url: str, token: str | None, is_given: bool) -> None:
        """`is_given` says that the token is the caller's own, and not that of JOBNET_TOKEN."""
        try:
            parts = urlsplit(url)
            if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
                raise ValueError
        except ValueError:
            raise BadInput("JOBNET_URL must look like https://HOST or http://HOST:PORT.") from None
        self._token, self._is_given = token, is_given
        self._where = f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path.rstrip('/')}"
        self._http = httpx.Client(
            base_url=f"{self._where}/api/v1/",
            headers={"Content-Type": "application/json"},
            timeout=httpx.Timeout(600, connect=5),
        )

    def _authorization(self) -> str:
        """A job's process outlasts the job, and so may its clients. So they ask for the token at each request."""
        in_job = not self._is_given and "JOBNET_ATTEMPT" in os.environ
        token = ((os.environ.get("JOBNET_TOKEN") if in_job else self._token) or "").strip()
        if token and token.isascii() and token.isprintable():
            return f"Bearer {token}"
        if in_job:
            raise NoValidToken(NO_ACCESS)
        raise NoValidToken("The API needs a token: set JOBNET_TOKEN to one from `jobnet token create`.")

    def call(self, operation: Operation[..., Any], tenant: str, arguments: dict[str, Any]) -> Any:
        """Returns the whole result, however many pages it comes in."""
        pages = self.pages(operation, tenant, arguments)
        whole, limit = next(pages), arguments["limit"] if operation.paged else None
        while (limit is None or len(whole) < limit) and (page := next(pages, None)) is not None:
            whole = operation.join(whole, page)
        return whole[:limit] if limit else whole

    def pages(self, operation: Operation[..., Any], tenant: str, arguments: dict[str, Any]) -> Iterator[Any]:
        """Yields the answer to an operation, and then each page that the last one links to."""
        path, rest = operation.address(arguments)
        url = f"tenants/{quote(tenant)}/{path}"
        if operation.has_body:
            trace = {"traceparent": parent} if (parent := tracing.current()) else {}
            response = self._send(operation.method, url, content=_body(rest), headers=trace)
        else:
            response = self._send(operation.method, url, params=rest)
        yield self._result(operation, tenant, response)
        while link := response.links.get("next"):
            following = response.url.join(link["url"])
            # Only the link's path and query are used, so that the token goes to no other host.
            response = self._send("GET", response.url.copy_with(raw_path=following.raw_path))
            yield self._result(operation, tenant, response)

    def _send(self, method: str, url: str | httpx.URL, **parts: Any) -> httpx.Response:
        headers = {"Authorization": self._authorization(), **parts.pop("headers", {})}
        try:
            return self._http.request(method, url, headers=headers, **parts)
        except httpx.InvalidURL as error:
            raise BadInput(f"That cannot be sent to {self._where}: {error}.") from None
        except httpx.HTTPError as error:
            raise Unreachable(f"Cannot reach jobnet at {self._where}: {str(error) or type(error).__name__}.") from None

    def _result(self, operation: Operation[..., Any], tenant: str, response: httpx.Response) -> Any:
        try:
            if response.is_success:
                return operation.result.validate_json(response.content)
            refusal = response.json()
            detail, code = refusal["detail"], refusal["code"]
        except (ValueError, KeyError, TypeError):
            raise Unreachable(f"{self._where} answered {response.status_code}, and not as jobnet's API does.") from None
        if code == OtherTenant.code:
            detail += f" This client is for {tenant}; name the tenant with --tenant or JOBNET_TENANT."
        raise OVER_HTTP.get(code, JobnetError)(detail)

    def close(self) -> None:
        self._http.close()


def _body(arguments: dict[str, Any]) -> str:
    """Parameters are made plain here as they would be by a client with the database."""
    holder = arguments.get("keys", arguments)  # A schedule has them among its keys.
    if params := holder.get("params"):
        holder["params"] = (
            list(map(check_params, params))
            if isinstance(params, list) and holder is arguments
            else check_params(params)
        )
    return json.dumps(arguments, default=_as_text)


def _as_text(value: object) -> str:
    if isinstance(value, date):
        return value.isoformat()
    if isinstance(value, PathLike | Decimal | UUID):
        return str(value)
    raise BadInput(f"A value must be text, a number or a boolean, not {type(value).__name__}.")
