"""A report's formats, from the command and from the console."""

import csv
import io
import json
import re
from dataclasses import replace
from datetime import UTC, date, datetime
from html.parser import HTMLParser

import pytest

from jobnet import report_formats
from jobnet.client.operations.reports import Decision, Report, Row

NOW = datetime(2027, 8, 2, 20, tzinfo=UTC)
HEAD = Report("acme", NOW.date(), NOW.date(), None, None, NOW, [], [])
MARKUP = '<script src="x"></script><img src=x>\x1b[2J'
COMMENT = f"請求;=1+1 {MARKUP}"


def row_with(text):
    decision = Decision(NOW, text, None, "release", "approved pay", text)
    return Row(NOW.date(), text, "Europe/Paris", "error", detail=text, lock=text, approvals=[decision, decision])


def written(form, *rows, head=HEAD):
    return b"".join(report_formats.FILES[form][0](head, iter(rows)))


def cells_of(data, delimiter=","):
    return list(csv.reader(io.StringIO(data.decode("utf-8-sig"), newline=""), delimiter=delimiter))


def tags_in(text):
    found, parser = set(), HTMLParser()
    parser.handle_starttag = lambda tag, _: found.add(tag)
    parser.feed(text)
    return found


@pytest.mark.parametrize(
    "text", ["=1+1", "+1", "-1", "@A1", " =1", "\t=1", "\r=1", "＝1", "a;=1", 'a;"=1', "a\n=1", "007"]
)
def test_no_cell_is_a_formula_or_a_number_however_a_spreadsheet_splits_it(text):
    data = written("csv", row_with(text))
    assert len(cells_of(data)) == 2
    cells = [cell for delimiter in ",;\t" for line in cells_of(data, delimiter) for cell in line]
    assert not [cell for cell in cells if re.match(r"\s*([-=+@＝]|\d+$)", cell)]


def test_a_cell_fits_excel_and_a_comment_adds_no_line_to_it():
    heading, long, forged = cells_of(written("csv", row_with("x" * 40_000), row_with("a\nkim approved pay")))
    assert max(map(len, long)) < 32_767
    assert len(forged[heading.index("approvals")].splitlines()) == 2


def test_html_has_only_its_own_markup():
    text = written("html", row_with(MARKUP), head=replace(HEAD, notes=[MARKUP], tag=MARKUP)).decode()
    assert tags_in(text) == {"html", "meta", "title", "style", "h1", "p", "table", "thead", "tbody", "tr", "th", "td"}
    assert "\x1b" not in text and "approved pay at 2027-08-02 22:00:00 CEST" in text and "Rows: 1 error." in text


@pytest.mark.parametrize("form", report_formats.FILES)
def test_a_format_writes_a_page_before_it_reads_the_next(form):
    pages = iter([replace(HEAD, rows=[row_with(f"net{n}")] * 501) for n in range(3)])
    pieces = report_formats.FILES[form][0](*report_formats.split(pages))
    assert b"net0" in next(pieces) + next(pieces)
    assert len(list(pages)) == 2


def test_json_is_whole_with_any_number_of_rows():
    for count in (0, 1, 501):
        rows = json.loads(written("json", *[row_with(COMMENT)] * count))["rows"]
        assert [row["detail"] for row in rows] == [COMMENT] * count


def test_the_command_and_the_console_give_the_same_report(idle_site):
    jobnets = "{締め: {tags: [night], triggers: {t: {cron: 0 22 * * *}}, jobs: {a: {run: 'true'}}}}"
    client, day = idle_site.tenant(jobnets, timezone="Asia/Tokyo"), f"{date.today().year + 2}-03-01"
    client.override("締め", date=day, skip=True, comment=COMMENT)
    token = client.token_create("viewer").token
    asked = "report", "--from", day, "--until", day, "--tenant", client.tenant
    over_http = {"JOBNET_URL": idle_site.url, "JOBNET_TOKEN": token}
    table = idle_site.cluster.cli(*asked, env=over_http).stdout
    assert f"{day} 22:00:00 JST" in table and "請求" in table and "\x1b" not in table and "No scheduler" in table
    printed = idle_site.cluster.cli(*asked, "--format", "csv", env={"PYTHONIOENCODING": "ascii"})
    assert "No scheduler" in printed.stderr
    with idle_site.browse(token) as browser:
        address, query = f"/t/{client.tenant}/report", {"start": day, "until": day, "tag": "night"}
        page = browser.get(address, params=query).text
        assert "締め" in page and "請求" in page and '<script src="x"' not in page
        file = browser.get(address, params=query | {"format": "csv"})
        assert file.content.startswith(b"\xef\xbb\xbf") and file.content.decode().replace("\r", "") == printed.stdout
        assert dict(zip(*cells_of(file.content), strict=True))["scheduled_at"] == f"{day} 22:00:00+09:00"
        file = browser.get(address, params=query | {"format": "html"})
        assert file.headers["content-disposition"].startswith("attachment;") and "締め" in file.text
        refused = browser.get(address, params=query | {"format": "csv", "tag": "day"})
        assert refused.status_code == 404 and "has the tag day" in refused.text and 'name="until"' in refused.text
        assert browser.get("/t/another/report", params=query | {"format": "csv"}).status_code == 403


def test_the_console_shows_the_audit_in_the_zone_of_each_jobnet(idle_site):
    jobs = "jobs: {a: {run: 'true'}}"
    client = idle_site.tenant(f"{{a: {{timezone: UTC, {jobs}}}, b: {{timezone: Asia/Tokyo, {jobs}}}}}")
    with idle_site.browse(client.token_create("viewer").token) as browser:
        for query in ({}, {"jobnet": "b"}):
            assert " JST</time>" in browser.get(f"/t/{client.tenant}/audit", params=query).text
