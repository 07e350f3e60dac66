"""Programs are run with a time limit, and their output is shown only if they fail."""

import shlex
import subprocess
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


class Failed(Exception):
    """The check cannot go on."""


def say(line):
    print(f"{time.strftime('%H:%M:%S')} {line}", flush=True)


def run(*command, seconds=120, **options):
    """Returns the program's standard output."""
    command = list(map(str, command))
    done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=seconds, **options)
    if done.returncode:
        raise Failed(f"`{shlex.join(command)}` exited with {done.returncode}:\n{(done.stdout + done.stderr)[-3000:]}")
    return done.stdout.strip()
