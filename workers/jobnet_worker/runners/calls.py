"""The program of the interpreter process: one request per line in, one outcome per line out."""

import io
import json
import os
import sys
import traceback
from collections.abc import Coroutine, Mapping
from importlib import import_module
from operator import attrgetter
from typing import Any

from jobnet_worker import JobWarning
from jobnet_worker.runners.arguments import arguments_for, outputs_of
from jobnet_worker.runners.group import adopt_orphans
from jobnet_worker.runners.outcome import CannotRun, Outcome


def serve(descriptor: int, app: str) -> None:
    os.set_inheritable(descriptor, False)
    adopt_orphans()
    workdir, pid = os.getcwd(), os.getpid()
    sys.path.insert(0, workdir)
    for stream in (sys.stdout, sys.stderr):
        assert isinstance(stream, io.TextIOWrapper)
        stream.reconfigure(encoding="utf-8", errors="backslashreplace", line_buffering=True)
    with open(descriptor, "rb", closefd=False) as requests, open(descriptor, "wb", closefd=False) as replies:
        for line in requests:
            request = json.loads(line)
            variables: Mapping[str, str] = request.get("env", {})
            before = {name: os.environ.get(name) for name in variables}
            os.environ.update(variables)
            outcome = _outcome_of(request, app, workdir)
            sys.stdout.flush()
            sys.stderr.flush()
            if os.getpid() != pid:
                os._exit(0)  # The function forked, and this is its child.
            replies.write(json.dumps([vars(outcome), _has_children()]).encode() + b"\n")
            replies.flush()
            for name, value in before.items():
                if value is None:
                    os.environ.pop(name, None)
                else:
                    os.environ[name] = value


def _has_children() -> bool:
    try:
        os.waitpid(-1, os.WNOHANG)
    except ChildProcessError:
        return False
    return True


def _outcome_of(request: dict[str, Any], app: str, workdir: str) -> Outcome:
    work = request["work"]
    try:
        os.chdir(request.get("cwd", workdir))
        if "call" in work:
            return _call(work["call"], request["params"])
        if "http" in work:
            from jobnet_worker.runners.http import send

            return send(work["http"])
        from jobnet_worker.runners import tasks

        if "check" in work:
            tasks.load_app(app)
            return Outcome("finished")
        return tasks.run(app, request)
    except JobWarning as warning:
        print(f"Warning: {warning}", file=sys.stderr)
        return Outcome("warning", detail=str(warning) or None)
    except CannotRun as refusal:
        print(refusal, file=sys.stderr)
        return Outcome("error", detail=str(refusal))
    except SystemExit as leaving:
        if not leaving.code:
            return Outcome("finished", 0)
        return Outcome("error", leaving.code if isinstance(leaving.code, int) else 1, f"It exited with {leaving.code}.")
    except BaseException as error:
        frames = error.__traceback__
        while frames and frames.tb_frame.f_globals.get("__package__") == __package__:
            frames = frames.tb_next
        traceback.print_exception(type(error), error, frames)
        return Outcome("error", detail=f"{type(error).__name__}: {error}")


def _call(target: str, params: dict[str, str]) -> Outcome:
    module, _, name = target.partition(":")
    function = attrgetter(name)(sys.modules.get(module) or _import(module))
    returned = function(**arguments_for(function, params))
    if isinstance(returned, Coroutine):
        import asyncio

        returned = asyncio.run(returned)
    return Outcome("finished", 0, outputs=outputs_of(returned))


def _import(module: str) -> object:
    from importlib import invalidate_caches

    invalidate_caches()  # It may have been deployed since the folder was last listed.
    return import_module(module)


if __name__ == "__main__":
    serve(int(sys.argv[1]), sys.argv[2])
