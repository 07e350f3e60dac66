"""What HTTP adds to the client commands."""

import json
import signal
import socket
from dataclasses import replace
from http.client import HTTPResponse
from urllib.parse import quote, urlsplit

import pytest

from jobnet import BadInput, Client, Unreachable, limits
from jobnet.web.bounds import BODY_BYTES, LIMITS
from tests.conftest import needs_installing
from tests.harness.cluster import Cluster
from tests.harness.servers import PostgresServer
from tests.web.site import Site

FILE = "jobnets:\n  report:\n    params: {n: 1}\n    jobs:\n      main: {run: 'true'}\n"


@pytest.fixture
def http(idle_site):
    with idle_site.http(idle_site.root_token) as client:
        client.base_url = f"{idle_site.url}/api/v1/tenants/{idle_site.tenant().tenant}/"
        client.post("apply", content=FILE).raise_for_status()
        yield client


def refusal(answer, status=400):
    assert answer.status_code == status, answer.text
    assert list(answer.json()) == ["detail", "code"]
    return answer.json()["detail"]


def test_apply_takes_a_file_as_it_is(http):
    yaml = {"Content-Type": "application/yaml"}
    changed = FILE.replace("n: 1", "n: 1.10")
    assert http.post("apply?dry_run=true", content=changed, headers=yaml).json()[0]["change"] == "updated"
    assert http.get("jobnets/report").json()["params"] == {"n": "1"}
    http.post("apply", content=changed, headers=yaml)
    assert http.get("jobnets/report").json()["params"] == {"n": "1.10"}
    assert http.post("apply", json=http.get("export").json()).json()[0]["change"] == "unchanged"
    assert ":5" in refusal(http.post("apply", content=FILE.replace("run:", "rnu:"), headers=yaml))


def test_a_definition_never_has_the_server_open_a_file(http, tmp_path):
    (tmp_path / "jobs.yaml").write_text(FILE)
    (tmp_path / "closed.csv").write_text("2090-01-02\n")
    refusal(http.post("apply", json={"documents": str(tmp_path / "jobs.yaml")}))
    refusal(http.post("apply", json={"documents": [str(tmp_path / "jobs.yaml")]}))
    refusal(http.post("outlook", json={"what_if": str(tmp_path / "jobs.yaml")}))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        for place in (
            tmp_path / "closed.csv",
            tmp_path / "absent.csv",
            f"http://127.0.0.1:{listener.getsockname()[1]}/",
        ):
            answer = http.post("apply", content=f"calendars: {{c: {{file: '{place}'}}}}\n{FILE}")
            assert "cannot be read here" in refusal(answer)
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()


def test_the_idempotency_key_stands_for_key(http):
    first = http.post("jobnets/report/runs", headers={"Idempotency-Key": "夜".encode()}).json()
    assert first["scheduled_at"].endswith("+00:00")
    assert http.post("jobnets/report/runs", json={"key": "夜"}).json()["id"] == first["id"]
    assert "twice" in refusal(http.post("jobnets/report/runs", json={"key": "a"}, headers={"Idempotency-Key": "b"}))
    assert len(http.get("runs").json()) == 1


def test_links_lead_through_every_page(http):
    made = http.post("jobnets/report/batches", json={"params": [{}] * 5}).json()
    pages = [http.get("runs?limit=2")]
    while following := pages[-1].links.get("next"):
        pages.append(http.get(pages[-1].url.join(following["url"])))
    assert [run["id"] for page in pages for run in page.json()] == [run["id"] for run in reversed(made)]


def test_bad_input_is_refused_with_its_cause(http):
    causes = {
        b"{": "not JSON",
        b"[]": "object",
        b"\xff": "UTF-8",
        b"[" * 100_000: "nested",
        b'{"key": ' + b"9" * 5000 + b"}": "digits",
        b'{"parms": {}}': "parms",
        b'{"\\ud800": 1}': "name",
        b'{"jobnet": "other"}': "twice",
        b'{"comment": "\\u0000"}': "NUL",
        b'{"business_date": "2027-02-30"}': "impossible",
    }
    for body, cause in causes.items():
        assert cause in refusal(http.post("jobnets/report/runs", content=body))
    assert "limit" in refusal(http.get("runs?limit=0"))
    assert "report" in refusal(http.get("jobnets/reprot"), 404)
    refusal(http.get("nothing"), 404)
    refusal(http.put("runs"), 405)


def test_extreme_values_are_no_server_error(http):
    run = http.post("jobnets/report/runs").json()["id"]
    step = {"at": "2090-01-01"}
    shapes = [
        ("POST", "outlook?limit=10", lambda value: {"until": value}),
        ("POST", "outlook?limit=10", lambda value: {"start": value, "until": "2999-12-31"}),
        ("POST", "outlook?limit=10", lambda value: {"what_if": {"nodes": {"a": {"jobnets": value}}}}),
        ("POST", "outlook?limit=10", lambda value: {"what_if": {"nodes": {str(value): {}}}}),
        ("POST", "outlook?limit=10", lambda value: {"what_if": {"jobs": {"*": {"takes": value}}}}),
        (
            "POST",
            "outlook?limit=10",
            lambda value: {"until": "2091-01-01", "what_if": {"script": [step | {"submit": value}]}},
        ),
        (
            "POST",
            "outlook?limit=10",
            lambda value: {"until": "2091-01-01", "what_if": {"script": [step | {"rerun": value}]}},
        ),
        ("POST", "apply?dry_run=1", lambda value: {"documents": [{"tenant": value, "jobnets": value}]}),
        (
            "POST",
            "apply?dry_run=1",
            lambda value: {"jobnets": {"a": {"description": value, "jobs": {"b": {"run": value}}}}},
        ),
        ("POST", "jobnets/report/runs", lambda value: {"params": {"n": value}}),
        ("POST", "jobnets/report/backfill", lambda value: {"start": value, "until": value}),
        ("POST", "signals/go", lambda value: {"business_date": value}),
        ("POST", f"runs/{run}/release", lambda value: {"job": value}),
        ("POST", "prune", lambda value: {"older_than": value}),
        ("PATCH", "settings", lambda value: {"weight": value}),
    ]
    values = [
        10**400,
        -1,
        0,
        float("nan"),
        "",
        "\0",
        "\ud800",
        "0001-01-01",
        "2999-12-31 24:00",
        "36525d",
        [[]],
        {"": {}},
    ]
    failures = [
        (path, body)
        for method, path, shape in shapes
        for body in (json.dumps(shape(value)) for value in values)
        if http.request(method, path, content=body, headers={"Content-Type": "application/json"}).is_server_error
    ]
    assert failures == []


def test_a_secret_cannot_be_named_outside_its_tenants_folder(http):
    for name in ("../other/ledger", "/ledger", ".."):
        job = {"run": "true", "env": {"PASSWORD": {"secret": name}}}
        assert "secret name" in refusal(http.post("apply", json={"jobnets": {"a": {"jobs": {"b": job}}}}))


def test_an_outage_of_the_database_is_a_503_that_does_not_name_it(tmp_path):
    with needs_installing(), PostgresServer() as server, Cluster(tmp_path, server.new_database()) as cluster:
        site = Site(cluster)
        server.stop()
        assert "db_" not in refusal(site.http("jobnet_any").get("/api/v1/tenants/default/runs"), 503)
        with site.remote("default") as client:
            with pytest.raises(Unreachable):
                client.runs()
            server.start()
            assert client.runs() == []


def test_bodies_are_bounded_whether_or_not_they_state_their_size(http):
    large = b" " * (BODY_BYTES + 1)
    assert "1 MiB" in refusal(http.post("jobnets/report/runs", content=large), 413)
    assert "1 MiB" in refusal(http.post("jobnets/report/runs", content=iter([large])), 413)
    assert http.post("apply", content=FILE.encode() + large).status_code == 200
    chunks = (large for _ in range(limits.FILE_BYTES // BODY_BYTES))
    assert "64 MiB" in refusal(http.post("apply", content=chunks), 413)


def test_work_that_is_too_large_is_refused_and_not_stored(http):
    wide = {"triggers": {"t": {"cron": "@daily"}}, "jobs": {f"j{n}": {"run": "true"} for n in range(1000)}}
    http.post("apply", json={"jobnets": {"wide": wide}}).raise_for_status()
    assert "2,000,000" in refusal(http.post("jobnets/wide/batches", json={"params": [{}] * 2001}))
    assert "2,000,000" in refusal(
        http.post("jobnets/wide/backfill", json={"start": "2000-01-01", "until": "2010-01-01"})
    )
    assert http.get("runs").json() == []
    assert "1,000" in refusal(http.post("outlook", json={"what_if": {"nodes": {f"n{n}": {} for n in range(1001)}}}))
    http.delete("jobnets/wide").raise_for_status()


def test_a_forecast_ends_when_its_time_is_up(tmp_path):
    with Client(home=tmp_path) as client:
        client.apply({"jobnets": {"tick": {"triggers": {"t": {"every": "1m"}}, "jobs": {"a": {"run": "true"}}}}})
        client.limits = replace(LIMITS, forecast_seconds=0)
        for _ in range(3):  # More than may run at once, so each must have given back its turn.
            with pytest.raises(BadInput, match="takes more than"):
                client.outlook(until="30d", what_if={"nodes": {"a": {}}})


def test_the_server_starts_and_stops_with_a_sentence(tmp_path):
    with Cluster(tmp_path) as cluster:
        cluster.env["JOBNET_URL"] = "not even a URL"
        site = Site(cluster)
        assert site.http().get("/healthz").text == "ok\n"
        assert site.http(site.root_token).get("/api/v1/tenants/default/runs").json() == []
        busy = cluster.cli("web", "--port", site.url.rpartition(":")[2], code=1).stderr
        assert "already in use" in busy and busy.count("\n") == 1
        nowhere = {"JOBNET_DATABASE_URL": f"postgresql://jobnet@/db?host={tmp_path}"}
        unreachable = cluster.cli("web", "--port", "0", code=1, env=nowhere).stderr
        assert "Cannot use the database" in unreachable and unreachable.count("\n") == 1
        site.process.send_signal(signal.SIGTERM)
        assert site.process.wait(60) == 0


def test_the_longest_arguments_fit_in_an_address_however_it_arrives(idle_site):
    tenant = idle_site.tenant().tenant
    longest = quote("\N{GRINNING FACE}" * 8192)
    head = (
        f"GET /api/v1/tenants/{tenant}/overrides?since={longest}&until={longest} HTTP/1.1\r\n"
        f"Host: here\r\nAuthorization: Bearer {idle_site.root_token}\r\nPadding: {'x' * 2**19}\r\n\r\n"
    )
    # The padding takes it past what the server reads at once, so it always arrives in pieces.
    with socket.create_connection(("127.0.0.1", urlsplit(idle_site.url).port), timeout=90) as connection:
        connection.sendall(head.encode())
        answer = HTTPResponse(connection)
        answer.begin()
        assert (answer.status, json.load(answer)["code"]) == (400, "bad_input")
