"""Jobs that change their process, and one that looks at it. They need only the standard library."""

import asyncio
import logging
import os
import signal
import subprocess
import sys
import threading
import time

STAGE = os.environ.get("STAGE")
os.environ["SET_BY_IMPORT"] = "kept"
logging.basicConfig(level=logging.INFO, format="log: %(message)s")


def looks():
    logging.getLogger("library").info("heard")
    print("out")
    print("err", file=sys.stderr)
    umask = os.umask(0)
    os.umask(umask)
    variables = subprocess.run("env", capture_output=True, text=True).stdout.splitlines()
    return {
        "pid": os.getpid(),
        "stage": STAGE,
        "variables": sorted(each for each in variables if not each.startswith("JOBNET_")),
        "folder": os.getcwd(),
        "umask": umask,
        "zone": time.strftime("%Z"),
        "handlers": [str(signal.getsignal(each)) for each in (signal.SIGUSR2, signal.SIGALRM, signal.SIGTERM)],
        "blocked": signal.pthread_sigmask(signal.SIG_BLOCK, ()),
        "alarm": signal.alarm(0),
        "input": sys.stdin.read(),
    }


def does(code):
    exec(code)
    return {"pid": os.getpid()}


def leaves_a_thread():
    def chatter():
        while True:
            print(os.environ["KEY"], flush=True)
            time.sleep(0.001)

    os.environ["COPY"] = os.environ["KEY"]
    threading.Thread(target=chatter).start()
    return {"pid": os.getpid(), "deep": [{"key": os.environ["KEY"]}]}


def cleans_up(seconds=0.0):
    try:
        print("started")
        time.sleep(60)
    except Exception:
        print("swallowed")
    finally:
        time.sleep(seconds)
        print("cleaned up")


async def cleans_up_async():
    try:
        await asyncio.sleep(60)
    finally:
        await asyncio.sleep(0)
        print("cleaned up")


def shows(flag, nothing, items, mapping, word, number, business_date, scheduled_at, force=False, count=1, limit=7):
    print([flag, nothing, items, mapping, word, number, force, count, limit])
    print(repr(business_date), scheduled_at.isoformat())


def gives(width=0):
    return {"flag": False, "nothing": None, "items": [1, "2"], "mapping": {"a": None}, "wide": ["x" * 1021] * width}


def counts(wide: list[str]):
    return {"width": len(wide)}
