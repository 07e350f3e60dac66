"""Tags in the console and over HTTP."""

import re

from tests.web.site import csrf_of

DAILY = {"triggers": {"t": {"cron": "0 22 * * *"}}, "deadline": "23:00", "jobs": {"a": {"run": "true"}}}
JOBNETS = {"post": DAILY | {"tags": ["night", "ledger"]}, "fees": DAILY | {"tags": "night"}, "shop": DAILY}


def test_the_console_filters_by_tag_and_changes_all_that_have_it(idle_site):
    client = idle_site.tenant(JOBNETS)
    for name in JOBNETS:
        client.submit(name)
    with idle_site.browse(idle_site.root_token) as browser:
        for page in ("jobnets", "runs", "tonight", "timeline", "many/cancel"):
            address = f"/t/{client.tenant}/{page}"
            assert set(re.findall(r">(post|fees|shop)<", browser.get(f"{address}?tag=night").text)) == {"post", "fees"}
            for odd in ("nigth", "%25", "%00", "<b>"):
                answer = browser.get(f"{address}?tag={odd}")
                assert answer.status_code in (400, 404) and "<b>" not in answer.text, answer.url
        assert "did you mean night?" in browser.get(f"/t/{client.tenant}/jobnets?tag=nigth").text
        for query in ("state=unsettled", "q=shop&tag=night"):
            assert "No runs" in browser.get(f"/t/{client.tenant}/runs?{query}").text
        page = browser.get(f"/t/{client.tenant}/jobnets?tag=night")

        def press(command, **fields):
            assert f"/do/{command}" in page.text
            form = {"csrf": csrf_of(page), "tag": "night", **fields}
            assert browser.post(f"/t/{client.tenant}/do/{command}", data=form).status_code == 200

        press("pause_tagged")
        assert [each.name for each in client.list() if each.paused] == ["fees", "post"]
        press("resume_tagged")
        assert not any(each.paused for each in client.list())
        press("override", date="2099-01-01", skip="true")
        assert [each.jobnet for each in client.overrides()] == ["fees", "post"]
        # A form that names no jobnet must not fall through to the tenant's pause.
        assert browser.post(f"/t/{client.tenant}/do/pause", data={"csrf": csrf_of(page)}).status_code == 400


def test_a_client_over_http_pauses_and_resumes_by_tag(idle_site):
    with idle_site.remote(idle_site.tenant(JOBNETS).tenant) as client:
        assert client.pause(tag="night", until="2h").jobnets == ["fees", "post"]
        assert [each.jobnets for each in client.resume(tag="night")] == [["fees", "post"]]
