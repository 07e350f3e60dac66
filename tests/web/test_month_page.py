"""A jobnet's page and the command line show each change to a date, and change one alone."""

import re
from datetime import date, timedelta

from typer.testing import CliRunner

from jobnet.cli import app
from tests.harness.waiting import until
from tests.web.site import csrf_of

JOBS = {"a": {"run": "true"}, "b": {"run": "true"}}
BOOKS = {"books": {"triggers": {"t": {"business_day": "25:00", "begins": "2090-01-01"}}, "jobs": JOBS}}


def text_of(page, begins, ends):
    part = page.text.partition(begins)[2].partition(ends)[0]
    return " ".join(re.sub(r"<span aria-hidden.*?</span>|<[^>]*>", " ", part).split())


def test_next_runs_and_the_month_mark_what_was_said(site):
    client = site.tenant(BOOKS, timezone="UTC")
    client.override("books", "2090-01-02", skip=True)
    client.override("books", "2090-01-03", hold="a", bypass="b")
    soon = str(date.today() + timedelta(3))
    client.submit("books", delay="2d", business_date="2020-01-06")
    client.submit("books", delay="3d", business_date=soon)
    client.override("books", soon, hold="b")
    client.waive("books", date="2020-01-06")
    client.done("books", date="2020-01-07")
    until(lambda: all(each.done for each in client.audit()), what="the commands are carried out")
    with site.browse(site.root_token) as browser:
        page = browser.get(f"/t/{client.tenant}/jobnets/books?at=2020-01-06")
    assert re.search(
        r"delayed [^:]*waived .*delayed [^:]*hold b .*skipped for Mon 02 Jan .*for Tue 03 Jan hold a bypass b",
        text_of(page, 'id="next"', "</section>"),
    )
    assert re.search(r" 6 [^7]*waived 7 done elsewhere 8 ", text_of(page, '<table class="month"', "</table>"))
    assert "/do/waive" not in page.text


def test_any_of_many_schedules_is_named_in_why_and_in_each_form(site):
    client = site.tenant({"bill": {"jobs": JOBS}}, timezone="UTC")
    for number in range(25):
        client.schedule("bill", f"c{number:02}", cron="0 9 1 1 *")
    address = f"/t/{client.tenant}/jobnets/bill?at=2090-01-01"
    with site.browse(site.root_token) as browser:
        assert browser.get(address).text.count('<input name="trigger" value=""') == 5
        page = browser.get(f"{address}&trigger=c24")
        assert page.text.count('<input name="trigger" value="c24"') == 5
        assert "1 09:00 2 " in text_of(page, '<table class="month"', "</table>")
        form = {"csrf": csrf_of(page), "jobnet": "bill", "date": "2090-01-01", "trigger": "c24", "skip": "true"}
        assert browser.post(f"/t/{client.tenant}/do/override", data=form).status_code == 200
        assert "skipped by root" in browser.get(f"{address}&trigger=c24").text
        assert "is due at 2090-01-01 09:00" in (other := browser.get(f"{address}&trigger=c23").text)
        assert 'id="change-' not in other
        assert "no trigger or schedule c99" in browser.get(f"{address}&trigger=c99").text
        for odd in ("<b>", "%00"):
            answer = browser.get(f"{address}&trigger={odd}")
            assert answer.status_code == 400 and "<b>" not in answer.text


def test_the_command_line_tells_a_move_and_clears_one_change(site):
    client = site.tenant(BOOKS, timezone="UTC")

    def cli(words):
        done = CliRunner().invoke(app, [*words.split(), "--tenant", client.tenant], env=site.cluster.env)
        assert done.exit_code == 0, done.output
        return " ".join(done.output.split())

    said = cli("override books --date 2090-01-02 --move 27:00 --dry-run")
    assert "nothing is changed" in said and "2h later" in said and client.overrides() == []
    client.override("books", "2090-01-02", skip=True)
    client.acting(client.tenant, "ann").override("books", "2090-01-03", hold="a", comment="Check")
    [changed] = client.acting(client.tenant, "bob").override("books", "2090-01-03", bypass="b")
    assert re.search(r"2090-01-02 skipped .* 2090-01-03 hold a, bypass b", cli("next books"))
    assert '"skipped": true' not in cli("next --json") and '"skipped": true' in cli("next --json --skipped")
    hold, bypass = (each.id for each in changed.changes)
    assert re.search(f"hold a ann .* {hold} Check .* bypass b bob .* {bypass}", cli("overrides"))
    left = cli(f"override books --date 2090-01-03 --clear --change {hold}")
    assert bypass in left and hold not in left
