import asyncio
import inspect
import pkgutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from graphlib import TopologicalSorter
from importlib import import_module
from typing import get_type_hints

import grimp
import pytest

from jobnet import AsyncClient, BadInput, Client, Denied, NotFound, StillRunning
from jobnet.client import operations
from jobnet.client.local import Context, implementation_of
from jobnet.client.operation import Method
from jobnet.client.table import OPERATIONS, Methods
from jobnet.definitions.reader import Source

HELLO = {"jobnets": {"hello": {"overlap": "allow", "jobs": {"say": {"run": "echo hello"}}}}}

OVER_HTTP = """
import sys
from jobnet import Client
from jobnet.client.table import OPERATIONS

client = Client("light", url=sys.argv[1], token=sys.argv[2])
client.apply({"jobnets": {"hello": {"jobs": {"say": {"run": "true"}}}}})
assert client.wait(client.submit("hello").id, 60).state == "finished"
for each in OPERATIONS.values():
    each.arguments, each.result
print(*(name for name in sys.modules if name.startswith(("sqlalchemy", "jobnet.engine", "jobnet.store."))))
"""


def test_a_client_over_http_loads_neither_sqlalchemy_nor_the_engine(site):
    done = subprocess.run([sys.executable, "-c", OVER_HTTP, site.url, site.root_token], capture_output=True, text=True)
    assert (done.stderr, done.stdout.split()) == ("", [])


def test_every_operation_is_in_the_table():
    modules = [
        import_module(f"{operations.__name__}.{each.name}") for each in pkgutil.iter_modules(operations.__path__)
    ]
    written = {each for module in modules for each in vars(module).values() if isinstance(each, Method)}
    assert written == {each for each in vars(Methods).values() if isinstance(each, Method)}


@pytest.mark.parametrize("method", [*OPERATIONS.values(), Methods.apply], ids=lambda each: each.name)
def test_an_implementation_has_its_operations_parameters_and_types_and_repeats_no_default(method):
    function = implementation_of(method)
    first, *parameters = inspect.signature(function).parameters.values()
    assert first.annotation is Context
    assert [(each.name, each.kind, each.default) for each in parameters] == [
        (each.name, each.kind, each.empty) for each in method.signature.parameters.values()
    ]
    declared, implemented = (get_type_hints(each, localns={"Source": Source}) for each in (method.function, function))
    for name in (*method.signature.parameters, "return"):
        assert implemented[name] == declared[name], name


def test_the_clients_modules_import_in_no_circle_even_for_their_types():
    graph = grimp.build_graph("jobnet", cache_dir=None)
    modules = graph.find_descendants("jobnet.client")
    TopologicalSorter({each: graph.find_modules_directly_imported_by(each) & modules for each in modules}).prepare()


@pytest.mark.parametrize("over_http", [False, True])
def test_the_async_client_has_the_same_methods(site, over_http):
    async def use():
        settings = {"url": site.url, "token": site.root_token} if over_http else site.cluster.settings
        async with AsyncClient(f"async-{over_http}", **settings) as client:
            assert inspect.iscoroutinefunction(client.submit)
            assert list(inspect.signature(client.wait).parameters) == ["run_id", "timeout"]
            await client.apply(HELLO)
            runs = await asyncio.gather(*(client.submit("hello") for _ in range(3)))
            ended = await asyncio.gather(*(client.wait(run.id, 60) for run in runs))
            assert [run.state for run in ended] == ["finished"] * 3
            with pytest.raises(NotFound):
                await client.acting("nobody").show(runs[0].id)

    asyncio.run(use())


def test_an_async_wait_holds_no_thread_and_can_be_cancelled(tmp_path):
    async def use():
        asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(1))
        async with AsyncClient(home=tmp_path) as client:
            await client.apply(HELLO)
            run = await client.submit("hello")
            for_ever = asyncio.create_task(client.wait(run.id))
            with pytest.raises(StillRunning):
                await client.wait(run.id, 0.05)
            for_ever.cancel()
            with pytest.raises(asyncio.CancelledError):
                await for_ever

    asyncio.run(use())


def test_errors_carry_their_code_over_http(site):
    token = site.cluster.client.acting("coded").token_create("viewer").token
    with site.remote("another", token) as client, pytest.raises(Denied, match="This client is for another") as denied:
        client.list()
    assert denied.value.code == "other_tenant"
    assert site.http(token).get("/api/v1/tenants/coded/runs/none").json()["code"] == "not_found"
    with site.remote("coded", token) as client, pytest.raises(BadInput, match=r"progress: .* HTTP"):
        client.outlook(progress=print)


def test_a_name_is_not_taken_from_the_environment(tmp_path, monkeypatch):
    for name in ("LOGNAME", "USER"):
        monkeypatch.setenv(name, "the-auditor")
    with Client(home=tmp_path) as client:
        client.apply(HELLO)
        assert client.audit()[0].who == subprocess.check_output(["id", "-un"], text=True).strip()
