"""What a `call` job reports to Sentry, and what it cannot leave to the next job of its process."""

import json
import textwrap

import pytest

SENTRY = """
import json, sentry_sdk
from jobnet_worker import JobWarning

class ToAFile(sentry_sdk.transport.Transport):
    def capture_envelope(self, envelope):
        if event := envelope.get_event():
            with open("events", "a") as events:
                print(json.dumps(event, default=str), file=events)

def start():
    sentry_sdk.init("http://key@127.0.0.1:9/1", transport=ToAFile, auto_enabling_integrations=False)
    sentry_sdk.set_tag("from", "the start")
"""


def write(node, code, name="jobs"):
    (node.folder / f"{name}.py").write_text(textwrap.dedent(code))


def events(node):
    return [json.loads(line) for line in (node.folder / "events").read_text().splitlines()]


def test_sentry_gets_a_jobs_exception_and_nothing_of_an_earlier_job(node):
    code = """
start()
def serve():
    sentry_sdk.set_user({"id": "first customer"})
    sentry_sdk.get_current_scope().set_tag("left", "behind")
    sentry_sdk.add_breadcrumb(message="first customer")
def warn():
    raise JobWarning
async def fail():
    raise LookupError("no such order")
"""
    write(node, SENTRY + code)
    write(node, "import pandaz", "broken")
    states = [
        node.run({"unused": "hush"}, call=each).state
        for each in ("jobs:serve", "jobs:warn", "jobs:fail", "broken:main")
    ]
    assert states == ["finished", "warning", "error", "error"]
    failure, at_import = events(node)
    assert failure["exception"]["values"][-1]["value"] == "no such order" and "pandaz" in str(at_import["exception"])
    assert failure["tags"] == {
        "from": "the start",
        "jobnet.tenant": "acme",
        "jobnet.jobnet": "net",
        "jobnet.job": "main",
        "jobnet.run": "run",
    }
    frames = [each["module"] for each in failure["exception"]["values"][-1]["stacktrace"]["frames"]]
    assert "jobs" in frames and not any("jobnet" in each for each in frames) and "hush" not in str(events(node))
    assert "user" not in failure and "first customer" not in str(failure["breadcrumbs"])


def test_nor_of_the_job_that_imported_sentry(node):
    write(node, SENTRY + "start()", "tracked")
    code = """
    import os
    def serve():
        import tracked
        tracked.sentry_sdk.set_user({"id": "first customer"})
        return {"pid": os.getpid()}
    def fail():
        raise LookupError(os.getpid())
    """
    write(node, code)
    pid = node.run(call="jobs:serve").outputs["pid"]
    assert node.run(call="jobs:fail").detail == f"LookupError: {pid}"
    [event] = events(node)
    assert "user" not in event


@pytest.mark.parametrize("kind", ["def", "async def"])
def test_context_variables_and_djangos_time_zone_and_language_are_put_back(node, kind):
    code = f"""
    import contextvars, decimal, os
    import django
    from django.conf import settings
    from django.utils import timezone, translation

    settings.configure(USE_TZ=True, TIME_ZONE="UTC")
    django.setup()
    customer = contextvars.ContextVar("customer", default=None)
    decimal.getcontext().prec = 50

    {kind} main(change):
        import lazily
        seen = [customer.get(), lazily.region.get(), decimal.getcontext().prec, timezone.get_current_timezone_name()]
        seen += [translation.get_language(), os.getpid()]
        if change:
            customer.set(1), lazily.region.set("west"), timezone.activate("Asia/Tokyo"), translation.activate("ja")
            decimal.getcontext().prec = 2
        return {{"seen": seen}}
    """
    write(node, code)
    write(node, "import contextvars\nregion = contextvars.ContextVar('region')\nregion.set('east')", "lazily")
    _, first, second = (
        node.run({"change": change}, call="jobs:main").outputs["seen"] for change in (False, True, False)
    )
    assert first == second == [None, "east", 50, "UTC", "en-us", first[-1]]


def test_async_jobs_share_a_loop_until_one_leaves_a_task(node):
    code = """
    import asyncio, os, pathlib, socket
    from asgiref.sync import sync_to_async

    kept = []

    async def linger():
        try:
            await asyncio.sleep(600)
        finally:
            pathlib.Path("ended").touch()

    async def main(leave=False):
        if not kept:
            kept.extend([await asyncio.open_connection(sock=each) for each in socket.socketpair()])
        (reader, _), (_, writer) = kept
        asyncio.get_running_loop().call_later(0.001, writer.write, b"heard\\n")
        await asyncio.to_thread(int)
        await sync_to_async(int)()
        asyncio.create_task(asyncio.sleep(600)).cancel()
        if leave:
            kept.append(asyncio.create_task(linger()))
        return {"line": await reader.readline(), "pid": os.getpid()}

    def runs_its_own():
        asyncio.run(asyncio.sleep(0))
    """
    write(node, code)
    first = node.run(call="jobs:main").outputs
    assert node.run(call="jobs:runs_its_own").state == "finished"
    assert node.run({"leave": True}, call="jobs:main").outputs == first == {"line": "heard\n", "pid": first["pid"]}
    assert (node.folder / "ended").exists()
    assert node.run(call="jobs:main").outputs["pid"] != first["pid"]
