"""The report of a period: its first rows, and the whole of it as a file."""

from dataclasses import replace
from datetime import timedelta
from typing import Literal
from urllib.parse import quote

from fastapi import APIRouter, Response
from fastapi.responses import StreamingResponse

from jobnet import report_formats
from jobnet.client import Client, local
from jobnet.client.limits import Page
from jobnet.timing.instants import local_date
from jobnet.web.console.visit import Visiting

SHOWN_BYTES = 128 * 2**10
DAYS_BY_DEFAULT = 7

router = APIRouter()


@router.get("/t/{tenant}/report")
def report(
    visit: Visiting,
    start: str = "",
    until: str = "",
    jobnet: str = "",
    tag: str = "",
    format: Literal["csv", "html"] | None = None,
) -> Response:
    today = local_date(visit.now, visit.zone)
    asked = {
        "start": start.strip() or str(today - timedelta(DAYS_BY_DEFAULT - 1)),
        "until": until.strip() or str(today),
        "jobnet": jobnet.strip() or None,
        "tag": tag.strip() or None,
    }
    found, page = None, Page(SHOWN_BYTES)
    with visit.trying():
        if format:
            return _download(visit.client, asked, format)
        found = local.carry_out(Client.report, replace(visit.client.context, page=page), Client.report.check(asked))
    return visit.show("report.html", asked=asked, found=found, more=bool(page.rest), words=report_formats)


def _download(client: Client, asked: dict[str, str | None], format: str) -> Response:
    head, rows = report_formats.split(client.pages(Client.report, **asked))
    write, media_type = report_formats.FILES[format]
    name = quote(f"report-{head.tenant}-{head.start}-{head.until}.{format}")
    # As a file, the HTML is outside the console's origin and its policy, which would refuse the style.
    headers = {"Content-Disposition": f"attachment; filename*=UTF-8''{name}"}
    return StreamingResponse(write(head, rows), headers=headers, media_type=media_type)
