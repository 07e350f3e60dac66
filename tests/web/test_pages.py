"""The console without a browser: its guards, its odd addresses and its large pages."""

import re
from contextlib import nullcontext
from datetime import date, datetime, timedelta
from itertools import combinations
from types import SimpleNamespace

import httpx

from jobnet.client.implementations.run_reader import RunReader
from jobnet.timing.instants import DAY, HOUR, parse_time, parse_zone
from jobnet.views import JobInFull
from jobnet.web.console import graph, search, timeline
from jobnet.web.console.listing import Listing
from jobnet.web.console.month import Day
from jobnet.web.console.pages.run import run_page
from tests.web.site import csrf_of

REPORT = "{report: {triggers: {t: {cron: '@yearly'}}, jobs: {a: {run: 'true'}}}}"


def test_the_link_signs_in_and_leaves_the_address(idle_site):
    client = idle_site.tenant(REPORT)
    token = client.token_create("viewer")
    with idle_site.http() as http:
        wanted = http.get(f"/t/{client.tenant}/runs?state=error")
        signed = http.get(f"{wanted.headers['location']}&token={token.token}")
        assert signed.headers["location"] == f"/t/{client.tenant}/runs?state=error"
        assert {"httponly", "samesite=lax"} <= set(signed.headers["set-cookie"].lower().split("; "))
        page = http.get(signed.headers["location"])
        assert page.status_code == 200 and token.token not in page.text
        assert "default-src 'none'" in page.headers["content-security-policy"]
        for target in ("//elsewhere.invalid/", "https://elsewhere.invalid/t/", "/\\elsewhere.invalid"):
            assert http.get("/login", params={"token": token.token, "next": target}).headers["location"] == "/"
        client.token_revoke(token.id)
        assert http.get(f"/t/{client.tenant}/").headers["location"].startswith("/login")
        refused = http.get(f"/login?token={token.token}")
        assert token.token not in refused.headers["location"] and "set-cookie" not in refused.headers


def test_a_form_needs_its_sessions_mark_and_its_role(idle_site):
    client = idle_site.tenant(REPORT)
    operator, viewer = (idle_site.browse(client.token_create(role).token) for role in ("operator", "viewer"))
    own, others = csrf_of(operator.get("/")), csrf_of(viewer.get("/"))

    def submit(browser, csrf, command="submit", **headers):
        form = {"jobnet": "report", "csrf": csrf}
        return browser.post(f"/t/{client.tenant}/do/{command}", data=form, headers=headers).status_code

    assert [submit(operator, ""), submit(operator, others), submit(viewer, others)] == [403] * 3
    assert submit(operator, own, **{"Sec-Fetch-Site": "same-site"}) == 403
    assert submit(operator, own, "node_drain") == 403
    assert submit(operator, own, "delete") == 404
    assert client.runs() == []
    assert "/do/" not in viewer.get(f"/t/{client.tenant}/jobnets/report").text
    assert submit(operator, own) == 200
    assert len(client.runs()) == 1


def test_every_page_stands_odd_addresses(idle_site):
    client = idle_site.tenant(REPORT)
    run = client.submit("report").id
    pages = {
        "": [],
        "timeline": ["by", "span", "shift", "jobnet", "zone", "forecast=1&jobnet", "forecast=1&span=7d&shift"],
        "jobnets": ["q", "after"],
        "jobnets/report": ["month", "at"],
        "jobnets/report/versions": ["version", "base", "page"],
        "jobnets/report/schedules": ["after", "q"],
        "tonight": ["brief", "jobnet", "date", "page"],
        "map": ["date", "q"],
        "runs": ["jobnet", "q", "state", "before", "after", "date", "since", "until", "param", "param=a%3D&q"],
        "many/cancel": ["q", "state"],
        "many/rerun": ["param"],
        f"runs/{run}": ["job", "attempt", "state", "page", "items"],
        f"runs/{run}/impact": [],
        f"runs/{run}/output?job=a": ["attempt"],
        "nodes": ["page"],
        "audit": ["jobnet", "before"],
    }
    with idle_site.browse(idle_site.root_token) as browser:
        for page, arguments in pages.items():
            address = f"/t/{client.tenant}/{page}"
            assert browser.get(address).status_code == 200
            for argument in arguments:
                for value in ("", "%00", "%ff<b>", "-10000", "9" * 30, "1900-01", "2999-12", "2027-02-30"):
                    answer = browser.get(f"{address}{'&' if '?' in page else '?'}{argument}={value}")
                    assert answer.status_code in (200, 400, 404) and "<b>" not in answer.text, answer.url
        assert "No scheduler is leading" in browser.get(f"/t/{client.tenant}/").text
        idle_site.tenant()
        assert "<h1>Tenants</h1>" in browser.get("/").text


def test_the_overview_shows_paused_jobnets_and_leads_to_every_record(idle_site):
    client = idle_site.tenant({name: {"jobs": {"a": {"run": "true"}}} for name in ("plain", "window", "going")})
    client.pause("plain", comment="<b>first")
    client.pause("window", until="2100-01-01 00:00")
    for _ in range(25):
        client.pause("going")
        client.resume("going")
    with idle_site.browse(idle_site.root_token) as browser:
        overview = browser.get(f"/t/{client.tenant}/").text
        assert re.findall(r"Paused: (\w+)", overview) == ["plain", "window"] and "&lt;b&gt;first" in overview
        newest = browser.get(f"/t/{client.tenant}/audit").text
        older = browser.get(re.search(r'rel="next" href="(.*?)"', newest)[1]).text
        assert ("first”" in newest, "&lt;b&gt;first”" in older) == (False, True)
        assert "first”" not in browser.get(f"/t/{client.tenant}/audit?jobnet=window").text


def test_a_link_with_a_jobnets_former_name_still_leads_to_it(idle_site):
    jobs = {"jobs": {"a": {"run": "true"}}}
    client = idle_site.tenant({"old": jobs})
    run = client.submit("old")
    client.apply({"jobnets": {"new": {"was": "old", **jobs}}})
    with idle_site.browse(idle_site.root_token) as browser:
        for page in ("jobnets/old", "jobnets/old/versions", "jobnets/old/schedules", "runs?jobnet=old"):
            found = browser.get(f"/t/{client.tenant}/{page}", follow_redirects=True)
            assert found.status_code == 200 and (run.id in found.text or "/old/" in page), page


def test_a_runs_page_stands_an_attempt_that_begins_while_it_is_read(site, monkeypatch):
    client = site.tenant("{net: {jobs: {a: {run: 'false'}}}}")
    earlier = client.wait(client.submit("net").id, 60)
    head = RunReader.head

    def rerun_meanwhile(reader):
        monkeypatch.undo()
        client.rerun(earlier.id)
        assert client.wait(earlier.id, 60).jobs["a"].attempts == 2
        return head(reader)

    monkeypatch.setattr(RunReader, "head", rerun_meanwhile)
    with client.backend.database.read() as connection:
        listing = Listing(client.context, connection)
        visit = SimpleNamespace(reading=lambda: nullcontext(listing), show=lambda _, **values: values)
        shown = run_page(visit, earlier.id)
    assert (shown["output"].attempt, list(shown["attempts"])) == (1, [1])
    assert client.show(earlier.id).jobs["a"].attempts == 2


def test_a_firing_that_is_moved_off_its_night_shows_its_date():
    day = Day(date(2027, 1, 1))
    times = [day.clock(datetime(2026, 12, 31, 21, 30) + timedelta(days)) for days in range(4)]
    assert times == ["2026-12-31 21:30", "21:30", "45:30", "2027-01-03 21:30"]


def test_large_things_come_in_pages(idle_site):
    shards = {f"s{number:04}": {"run": "true", "after": "first"} for number in range(9999)}
    jobnets = {f"n{number:03}": {"jobs": {"a": {"run": "true"}}} for number in range(120)}
    client = idle_site.tenant(jobnets | {"wide": {"jobs": {"first": {"run": "true"}, **shards}}})
    runs = [run.id for run in client.submit_many("n000", [{}] * 120)]
    with idle_site.browse(client.token_create("viewer").token) as browser:

        def walk(page, pattern):
            text = browser.get(page).text
            following = re.search(r'rel="next" href="(.*?)"', text)
            return re.findall(pattern, text) + (walk(following[1].replace("&amp;", "&"), pattern) if following else [])

        assert walk(f"/t/{client.tenant}/runs?state=waiting", r'id="run-(\w+)"') == runs[::-1]
        assert walk(f"/t/{client.tenant}/jobnets?q=n", r">(n\d+)<") == list(jobnets)
        page = browser.get(f"/t/{client.tenant}/runs/{client.submit('wide').id}?job=s9000")
        assert "of 10,000 jobs nearest to s9000" in page.text and len(page.content) < 100_000


def test_the_graph_puts_each_job_after_what_it_waits_for():
    def job(after=(), parent=None):
        return JobInFull(
            "pending",
            None,
            None,
            None,
            None,
            0,
            None,
            None,
            kind="run",
            after=list(after),
            parent=parent,
            outputs={},
            history=[],
            item=None,
            child=None,
            inherited=False,
            superseded=False,
        )

    jobs = {"z": job(["in", "a"]), "a": job(), "b": job(), "in": job(["a", "b"])}
    jobs |= {"in/x": job(parent="in"), "in/y": job(["in/x"], "in")}
    boxes = {box.name: box for box in graph.graph_of(jobs, "a").boxes}
    assert boxes["a"].x == boxes["b"].x < boxes["in"].x < boxes["in/x"].x < boxes["in/y"].x < boxes["z"].x
    assert all(one.x != two.x or abs(one.y - two.y) > graph.HEIGHT for one, two in combinations(boxes.values(), 2))


def test_the_timeline_merges_what_is_dense_and_hides_no_failure():
    zone = parse_zone("Europe/Paris")
    begins = parse_time("2027-03-27 23:00", zone)
    axis, step = timeline.Axis(begins, begins + DAY, zone), HOUR // 60
    assert [words for _, words in axis.ticks()][:3] == ["Sun 28", "03:00", "06:00"]
    assert axis.ticks()[1][0] == 12.5  # Three hours in, since the clock skips one.
    stretches = [
        timeline.Stretch(at, at + 1, "error" if number == 700 else "finished", "tick", "a", str(number))
        for number, at in enumerate(range(begins, begins + DAY, step))
    ]
    quiet = [timeline.Stretch(begins, begins + 1, "finished", f"a{number}", "a", "x") for number in range(100)]
    rows, left_out = timeline.rows_of(stretches + quiet, axis, by_node=False)
    assert (len(rows) + left_out, rows[-1].name) == (101, "tick")
    assert [(bar.first.state, bar.count) for bar in rows[-1].bars] == [("finished", 1439), ("error", 1)]


def test_the_timeline_keeps_late_rows_and_late_runs_apart():
    begins = parse_time("2027-03-01", parse_zone("UTC"))
    axis = timeline.Axis(begins, begins + DAY, parse_zone("UTC"))
    quiet = [timeline.Stretch(begins, begins + 1, "finished", f"a{number}", "a", "x") for number in range(100)]
    on_time = timeline.Stretch(begins + HOUR, begins + HOUR + 1, "finished", "z", "a", "y")
    late = on_time._replace(run="z", due=begins, delay=HOUR, reason="no_slot")
    rows, _ = timeline.rows_of([*quiet, on_time, late._replace(begins=late.ends)], axis, by_node=False)
    assert (rows[-1].name, [bar.first.delay for bar in rows[-1].bars]) == ("z", [0, HOUR])
    assert timeline.troubles([*quiet, on_time, late], axis) == ([(late, 1)], 0)


def test_the_graph_gives_different_names_different_labels():
    long = "reconcile-the-accounts-of-{}-against-the-general-ledger-of-{}-for-the-group"
    names = [long.format(a, b) for a in ("europe", "africa") for b in "xy"] + [
        "東京" * 20 + each + "東京" * 20 for each in "甲乙"
    ]
    labels = [box.label for box in graph.lay_out({name: [] for name in names}, graph.HEIGHT).boxes]
    assert len(set(labels)) == len(names) and max(map(len, labels)) <= graph.LABEL_COLUMNS


def test_signing_out_ends_the_session_on_the_server(idle_site):
    client = idle_site.tenant()
    token = client.token_create("viewer").token
    with idle_site.browse(token) as browser, idle_site.browse(token) as elsewhere:
        copied = httpx.Cookies(dict(browser.cookies))
        assert token not in copied.values()
        browser.post("/logout", data={"csrf": csrf_of(browser.get("/"))})
        browser.cookies = copied
        assert browser.get(f"/t/{client.tenant}/").url.path == "/login"
        assert elsewhere.get("/").url.path == f"/t/{client.tenant}/"


def test_runs_are_found_by_name_date_and_parameter(idle_site):
    jobnet = {"params": {"region": "east", "tags": ""}, "jobs": {"a": {"run": "true"}}}
    client = idle_site.tenant({"Отчёт-Straße": jobnet, "other": jobnet})
    usual = client.submit("Отчёт-Straße", business_date="2020-01-02").id
    west, western = (client.submit("other", {"region": region}).id for region in ("wést_%", "wést_%ern"))
    tagged = client.submit("other", {"tags": ["a", 1], "region": "east"}).id
    delayed = client.submit("other", {"region": "north"}, delay="3h").id
    with idle_site.browse(idle_site.root_token) as browser:

        def found(**filters):
            return re.findall(r'id="run-(\w+)"', browser.get(f"/t/{client.tenant}/runs", params=filters).text)

        assert found() == found(since="2020-01-01", until="2999-01-01")[1:] == [tagged, western, west, usual]
        assert found(state="delayed") == [delayed]
        assert found(q="ОТЧЁТ") == found(q="STRASSE") == found(date="2020-01-02") == [usual]
        assert found(param="region=wést_%") == [west]
        assert found(param="region=east") == [tagged, usual]
        assert found(param='tags=["a", 1]') == [tagged]
        assert found(until="2020-01-01") == []
        assert found(after=west) == [tagged, western] and found(before=western) == [west, usual]
    assert [each.name for each in client.list(containing="отчёт-s")] == ["Отчёт-Straße"]


def test_a_search_for_a_parameter_has_pages(idle_site):
    client = idle_site.tenant("{net: {params: {n: ''}, jobs: {a: {run: 'true'}}}}")
    runs = client.submit_many("net", [{"n": str(number % 3)} for number in range(14)])
    with client.backend.database.read() as connection:
        listing, ids, steps = Listing(client.context, connection), [], 0
        where = listing.all
        while where:
            found = search.Search(param="n=1").find(listing, where, 2)
            ids, steps = ids + found.ids, steps + 1
            where = found.goes_on and where._replace(
                start=(listing.runs([found.goes_on])[0].scheduled_at, found.goes_on)
            )
    assert (ids, steps) == ([run.id for run in runs[1::3]][::-1], 3)


def test_a_second_submit_is_asked_about_without_scripts(idle_site):
    client = idle_site.tenant(REPORT)
    with idle_site.browse(idle_site.root_token) as browser:
        address, form = f"/t/{client.tenant}/do/submit", {"jobnet": "report", "csrf": csrf_of(browser.get("/"))}
        browser.post(address, data=form | {"key": "first"})
        asked = browser.post(address, data=form | {"key": "second"})
        assert asked.status_code == 409 and len(client.runs()) == 1
        browser.post(address, data=dict(re.findall(r'type="hidden" name="(.*?)" value="(.*?)"', asked.text)))
    assert len(client.runs()) == 2


def test_the_map_stands_jobnets_that_await_each_other(idle_site):
    def awaiting(other):
        return {"jobs": {"a": {"wait_for": {"jobnet": other, "within": "1d"}}}}

    client = idle_site.tenant({"hen": awaiting("egg"), "egg": awaiting("hen"), "self": awaiting("self")})
    with idle_site.browse(idle_site.root_token) as browser:
        page = browser.get(f"/t/{client.tenant}/map").text
    assert page.count("closes a circle") == 2 and page.count('class="box') == 3
