"""Finding, cancelling and rerunning one customer's work: over HTTP, from the commands, and in the console."""

import pytest
from typer.testing import CliRunner

from jobnet.cli import app

NETS = """
sync: {overlap: allow, params: {customer: ''}, jobs: {a: {run: 'test $PARAM_CUSTOMER != bad'}}}
load: {jobs: {each: {run: 'echo got $PARAM_ITEM', for_each: [12, 13]}}}
pay: {jobs: {w: {wait_for: {signal: paid}}}}
"""


def test_over_http(site):
    direct = site.tenant(NETS)
    with site.remote(direct.tenant) as client, site.http(site.root_token) as http:
        values = 13, "a&b=[c] é", True
        runs = [client.submit("sync", {"customer": each}, key=f"k/{each}", delay="1d") for each in values]
        assert [client.runs(params={"customer": each}) for each in values] == [[direct.runs()[n]] for n in (2, 1, 0)]
        assert client.show_by_key("sync", key="k/13").id == runs[0].id
        assert client.cancel_by_key("sync", key="k/True").state == "cancelled"
        base = f"/api/v1/tenants/{direct.tenant}"
        answer = http.post(f"{base}/jobnets/sync/cancel", json={"key": "k/13"}, headers={"Idempotency-Key": "other"})
        assert answer.json()["id"] == runs[0].id
        page = http.get(f"{base}/runs?params[customer]=13&limit=1")
        assert [each["id"] for each in page.json()] == [runs[0].id] and "customer" in page.headers["link"]
        assert http.get(f"{base}/runs?params=x&params[customer]=13").status_code == 400
        client.cancel_many("sync")


@pytest.fixture
def command(site):
    client = site.tenant(NETS)

    def run(*words):
        done = CliRunner().invoke(app, [*words, "--tenant", client.tenant], env=site.cluster.env)
        return done.output if done.exit_code == 0 else str(done.exception)

    return client, run


def test_the_commands(command):
    client, jobnet = command
    jobnet("submit", "sync", "-p", "customer=13", "--key", "k", "--delay", "1d", "--priority", "5")
    [run] = client.runs()
    assert "customer=13" in jobnet("runs", "-p", "customer=13", "--since", "2h", "--until", "+2d")
    assert "no such runs" in jobnet("runs", "-p", "customer=14")
    assert "Priority:  5" in jobnet("show", "--jobnet", "sync", "--key", "k")
    assert "key" in jobnet("cancel", "--jobnet", "sync", "--key", "") and client.show(run.id).state == "waiting"
    assert f"Run {run.id} is cancelled" in jobnet("cancel", "--jobnet", "sync", "--key", "k")
    assert "already ended" in jobnet("signal", "paid", "--run", run.id)

    loaded = client.wait(client.submit("load").id, 60).id
    assert jobnet("logs", loaded, "--item", "13", "-f") == "==> each/1 <==\ngot 13\n"
    shown = jobnet("show", loaded, "--item", "13")
    assert "for 13" in shown and "for 12" not in shown and "--items" not in shown


def test_a_rerun_of_many_says_what_it_leaves_out(site, command):
    client, jobnet = command
    waived, failed = (client.wait(client.submit("sync", {"customer": "bad"}).id, 60).id for _ in range(2))
    client.waive(waived)
    said = jobnet("rerun", "--jobnet", "sync", "--dry-run")
    assert "It was waived by" in said and "Left out 1 run." in said and "Would rerun 1 run." in said
    with site.browse(site.root_token) as browser:
        page = browser.get(f"/t/{client.tenant}/many/rerun?jobnet=sync&since=2h").text
    assert "It was waived by" in page and f'value="{failed}"' in page
    assert "Rerunning 1 run." in jobnet("rerun", "--since", "1h")
    assert [client.wait(each, 60).jobs["a"].attempts for each in (waived, failed)] == [1, 2]
