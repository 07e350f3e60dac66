"""Client commands over HTTP."""

import json
from collections.abc import Iterator
from datetime import date
from decimal import Decimal
from os import PathLike
from typing import Any
from urllib.parse import quote, urlsplit
from uuid import UUID

import httpx

from jobnet.client.operation import Operation
from jobnet.client.operations.runs import logs
from jobnet.errors import OVER_HTTP, BadInput, JobnetError, NoValidToken, OtherTenant, Unreachable
from jobnet.views import RunInFull
from jobnet_worker import tracing


class Remote:
    def __init__(self, url: str, token: str | None) -> None:
        try:
            parts = urlsplit(url)
            if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
                raise ValueError
        except ValueError:
            raise BadInput("JOBNET_URL must look like https://HOST or http://HOST:PORT.") from None
        token = (token or "").strip()
        if not token or not token.isascii() or not token.isprintable():
            raise NoValidToken("The API needs a token: set JOBNET_TOKEN to one from `jobnet token create`.")
        self._where = f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path.rstrip('/')}"
        headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/json"}
        self._http = httpx.Client(
            base_url=f"{self._where}/api/v1/", headers=headers, timeout=httpx.Timeout(600, connect=5)
        )

    def call(self, operation: Operation[..., Any], tenant: str, arguments: dict[str, Any]) -> Any:
        """Returns the whole result, however many pages it comes in."""
        pages = self.pages(operation, tenant, arguments)
        whole, limit = next(pages), arguments["limit"] if operation.paged else None
        while (limit is None or len(whole) < limit) and (page := next(pages, None)) is not None:
            if isinstance(whole, RunInFull):
                whole.jobs |= page.jobs
                whole.commands = list({each.id: each for each in whole.commands + page.commands}.values())
            else:
                whole += page
        if operation is logs:
            # The pages of a run begin again if it is rerun between two of them.
            return list({(each.job, each.attempt): each for each in whole}.values())
        return whole[:limit] if limit else whole

    def pages(self, operation: Operation[..., Any], tenant: str, arguments: dict[str, Any]) -> Iterator[Any]:
        """Yields the answer to an operation, and then each page that the last one links to."""
        in_path = {name: quote(value, safe="") for name, value in arguments.items() if f"{{{name}}}" in operation.path}
        rest = {name: value for name, value in arguments.items() if name not in in_path and value is not None}
        url = f"tenants/{quote(tenant)}/{operation.path.format(**in_path)}"
        if operation.has_body:
            trace = {"traceparent": parent} if (parent := tracing.current()) else {}
            response = self._send(operation.method, url, content=json.dumps(rest, default=_as_text), headers=trace)
        else:
            response = self._send(operation.method, url, params=rest)
        yield self._result(operation, tenant, response)
        while link := response.links.get("next"):
            following = response.url.join(link["url"])
            # Only the link's path and query are used, so that the token goes to no other host.
            response = self._send("GET", response.url.copy_with(raw_path=following.raw_path))
            yield self._result(operation, tenant, response)

    def _send(self, method: str, url: str | httpx.URL, **parts: Any) -> httpx.Response:
        try:
            return self._http.request(method, url, **parts)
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


def _as_text(value: object) -> str:
    if isinstance(value, date):
        return value.isoformat()
    if isinstance(value, PathLike | Decimal | UUID):
        return str(value)
    raise BadInput(f"A value must be text, a number or a boolean, not {type(value).__name__}.")
