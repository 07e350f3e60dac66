"""Functions for `call` jobs."""

import os
import subprocess
import time
from pathlib import Path


def greet():
    print("hello")


def block(pids):
    child = subprocess.Popen(["sleep", "600"])
    Path(pids).write_text(f"{os.getpid()}\n{child.pid}\n")
    time.sleep(600)


def vanish(code: int):
    print("about to go")
    os._exit(code)


def leave_a_child(pids):
    os.system(f"(while :; do echo left behind; sleep 0.05; done) & echo $! > {pids}")
