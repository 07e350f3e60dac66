import functools
import inspect
import subprocess
import sys
import typing
from datetime import timedelta

import pytest
from celery import Celery
from typer.testing import CliRunner

from jobnet import BadInput, Jobnet, simulate
from jobnet.cli import app
from jobnet.definitions.document_keys import DOCUMENT
from jobnet.definitions.loading import Text
from jobnet.definitions.python import keys
from jobnet.definitions.reader import read
from tests.stored.conftest import rig  # noqa: F401

celery = Celery("shop", set_as_current=False)


def extract():
    return {"rows": 3}


def load(rows: int): ...


@celery.task(name="shop.bill")
def bill(): ...


def logged(function):
    return functools.wraps(function)(lambda: function())


wrapped = Jobnet("wrapped")


@logged
@wrapped.job
def outer(): ...


@wrapped.job(after=outer)
@logged
def inner(): ...


def etl():
    jobnet = Jobnet("etl", timezone="Asia/Tokyo", resources={"db": 1}, triggers={"nightly": {"cron": "0 2 * * *"}})
    assert jobnet.job(retries=2, uses="db", timeout=timedelta(minutes=90))(extract) is extract
    jobnet.job(load, name="store", after=extract)
    report = jobnet.add("report", run=["make", "report"], after=[load])
    jobnet.job(bill, after=report, kwargs={"dry": True})
    return jobnet


def command(*arguments):
    return CliRunner().invoke(app, arguments, catch_exceptions=False)


def mistakes(*sources):
    with pytest.raises(BadInput) as refusal:
        read(sources)
    return str(refusal.value).splitlines()


def test_it_is_the_definition_that_yaml_gives():
    same = f"""
    resources: {{db: 1}}
    jobnets:
      etl:
        timezone: Asia/Tokyo
        triggers: {{nightly: {{cron: "0 2 * * *"}}}}
        jobs:
          extract: {{call: "{__name__}:extract", retries: 2, uses: db, timeout: 90m}}
          store: {{call: "{__name__}:load", after: extract}}
          report: {{run: [make, report], after: store}}
          bill: {{task: shop.bill, after: report, kwargs: {{dry: true}}}}
    """
    ours, theirs = read([etl()]), read([Text(same)])
    assert (repr(ours.jobnets), ours.resources) == (repr(theirs.jobnets), theirs.resources)


def test_other_decorators_may_stand_above_or_below():
    jobs = read([wrapped]).jobnets["default", "wrapped"]["jobs"]
    assert jobs["inner"] == {"call": f"{__name__}:inner", "after": ["outer"]}


def test_it_can_be_simulated_and_applied(rig):  # noqa: F811
    [run] = simulate(etl(), "2027-01-04", "2027-01-05")
    assert (run.state, list(run.jobs)) == ("finished", ["extract", "store", "report", "bill"])
    assert [rig.client.apply(etl())[0].change for _ in range(2)] == ["created", "unchanged"]


def schema_paths(schema, path=()):
    for key, inner in schema.get("properties", {}).items():
        yield (*path, key)
        yield from schema_paths(inner, (*path, key))
    for inner in (*schema.get("anyOf", ()), schema.get("items"), schema.get("additionalProperties")):
        if isinstance(inner, dict):
            yield from schema_paths(inner, path)


def type_paths(annotation, path=()):
    if typing.is_typeddict(annotation):
        for key, inner in typing.get_type_hints(annotation).items():
            yield (*path, key)
            yield from type_paths(inner, (*path, key))
    for inner in typing.get_args(annotation):
        yield from type_paths(inner, path)


def test_every_key_that_the_reader_knows_has_a_type():
    """Add a new key to definitions/python/keys.py."""
    typed = set(type_paths(keys.JobnetKeys, ("jobnets",)))
    for name, parameter in inspect.signature(Jobnet).parameters.items():
        typed |= {(name,), *type_paths(parameter.annotation, (name,))}
    # A `Jobnet` is a whole document, so it takes what both may say once.
    typed |= {("jobnets",), *((key,) for key in keys.JobnetKeys.__annotations__)}
    known = set(schema_paths(DOCUMENT.schema))
    # Events share their schema with `wait_for`, and the reader refuses these in a trigger.
    known -= {path for path in known if "events" in path and path[-1] in ("if_due", "within", "match", "job")}
    assert len(known) > 300
    assert sorted(path for path in known - typed if path[-2:-1] != ("when",)) == []


def test_mypy_catches_a_misspelt_keyword_and_keeps_a_functions_type(project):
    project(
        "flow.py",
        """
        from jobnet.definitions.python.builder import Jobnet
        etl = Jobnet("etl", triggers={"nightly": {"cron": "0 2 * * *"}}, overlap="skip")
        @etl.job(retries=2)
        def double(number: int) -> int: return number * 2
        etl.add("report", run="make", after=[double, "other"])
        etl.job(retrys=2)
        Jobnet("other", triggers={"nightly": {"corn": "0 2 * * *"}})
        double("two")
        """,
    )
    # The package's own __init__ would have mypy read the whole product.
    folder = inspect.getfile(keys).removesuffix("keys.py")
    for name in ("keys.py", "builder.py", "__init__.py"):
        with open(folder + name) as source:
            project(f"jobnet/definitions/python/{name}", source.read())
    project("jobnet/__init__.py", "")
    checked = subprocess.run([sys.executable, "-m", "mypy", "--strict", "flow.py"], capture_output=True, text=True)
    errors = [line for line in checked.stdout.splitlines() if ": error:" in line]
    assert [line.split(":")[:2] for line in errors] == [["flow.py", number] for number in "678"], checked.stdout


def test_importing_it_loads_next_to_nothing():
    code = "import sys; before = set(sys.modules); from jobnet import Jobnet; print(*set(sys.modules) - before)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert {name.partition(".")[0] for name in loaded} - sys.stdlib_module_names == {"jobnet"}
    assert len([name for name in loaded if name.startswith("jobnet")]) <= 6


def test_a_function_that_a_worker_could_not_import_is_refused():
    def local(): ...

    for function in (local, lambda: None, functools.partial(load, 1), Text("").__repr__):
        jobnet = Jobnet("a")
        jobnet.job(function, name="j")
        [mistake] = mistakes(jobnet)
        assert f"test_jobnet.py:{jobnet.written.line + 1}: call: a worker cannot import" in mistake


FLOW = """
from jobnet import Jobnet
print("loading")
etl = Jobnet("etl", triggers={"nightly": {"cron": "0 2 * * *"}})

@etl.job
def extract(): ...
"""


def test_mistakes_are_shown_together_on_the_users_lines(project):
    more = "\n@etl.job(retrys=2)\ndef load(): ...\n\n@etl.job(after=print)\ndef report(): ...\n"
    assert mistakes(project("flow.py", FLOW.replace("0 2", "61 2") + more))[1:] == [
        "flow.py:8: unknown key 'retrys' (did you mean retries?)",
        "flow.py:11: after: the function print is no job of this jobnet",
    ]
    assert mistakes("flow.py")[0].startswith("flow.py:3: cron:")


def test_a_function_whose_name_is_used_again_is_refused(project):
    assert (
        "flow.py:5: call: a worker cannot import extract" in mistakes(project("flow.py", FLOW + "def extract(): 1"))[0]
    )


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("import os\nimport pandaz", "flow.py:2: ModuleNotFoundError: No module named 'pandaz', in `import pandaz`"),
        ("import json\njson.loads('')", "flow.py:2: JSONDecodeError: "),
        ("import books", "flow.py:1: ZeroDivisionError: division by zero, in `rate = 1 / 0` at books.py:2"),
        ("\ndef f(:\n", "flow.py:1: SyntaxError: "),
        ("raise SystemExit(3)", "flow.py:1: SystemExit: 3"),
        ("x = 1", "flow.py: it defines no jobnet"),
    ],
)
def test_an_import_error_shows_the_users_own_line(project, code, message):
    project("books.py", "import os\nrate = 1 / 0")
    [mistake] = mistakes(project("flow.py", code))
    assert mistake.startswith(message)


@pytest.mark.parametrize("name", ["json.py", "this.py", "my.flow.py"])
def test_a_file_whose_name_cannot_be_imported_is_refused(project, name):
    assert "rename" in mistakes(project(name, FLOW))[0]


@pytest.mark.parametrize(
    ("file", "packages", "module"),
    [
        ("flow.py", [], "flow"),
        ("flows/nightly.py", [], "flows.nightly"),
        ("my-flows/nightly.py", [], "nightly"),
        ("src/store/jobs/nightly.py", ["src/store", "src/store/jobs"], "store.jobs.nightly"),
        ("store/__init__.py", [], "store"),
    ],
)
def test_a_function_goes_by_the_name_that_a_worker_would_import(project, file, packages, module):
    for package in packages:
        project(f"{package}/__init__.py", "")
    assert read([project(file, FLOW)]).jobnets["default", "etl"]["jobs"]["extract"] == {"call": f"{module}:extract"}


def test_a_script_that_applies_itself_names_its_file(project):
    code = "from jobnet.definitions.reader import read\nprint(read([etl]).jobnets)"
    printed = subprocess.run([sys.executable, project("flow.py", FLOW + code)], capture_output=True, text=True).stdout
    assert "'flow:extract'" in printed


def test_files_may_share_a_jobnet_and_are_read_afresh(project):
    project("flow.py", FLOW)
    many = "from flow import etl, Jobnet\nmore = [Jobnet(n, jobs={'j': {'include': 'etl'}}) for n in 'ab']"
    assert [name for _, name in read(["flow.py", project("every.py", many)]).jobnets] == ["etl", "a", "b"]
    assert [name for _, name in read([project("flow.py", FLOW.replace('"etl"', '"elt"'))]).jobnets] == ["elt"]


def test_commands_take_a_python_file(project):
    project("flow.py", FLOW)
    assert command("check", "flow.py", "--json").stdout == '[{"tenant": "default", "jobnet": "etl"}]\n'
    assert "finished" in command("simulate", "flow.py", "--from", "2027-01-04", "--until", "2027-01-05").stdout


def test_neither_a_server_nor_a_what_if_runs_python(project, rig, tmp_path):  # noqa: F811
    code = "open('ran', 'w')\n"
    project("flow.py", code)
    for documents in ("flow.py", code, ["flow.py"]):
        with pytest.raises(BadInput):
            rig.client.apply_documents(documents)
    with pytest.raises(BadInput):
        simulate(etl(), "2027-01-04", "2027-01-05", "flow.py")
    assert not (tmp_path / "ran").exists()


def test_check_import_finds_functions_and_tasks_that_do_not_exist(project):
    project(
        "books.py",
        "from celery import Celery\napp = Celery(set_as_current=False)\n@app.task(shared=False)\ndef close(): ...",
    )
    project("broken.py", "import pandaz")
    jobs = """
    jobnets:
      a:
        jobs:
          good: {call: "books:close"}
          served: {task: books.close}
          sent: {task: theirs, send: true}
    """
    assert "No mistakes" in command("check", project("jobs.yaml", jobs), "--import", "--app", "books").stdout
    with pytest.raises(BadInput, match="a/served: give --app"):
        command("check", "jobs.yaml", "--import")
    jobs += "      typo: {call: 'books:clos'}\n          deep: {call: 'broken:f'}\n          task: {task: books.clos}"
    assert "No mistakes" in command("check", project("jobs.yaml", jobs)).stdout
    with pytest.raises(BadInput) as refusal:
        command("check", "jobs.yaml", "--import", "--app", "books")
    assert str(refusal.value).splitlines() == [
        "a/typo: cannot import books:clos: books has no clos (did you mean close?)",
        "a/deep: cannot import broken:f: ModuleNotFoundError: No module named 'pandaz', "
        "in `import pandaz` at broken.py:1",
        "a/task: the app books has no task books.clos (did you mean books.close?)",
    ]
