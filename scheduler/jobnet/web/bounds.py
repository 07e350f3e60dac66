"""What one request may send and get, and how much work it may cause in a process that all tenants share."""

from collections.abc import Iterable
from io import BytesIO

from fastapi import Request
from starlette.requests import ClientDisconnect

from jobnet.client.limits import Limits, Turns
from jobnet.errors import BadInput, TooLarge

HEAD_BYTES = 2**20
"""The address and the headers. One argument at its longest takes 96 KiB of an address."""
BODY_BYTES = 2**20
ANSWER_BYTES = 128 * 2**20
LIMITS = Limits(
    answer_bytes=ANSWER_BYTES,
    jobs_in_an_answer=2_000_000,
    what_if_entries=1000,
    forecast_seconds=30,
    forecasts=Turns(usual=2, most=8, patience=5),
)


def joined(pieces: Iterable[bytes], limits: Limits, advice: str) -> bytes:
    """Returns the body of an answer, or refuses at the first piece that takes it past the bound."""
    body = BytesIO()
    for piece in pieces:
        limits.check_bytes(body.tell() + len(piece), advice)
        body.write(piece)
    return body.getvalue()


async def read_body(request: Request, most: int = BODY_BYTES) -> bytes:
    too_large = TooLarge(f"The request's body is over the limit of {most // 2**20} MiB.")
    if int(request.headers.get("content-length", 0)) > most:
        raise too_large
    body = bytearray()
    try:
        async for chunk in request.stream():
            body += chunk
            if len(body) > most:
                raise too_large
    except ClientDisconnect:
        raise BadInput("The request's body was cut short.") from None
    return bytes(body)
