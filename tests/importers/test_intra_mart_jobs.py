"""Imported intra-mart jobs are executed, by a real shell and against a server on loopback."""

import json
import shutil
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qs, unquote, urlsplit
from xml.sax.saxutils import escape

import pytest

from jobnet import testing
from jobnet.definitions.importers.intra_mart.templates import Command, Url
from jobnet.definitions.reader import Text
from jobnet.errors import BadInput
from jobnet.simulation import simulate
from tests.importers.intra_mart_files import export, imported, job, jobnet, jobnets_of, params, tags, trigger

IDS = ["plain", "a b;touch hit", 'it\'s "$(touch hit)" `touch hit` $HOME\\', "*\n#../{id}?x=1&y=%2F 売上"]
ONCE = tags(repeat=tags(count=1))
needs_curl = pytest.mark.skipif(not shutil.which("curl"), reason="curl is not installed")


def with_ids(*more):
    written = [escape(each, {'"': "&quot;", "\n": "&#10;"}) for each in IDS]
    return export(*map(job, written), jobnet(jobs=written), *more)


def run_as_fired(draft):
    """Executes the jobnet with the parameters that the engine gives to the run of its trigger."""
    [fired] = simulate(Text(draft.text()), "2027-01-01", "2027-01-02")
    return testing.run(Text(draft.text()), params=fired.params)


@pytest.fixture
def server():
    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            served.requests.append((self.path, json.loads(self.rfile.read(int(self.headers["Content-Length"])))))
            self.send_response(302 if self.path.startswith("/moved") else 200)
            self.send_header("Location", "/sign-in")
            self.send_header("Content-Length", "0")
            self.end_headers()

        def do_GET(self):
            self.send_response(200)
            self.end_headers()

        def log_message(self, *arguments):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as served:
        served.requests, served.url = [], f"http://127.0.0.1:{served.server_port}"
        threading.Thread(target=served.serve_forever, args=(0.01,), daemon=True).start()
        yield served
        served.shutdown()


@pytest.mark.parametrize(
    ("word", "expected"),
    [
        ("{id}", "@"),
        ("'{id}'", "@"),
        ('"{id}"', "@"),
        ("""--job={id}"'{id}'"'"{id}"'""", """--job=@'@'"@\""""),
        (r'''\'a#"\"${JOBNET_JOBNET}$(echo x)$JOBNET_JOBNET {id}"''', "'a#\"nxn @"),
        (r"'\'{id}", "\\@"),
    ],
)
def test_a_shell_gets_the_id_whatever_quotes_are_around_it(word, expected, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    draft = imported(with_ids(), template=Command(rf"printf '%s\0' {word} >> seen"))
    assert testing.run(Text(draft.text())).state == "finished"
    assert (tmp_path / "seen").read_text().split("\0")[:-1] == [expected.replace("@", each) for each in IDS]
    assert [each.name for each in tmp_path.iterdir()] == ["seen"]


@pytest.mark.parametrize(
    "template",
    [
        *("run", "run '{id}", r"run \{id}", "run ${id}", "run $X{id}", 'run "$X{id}"', "run $'{id}'", "run # {id}"),
        *("run `a {id}`", 'run "$(a {id})"', "run ${X:-{id}}", "run $(({id}))", "(({id}))", "run <<E\n{id}\nE"),
    ],
)
def test_a_command_in_which_an_id_cannot_be_quoted_is_refused(template):
    with pytest.raises(BadInput, match="--command"):
        Command(template)


@pytest.mark.parametrize("template", ["ssh app run {id}", "bash -lc 'run {id}'", "echo run {id} | sh"])
def test_only_a_plain_id_goes_to_a_second_shell(template):
    files = export(job(), job("a;b"), jobnet(), jobnet("odd", jobs=["a;b"]))
    draft = imported(files, template=Command(template))
    assert draft.names == {"n"} and "jobnet odd: job-id: 'a;b': its id is not safe" in draft.notes[0]


@pytest.mark.parametrize(
    "template", ["http://a/run", "ftp://a/{id}", "http://{id}.a/", "http://a{id}", "http://a/#{id}", "http://a/%{id}"]
)
def test_a_url_in_which_an_id_could_mean_something_else_is_refused(template):
    with pytest.raises(BadInput, match="--url"):
        Url(template)


def test_an_id_of_dots_goes_into_no_url():
    draft = imported(export(job(".."), jobnet(jobs=[".."])), template=Url("http://127.0.0.1/jobs/{id}/run"))
    assert not draft.names and "another path" in draft.notes[0]


@pytest.mark.parametrize("given", ["", pytest.param(params(a=1), marks=needs_curl)])
def test_a_server_gets_the_id_in_its_path_and_its_query(server, given):
    draft = imported(with_ids(trigger(ONCE + given)), template=Url(server.url + "/jobs/{id}/run?job={id}&it's=[1]"))
    assert run_as_fired(draft).state == "finished"
    urls = [urlsplit(path) for path, _ in server.requests]
    assert [list(map(unquote, url.path.split("/"))) for url in urls] == [["", "jobs", each, "run"] for each in IDS]
    assert [parse_qs(url.query) for url in urls] == [{"job": [each], "it's": ["[1]"]} for each in IDS]


def layered(from_trigger):
    own = job(inside=params(a="job", b="job", c="007", empty="", flag="true"))
    return export(own, job("k"), jobnet(inside=params(a="net", b=" net "), jobs="jk"), trigger(ONCE + from_trigger))


def test_a_command_gets_the_triggers_parameter_before_the_jobnets_before_its_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    template = Command('echo {id}"|$PARAM_A|$PARAM_B|$PARAM_C" >> seen')
    run_as_fired(imported(layered(params(a="trigger")), template=template))
    assert (tmp_path / "seen").read_text() == "j|trigger| net |007\nk|trigger| net |\n"


@pytest.mark.parametrize(
    ("given", "kind", "a"), [("", "http", "net"), pytest.param(params(a="trigger"), "run", "trigger", marks=needs_curl)]
)
def test_a_server_gets_the_parameters_in_the_same_order_and_a_redirect_fails(server, given, kind, a):
    draft = imported(layered(given), template=Url(server.url + "/{id}"))
    assert kind in jobnets_of(draft)["n"]["jobs"]["j"] and not draft.has_losses
    run_as_fired(draft)
    shared = {"a": a, "b": " net "}
    assert server.requests == [("/j", shared | {"c": "007", "empty": "", "flag": "true"}), ("/k", shared)]
    assert run_as_fired(imported(layered(given), template=Url(server.url + "/moved/{id}"))).state == "error"
    assert [path for path, _ in server.requests[2:]] == ["/moved/j"]
