"""An operator's everyday work."""

import os
import re
import signal
from datetime import UTC, datetime, timedelta

from playwright.sync_api import expect

from tests.harness.cluster import gate
from tests.harness.waiting import until
from tests.web.browser.steps import MARKUP, SECOND, TRUE, ask, confirm, ended, link, press, updates, visit
from tests.web.site import document


def test_from_an_alerts_link_through_the_form_to_a_mended_run(page, site):
    client = site.tenant()
    load = {"run": f"test -e {client.tenant} || {{ echo '{MARKUP}'; exit 3; }}"}
    client.apply(document({"books": {"serial": True, "jobs": {"load": load, "report": TRUE}}}))
    run = ended(client, "books")
    visit(page, client)
    page.get_by_role("button", name="Sign out").click()
    page.wait_for_url("**/login")
    visit(page, client, f"runs/{run.id}")
    page.get_by_label("Token").fill(client.token_create("operator", name="night").token)
    page.keyboard.press("Enter")
    expect(page.locator("#why")).to_contain_text("load failed")
    expect(page.locator(".output")).to_have_text(MARKUP)
    [cookie] = page.context.cookies()
    assert cookie["secure"] and cookie["httpOnly"]

    link(page, "Overview").click()
    expect(page.locator("#error")).to_contain_text("code 3")
    expect(page.locator("#error .said")).to_have_text(MARKUP)
    site.cluster.open(client.tenant)
    press(page, "Rerun", Comment=MARKUP)
    expect(page.locator("#calm")).to_be_visible()
    assert client.wait(run.id, 60).state == "finished"
    visit(page, client, f"runs/{run.id}")
    expect(page.locator("#commands")).to_contain_text(
        re.compile(f"night reran what had failed.*{re.escape(MARKUP)}", re.S)
    )
    page.locator(".graph").get_by_text("load", exact=True).click()
    expect(page.locator("#job h2")).to_contain_text("load")
    link(page, "Attempt 1").click()
    expect(page.locator(".output")).to_have_text(MARKUP)
    assert page.locator("main img").count() == 0

    for label, attempts in (("Rerun only this", [3, 1]), ("Rerun from here", [4, 2]), ("Rerun all", [5, 3])):
        press(page, label)
        assert [job.attempts for job in client.wait(run.id, 60).jobs.values()] == attempts
        page.reload()
    press(page, "Mark", As="warning")
    expect(page.locator("#commands")).to_contain_text("night marked load warning")
    assert len({server for server, _, _ in site.proxy.served()}) == 2


def test_the_overview_shows_trouble_at_once_and_tells_runs_apart(page, site):
    client = site.tenant()
    failing = {"z": {"run": "exit 4"}, "a-longer-name": {"run": "exit 5", "after": "z", "always": True}}
    jobnets = {
        "busy": {"jobs": {**failing, "pay": {**TRUE, "hold": True}, "slow": {"run": gate(client.tenant)}}},
        "sales": {"params": {"region": "east"}, "jobs": {"a": {"run": "test $PARAM_REGION = east"}}},
        "pay": {"overlap": "allow", "params": {"to": ""}, "jobs": {"send": {**TRUE, "hold": True}}},
    }
    client.apply(document(jobnets))
    busy, west = client.submit("busy"), ended(client, "sales", {"region": "west"})
    ended(client, "sales")
    payments = {name: client.acting(client.tenant, name).submit("pay", {"to": f"{name}-ltd"}) for name in ("ann", "bo")}
    site.cluster.reaches(busy, "error", "a-longer-name")
    visit(page, client)
    expect(page.locator(f"#error-{busy.id} .toolbar code")).to_have_text(["z", "a-longer-name"])
    expect(page.locator(f"#held-{busy.id}")).to_contain_text("pay is held")
    expect(page.locator(f"#error-{west.id}")).to_contain_text("region=west")
    expect(page.locator("#error")).not_to_contain_text("succeeded")
    for name, run in payments.items():
        told = re.compile(f"For {run.business_date} · submitted by {name} .* to={name}-ltd")
        expect(ask(page, "Approve", f"#held-{run.id}")).to_contain_text(told)
        page.keyboard.press("Escape")
    press(page, "Decline", f"#held-{payments['bo'].id}")
    assert client.audit(payments["bo"].id)[0].summary == "declined send"
    page.get_by_role("link", name="Waiting for a person").click()
    expect(page.locator("#list tbody .name")).to_have_text(["pay", "busy"])
    client.cancel(busy.id)


def test_approve_by_keyboard_pass_and_bypass(page, site):
    client = site.tenant("{pay: {overlap: allow, jobs: {transfer: {run: 'true', hold: true}}}}")
    first = site.cluster.reaches(client.submit("pay"), "held")
    visit(page, client)
    approve = page.locator(f"#held-{first.id} summary", has_text="Approve")
    until(lambda: page.keyboard.press("Tab") or approve.evaluate("it => it === document.activeElement"))
    others = client.submit_many("pay", [{}] * 2)
    expect(page.locator(f"#held-{others[1].id}")).to_be_visible()
    expect(approve).to_be_focused()
    page.keyboard.press("Enter")
    expect(page.locator(".action[open]").get_by_label("Comment")).to_be_focused()
    with page.expect_navigation():
        page.keyboard.press("Enter")
    assert client.wait(first.id, 60).state == "finished"
    for run, label, detail in zip(others, ("Pass", "Bypass"), ("Passed by root.", "Bypassed by root."), strict=True):
        visit(page, client, f"runs/{run.id}")
        press(page, label)
        assert client.wait(run.id, 60).jobs["transfer"].detail == detail


def test_a_run_gives_its_true_reason(page, site):
    client = site.tenant()
    jobs = {"a": {"run": gate(client.tenant)}, "b": TRUE, "c": {"run": "echo old; exit 1"}, "d": TRUE}
    daily = {"agent": "main", "triggers": {"t": {"cron": "0 0 * * *"}}, "jobs": {"a": TRUE}}
    client.apply(document({"net": {"serial": True, "jobs": jobs}, "daily": daily}))
    run = site.cluster.reaches(client.submit("net"), "running", "a")
    visit(page, client, f"runs/{run.id}?job=d")
    press(page, "Bypass")
    press(page, "Suspend")
    site.cluster.open(client.tenant)
    expect(page.locator("#jobs").get_by_role("row", name="b queued")).to_contain_text("suspended")
    expect(page.locator("main")).not_to_contain_text("job slot")
    press(page, "Continue")
    assert client.wait(run.id, 60).jobs["c"].state == "error"

    (site.cluster.folder / client.tenant).unlink()
    client.rerun(run.id, all=True)
    site.cluster.reaches(run, "running", "a")
    visit(page, client, f"runs/{run.id}?job=c")
    press(page, "Hold")
    site.cluster.open(client.tenant)
    press(page, "Decline")
    expect(page.locator("#why")).to_contain_text("Declined by root")
    expect(page.locator("#job")).to_contain_text("has not run since the rerun")
    expect(page.locator(".output")).to_have_count(0)

    client.backfill("daily", "2020-01-01", "2020-01-03", again=True)
    second = client.wait(client.runs("daily")[0].id, 60)
    visit(page, client, f"runs/{second.id}")
    expect(page.locator("#heading")).to_contain_text("backfilled by")
    expect(page.locator(".facts")).to_contain_text(re.compile(r"Waited\s*for an earlier run"))


def test_the_timeline_shows_lateness_and_misses_with_their_reasons(page, site):
    client = site.tenant()
    hog = {"agent": "second", "jobs": {"a": {"run": gate(client.tenant)}}}
    client.apply(document({"hog": hog, "late": {"agent": "second", "jobs": {"a": TRUE}}}, timezone="Asia/Tokyo"))
    site.cluster.reaches(client.submit("hog"), "running", "a")
    late = client.submit("late")
    trigger = {"at": (datetime.now(UTC) + timedelta(seconds=1)).isoformat(timespec="seconds"), "start_within": "1s"}
    client.apply(document({"lost": {"agent": "second", "triggers": {"t": trigger}, "jobs": {"a": TRUE}}}))
    [missed] = until(lambda: client.runs(state="missed"))
    site.cluster.open(client.tenant)
    client.wait(late.id, 60)
    client.apply(document({"tick": {"triggers": {"t": {"cron": "@hourly"}}, "jobs": {"a": TRUE}}}))
    visit(page, client, "timeline")
    expect(page.get_by_label("Runs of tick").locator(".forecast").first).to_be_attached()
    expect(page.get_by_label("Runs of late").locator("line.delay")).to_be_attached()
    troubles = page.locator("#troubles")
    expect(troubles.get_by_role("row", name="late late")).to_contain_text(re.compile(r"JST.*no_slot.*s late", re.S))
    expect(troubles.get_by_role("row", name="missed lost")).to_contain_text(missed.detail)
    for name in ("By node", "6h", "‹ Earlier", "Later ›", "Now"):
        link(page, name).click()
    expect(page.get_by_label("Runs of second").locator(f"[href$='{late.id}']")).to_be_attached()
    page.get_by_label("Zone").fill("Asia/Tokio")
    page.get_by_role("button", name="Show").click()
    expect(page.locator("#refused")).to_contain_text("Asia/Tokyo")
    troubles.get_by_role("link", name="lost").click()
    expect(page.locator("#why")).to_contain_text(missed.detail)
    client.delete("tick")


def test_a_rerun_with_the_latest_version_after_a_rename(page, site):
    client = site.tenant({"net": {"serial": True, "jobs": {"old": {"run": "false"}, "next": TRUE}}})
    run = ended(client, "net")
    visit(page, client, f"runs/{run.id}?job=old")
    form = ask(page, "Rerun")
    client.apply(document({"net": {"serial": True, "jobs": {"new": TRUE, "next": TRUE}}}))
    form.get_by_role("button").click()
    expect(form.get_by_role("alert")).to_have_text(re.compile(r"^net has changed [^-]*$"))
    page.reload()
    press(page, "Rerun", The="Use the latest version")
    expect(page.locator("h1")).to_contain_text("finished")
    assert [job.state for job in client.show(run.id).jobs.values()] == ["finished"] * 2


def test_submit_keeps_what_was_typed_and_never_runs_twice_unasked(page, site):
    client = site.tenant(
        {"greet": {"params": {"who": "world", "kept": "\na\nb", "sql": "x\ny"}, "jobs": {"say": TRUE}}}
    )
    visit(page, client, "jobnets/greet")
    submit, refusal = page.get_by_role("button", name="Submit"), page.locator("#submit").get_by_role("alert")
    page.get_by_role("textbox", name="sql").fill("select\n  1")
    page.get_by_label("Business date").fill("2027-02-30")
    submit.click()
    expect(refusal).to_contain_text("impossible date")
    page.get_by_label("Business date").fill("")

    page.route("**/do/submit", lambda route: (route.fetch(max_redirects=0), route.abort()), times=1)
    submit.click()
    expect(refusal).to_contain_text("may not have been done")
    page.get_by_role("textbox", name="who").fill("東京")
    submit.click()
    expect(refusal).to_contain_text(re.compile(r"went through.*who=world", re.S))
    assert len(client.runs()) == 1
    confirm(page, page.get_by_role("button", name="Submit another"))
    assert client.runs()[0].params == {"who": "東京", "kept": "\na\nb", "sql": "select\n  1"}

    page.go_back()
    page.get_by_role("textbox", name="who").fill("東京")
    page.get_by_role("textbox", name="sql").fill("select\n  1")
    submit.click()
    expect(refusal).to_contain_text("Submit another?")
    assert len(client.runs()) == 2

    page.reload()
    page.get_by_label("Delay").fill("3h")
    page.get_by_role("textbox", name="who").fill("later")
    confirm(page, submit)
    expect(page.locator("#why")).to_contain_text("delayed until")
    link(page, "Overview").click()
    page.locator("#delayed").get_by_role("link", name="greet").click()
    press(page, "Cancel run")
    expect(page.locator("h1")).to_contain_text("cancelled")


def test_output_holds_still_and_every_attempt_is_within_reach(page, site):
    client = site.tenant()
    more, end = f"{client.tenant}-more", f"{client.tenant}-end"
    jobs = {
        "talk": {"run": f"seq 1 30000; {gate(more)}; seq 30001 60000; {gate(end)}"},
        "flaky": {
            "run": "echo try $JOBNET_ATTEMPT_NUMBER; exit 1",
            "after": "talk",
            "retries": 21,
            "retry_delay": "0s",
        },
    }
    client.apply(
        document({"net": {"jobs": jobs | {f"pad{number}": {**TRUE, "after": "flaky"} for number in range(9)}}})
    )
    run = client.submit("net")
    visit(page, client, f"runs/{run.id}")
    output = page.locator(".output")
    expect(output).to_contain_text("30000")
    output.evaluate("it => it.scrollTop = 100")
    expect(page.locator("#held-still")).to_be_visible()
    read = output.text_content()
    site.cluster.open(more)
    until(lambda: "60000" in client.logs(run.id, "talk")[0].text)
    updates(page)
    assert (output.text_content(), output.evaluate("it => it.scrollTop")) == (read, 100)
    output.evaluate("it => it.scrollTop = it.scrollHeight")
    site.cluster.open(end)
    expect(page.locator("h1")).to_contain_text("error")
    expect(output).to_contain_text("60000")

    page.locator("#jobs").get_by_role("link", name="flaky").click()
    expect(output).to_have_text("try 22")
    assert page.evaluate("scrollY") > 0
    link(page, "Earlier attempts").click()
    link(page, "Attempt 1").click()
    expect(output).to_have_text("try 1")
    link(page, "Later attempts").click()
    link(page, "Show the latest").click()
    expect(output).to_have_text("try 22")
    link(page, "Output as plain text").click()
    expect(page.locator("body")).to_have_text("try 22")


def test_a_fan_out_is_one_box_that_opens_to_its_failed_items(page, site):
    load = {"run": "echo item $PARAM_ITEM; test $PARAM_ITEM != 57", "for_each": list(range(60))}
    client = site.tenant({"etl": {"jobs": {"load": load, "total": {**TRUE, "after": "load"}}}})
    visit(page, client, f"runs/{ended(client, 'etl').id}")
    expect(page.locator(".box .state")).to_have_text(["✕ 1 ✓ 59", "✕ error · not run"])
    assert "Rerun load (every item, also the 59 that succeeded) alone" in page.content()
    items = page.locator("#items")
    items.locator("tbody").get_by_role("link").first.click()
    expect(page.locator(".output")).to_have_text("item 57")
    items.get_by_role("link", name="Next").click()
    items.get_by_role("link", name="load/59").click()
    expect(page.locator(".output")).to_have_text("item 59")
    items.get_by_role("link", name="Previous").click()
    expect(items.get_by_role("link", name="load/57")).to_be_visible()
    expect(page.locator(".output")).to_have_text("item 59")


def test_a_parent_and_its_children_link_to_each_other(page, site):
    one = {"lock": "{item}", "params": {"item": ""}, "jobs": {"charge": {"run": "test $PARAM_ITEM != 2"}}}
    client = site.tenant({"all": {"jobs": {"bill": {"submit": "one", "for_each": [1, 2, 3]}}}, "one": one})
    ended(client, "one")
    parent = ended(client, "all")
    visit(page, client, f"runs/{parent.id}")
    link(page, "2 finished, 1 error").click()
    expect(page.locator("#list tbody tr")).to_have_count(3)
    page.get_by_label("State").select_option("finished")
    page.get_by_role("button", name="Show").click()
    expect(page.locator("#list tbody tr")).to_have_count(2)
    page.locator("#list tbody a[href*='/runs/']").first.click()
    expect(page.locator("#heading")).to_contain_text("submitted by its parent")
    link(page, parent.id).click()
    page.locator("#items").get_by_role("link", name="Open its run").first.click()
    expect(page.locator("#flow")).to_contain_text("Parameter item")


def test_pauses_say_who_when_and_why_and_can_be_lifted(page, site):
    triggers = {"yearly": {"cron": "0 0 29 2 *"}}
    client = site.tenant({"net": {"triggers": triggers, "jobs": {"a": TRUE}}})
    client.schedule("net", "customer-42", cron="0 1 29 2 *")
    for label, undo, badge in (("Pause", "Resume", "paused"), ("Pause trigger", "Resume trigger", "trigger paused")):
        visit(page, client, "jobnets/net")
        press(page, label, Comment="Audit")
        link(page, "Jobnets").click()
        expect(page.locator("#list .paused")).to_have_text(f"‖ {badge}")
        link(page, "net").click()
        expect(page.locator("#pauses")).to_contain_text(re.compile(r"By root, .*UTC: “Audit”"))
        press(page, undo)
    press(page, "Pause", From="2090-01-01", Until="2090-01-02", Keep=True)
    expect(page.locator("#pauses")).to_contain_text("Its firings wait")
    press(page, "Call off")
    visit(page, client)
    press(page, "Pause tenant", Comment="Unpaid")
    expect(page.locator("#problems")).to_contain_text("“Unpaid”")
    link(page, "Jobnets").click()
    expect(page.locator("#list .paused")).to_have_text("‖ tenant paused")
    link(page, "net").click()
    press(page, "Resume tenant")
    assert client.jobnet("net").pauses == []

    link(page, "1 run-time schedule").click()
    press(page, "Pause")
    assert client.schedules("net")[0].paused
    press(page, "Resume schedule")
    press(page, "Delete")
    assert client.schedules("net") == []


def test_one_night_is_changed_from_the_month(page, site):
    triggers = {"t": {"business_day": "25:00", "calendar": {"closed": ["2090-01-04"]}, "begins": "2090-01-01"}}
    client = site.tenant({"books": {"triggers": triggers, "jobs": {"a": TRUE, "b": TRUE}}}, timezone="Asia/Tokyo")
    visit(page, client, "jobnets/books?month=2089-12")
    link(page, "Next month").click()
    expect(page.locator("#month")).to_contain_text("January 2090")

    def choose(day):
        page.locator(".month").get_by_role("link", name=str(day), exact=True).click()
        expect(page.locator("#why strong").first).to_contain_text(f"2090-01-{day:02}")
        return page.locator("td.chosen")

    expect(choose(4)).to_contain_text("listed as closed")
    expect(page.locator("#why")).to_contain_text("is not due")
    expect(choose(3).locator(".firing")).to_have_text("25:00")
    press(page, "Skip", Comment="Stock take")
    expect(page.locator("td.chosen")).to_have_text(re.compile(r"^\s*3\W*skip\s*$"))
    expect(page.locator("#why")).to_contain_text("“Stock take”")
    press(page, "Clear")
    cell = choose(5)
    form = ask(page, "Move")
    form.get_by_label("To", exact=True).fill("27:30")
    expect(form.locator(".preview")).to_contain_text("2h30m later")
    confirm(page, form.get_by_role("button", name="Move"))
    press(page, "Hold", Job="a")
    press(page, "Bypass", Job="b")
    expect(cell.locator(".firing")).to_have_text("27:30")
    [override] = client.overrides(since="2090-01-01")
    assert (override.business_date.day, override.move.hour, override.hold, override.bypass) == (5, 3, ["a"], ["b"])
    expect(page.locator("summary", has_text="Waive")).to_have_count(0)
    visit(page, client, "jobnets/books?at=2020-01-06")
    press(page, "Waive")
    expect(page.locator("#commands")).to_contain_text("root waived (date 2020-01-06)")
    page.get_by_label("Day or minute").fill("yesterday-ish")
    page.get_by_role("button", name="Explain").click()
    expect(page.locator("#refused")).to_contain_text("is not a time")


def test_tonight_the_map_and_a_failures_impact(page, site):
    due = datetime.now(UTC) + timedelta(hours=3)
    deadline = {"at": f"{due.hour + 24 * (due.date() > datetime.now(UTC).date())}:00", "calendar": {"weekend": []}}
    opening = {"deadline": deadline, "triggers": {"t": {"events": {"any": {"jobnet": "post"}}}}, "jobs": {"open": TRUE}}
    client = site.tenant({"post": {"jobs": {"ledger": {"run": "false"}}}, "shop": opening}, timezone="UTC")
    run = ended(client, "post")
    visit(page, client)
    expect(page.locator("#deadlines")).to_contain_text(re.compile(r"at risk\s+shop"))
    link(page, "post").click()
    impact = page.get_by_label("Impact")
    expect(impact).to_contain_text(re.compile(r"If it is rerun now: \w+ to spare"))
    impact.get_by_role("link", name="Deadline of shop").first.click()
    expect(page.locator("#deadlines [aria-current]")).to_contain_text(re.compile(r"at risk.*No success in sight", re.S))
    expect(page.locator("#path").get_by_label("post/ledger").locator(".bar.error")).to_be_attached()
    link(page, "On the map").click()
    expect(page.locator(".box .state")).to_have_text(["✕ error in job ledger", "⊘ blocked by post"])
    link(page, "‹ Earlier").click()
    expect(page.locator(".box .state")).to_have_text(["○ not due unless submitted", "… awaits post"])
    visit(page, client, f"runs/{run.id}")
    press(page, "Waive")
    expect(page.locator("#commands")).to_contain_text("root waived")
    client.delete("shop")


def test_versions_differ_and_roll_back(page, site):
    client = site.tenant({"net": {"jobs": {"a": TRUE}}})
    client.apply(document({"net": {"jobs": {"a": {"run": MARKUP}}}}), comment="Oops")
    visit(page, client, "jobnets/net")
    link(page, "Versions").click()
    expect(page.locator("#differences ins")).to_have_text(f'"{MARKUP}"')
    link(page, "Version 1").click()
    page.get_by_role("link", name="What a rollback to 1 would change").click()
    expect(page.locator("#differences del")).to_have_text(f'"{MARKUP}"')
    press(page, "Roll back")
    expect(page.locator("#version-3")).to_contain_text("current")
    assert client.diff("net", from_version=1) == []


def test_many_runs_are_cancelled_and_rerun_from_a_filtered_list(page, site):
    client = site.tenant({"Pay": {"overlap": "allow", "params": {"to": ""}, "jobs": {"a": {**TRUE, "hold": True}}}})
    client.submit_many("Pay", [{"to": "x"}] * 52 + [{"to": "y"}])
    visit(page, client, "runs")
    page.get_by_label("Jobnet").fill("pya")
    page.get_by_role("button", name="Show").click()
    expect(page.locator("#refused")).to_contain_text("no jobnet pya")
    expect(page.locator("main")).not_to_contain_text("token")
    page.get_by_label("Jobnet").fill("pA")
    page.get_by_label("Parameter").fill("to=x")
    page.get_by_role("button", name="Show").click()
    for name, rows in (("Older", 2), ("Newer", 50)):
        link(page, name).click()
        expect(page.locator("#list tbody tr")).to_have_count(rows)
    link(page, "Cancel these…").click()
    uncounted = client.submit("Pay", {"to": "x"})
    confirm(page, page.get_by_role("button", name="Cancel 52 runs"))
    until(lambda: len(client.runs(state="cancelled", limit=99)) == 52)
    assert client.show(uncounted.id).ended_at is None
    link(page, "Rerun these…").click()
    confirm(page, page.get_by_role("button", name="Rerun 52 runs"))
    assert client.runs(state="cancelled") == []
    link(page, "Clear").click()
    expect(page.get_by_label("Parameter")).to_be_empty()
    client.cancel_many("Pay")


def test_one_cap_is_edited_alone_and_drained_nodes_are_called_so(page, site):
    client = site.tenant()
    visit(page, client, "nodes")
    try:
        form = ask(page, "Edit caps", "#node-second")
        jobs = form.get_by_role("textbox", name="Jobs at once")
        box = jobs.bounding_box()
        page.mouse.move(box["x"] + 30, box["y"] + 10)
        page.mouse.down()
        page.mouse.move(5, 300)
        page.mouse.up()
        expect(page.locator("#live")).to_have_text("Not updating")
        jobs.fill("08:00-18:00=2")
        page.keyboard.press("Enter")
        expect(form.get_by_role("alert")).to_contain_text("leaves a gap")
        page.keyboard.press("Escape")
        press(page, "Edit caps", "#node-second", Runs="3")
        assert [(node.jobnets, node.job_cap) for node in client.nodes()] == [(20, 4), (3, 1)]
        press(page, "Reset")
        press(page, "Reload code")
        for _ in range(2):
            press(page, "Drain")
        link(page, "Overview").click()
        expect(page.locator("#problems")).to_contain_text("Every node that is up is drained")
        page.go_back()
        for _ in range(2):
            press(page, "Resume")
        assert [(node.state, node.jobnets) for node in client.nodes()] == [("up", 20), ("up", 1)]
    finally:
        for name in ("main", "second"):
            client.node_resume(name)
        client.node_set("second", reset=True)


def test_an_unknown_job_is_marked_before_it_is_rerun(page, site):
    client = site.tenant()
    jobs = {name: {"run": gate(client.tenant), "agent": "second", "queueless": True} for name in "ab"}
    client.apply(document({"net": {"agent": "main", "jobs": jobs}}))
    run = client.submit("net")
    for name in jobs:
        site.cluster.reaches(run, "running", name)
    os.killpg(site.second.pid, signal.SIGKILL)
    site.second = site.cluster.worker(*SECOND)
    assert {job.state for job in client.wait(run.id, 60).jobs.values()} == {"unknown"}
    site.cluster.open(client.tenant)
    visit(page, client)
    link(page, "Settle").click()
    expect(page.locator("summary", has_text="Rerun")).to_have_count(0)
    press(page, "Mark finished", "#why .banner:has(a:text-is('a'))")
    press(page, "Mark error")
    press(page, "Rerun")
    assert [job.attempts for job in client.wait(run.id, 60).jobs.values()] == [1, 2]


def test_with_no_leader_the_first_decision_is_pending_and_stands(page, site):
    client = site.tenant({"pay": {"jobs": {"send": {**TRUE, "hold": True}}}})
    run = site.cluster.reaches(client.submit("pay"), "held")
    site.leader.terminate()
    try:
        until(lambda: client.status().leader is None)
        other = page.context.new_page()
        visit(other, client, f"runs/{run.id}")
        late = ask(other, "Decline")
        visit(page, client)
        press(page, "Approve")
        expect(page.locator("#done")).to_contain_text("Not carried out yet")
        expect(page.locator("#held")).to_contain_text("pending root approved send")
        expect(page.locator("#held summary")).to_have_count(0)
        late.get_by_role("button").click()
        expect(late.get_by_role("alert")).to_contain_text("since this page was shown, root approved send")
    finally:
        site.leader = site.cluster.scheduler()
    assert client.wait(run.id, 60).state == "finished"


def test_a_browser_has_one_identity(page, site):
    client = site.tenant({"pay": {"jobs": {"send": {**TRUE, "hold": True}}}})
    run = site.cluster.reaches(client.submit("pay"), "held")
    visit(page, client, f"runs/{run.id}")
    form = ask(page, "Approve")
    page.context.request.get(f"/login?token={client.token_create('operator', name='ann').token}")
    form.get_by_role("button").click()
    expect(form.get_by_role("alert")).to_contain_text("now signed in as ann")
    page.keyboard.press("Escape")
    expect(page.locator(".who")).to_contain_text("ann")
    press(page, "Approve")
    assert [(each.who, each.summary) for each in client.audit(run.id)] == [("ann", "approved send")]


def test_long_names_fit_a_phone_and_a_desk(page, site):
    name = "n" * 120
    triggers = {name: {"cron": "0 0 29 2 *"}}
    client = site.tenant({name: {"triggers": triggers, "params": {name: name}, "jobs": {name: {"run": "false"}}}})
    run = ended(client, name)
    outside = """() => [...document.querySelectorAll('main :is(td, h1, h2, p, summary, .badge), header a')]
        .filter(it => it.checkVisibility() && it.getBoundingClientRect().right > innerWidth).map(it => it.outerHTML)"""
    overprinted = """() => [...document.querySelectorAll('.timeline > svg:first-of-type text')]
        .map(it => it.getBoundingClientRect()).filter(it => it.width).sort((a, b) => a.left - b.left)
        .some((it, number, all) => number && it.left < all[number - 1].right)"""
    for path in ("", "jobnets", f"jobnets/{name}", "runs", f"runs/{run.id}", "map", "timeline", "nodes"):
        visit(page, client, path)
        for width in (360, 1100):
            page.set_viewport_size({"width": width, "height": 700})
            assert (page.evaluate(outside), page.evaluate(overprinted)) == ([], False), (path, width)


def test_a_page_says_when_it_is_stale_or_not_updating(page, site):
    client = site.tenant({"net": {"jobs": {"a": TRUE}}})
    visit(page, client, f"runs/{client.submit('net', delay='1h').id}")
    page.context.set_offline(True)
    expect(page.locator("#stale")).to_contain_text("does not answer")
    page.context.set_offline(False)
    expect(page.locator("#stale")).to_be_hidden()
    page.get_by_role("button", name="Updating").click()
    expect(page.locator("#live")).to_have_text("Not updating")
    link(page, "Jobnets").click()
    page.get_by_label("Name contains").fill("other")
    page.get_by_role("button", name="Find").click()
    expect(page.locator("#list")).to_contain_text("No jobnet matches")


def test_the_submit_form_follows_expects(site, page):
    expects = {"customer": "int", "region": ["east", MARKUP], "day": "date", "dry": "bool", "until": "date"}
    client = site.tenant(
        {"bill": {"expects": expects, "params": {"dry": False, "until": None}, "jobs": {"main": TRUE}}}
    )
    visit(page, client, "jobnets/bill")
    form = page.locator("#submit form")
    form.get_by_role("button", name="Submit").click()
    assert form.locator(":invalid").count() == 3 and client.runs() == []
    form.get_by_label("customer").fill("7")
    form.get_by_label("region").select_option(label=MARKUP)
    form.get_by_label("day").fill("2027-03-31")
    confirm(page, form.get_by_role("button", name="Submit"))
    [run] = client.runs()
    assert run.params == {"customer": "7", "region": MARKUP, "day": "2027-03-31", "dry": "false", "until": "null"}
