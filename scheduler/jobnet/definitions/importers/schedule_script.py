"""The Python script that sets an import's run-time schedules.

It is Python, and not `jobnet schedule set` lines, since those give every value as text and start a process each.
Whatever came from the other system is written by `repr`, so none of it can become code.
"""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from jobnet.errors import BadInput

Schedules = Mapping[str, Mapping[str, Mapping[str, Any]]]
"""A trigger's keys, by jobnet and name."""

_HEAD = '''"""Written by `jobnet import`. Apply its definition file, and then run this to set the schedules.

It uses the same JOBNET_* settings as the commands. Running it again sets each schedule to what it says here.
"""

import sys

from jobnet import BadInput, Client, JobnetError, NotFound

'''
_TAIL = """

def main() -> int:
    done = refused = 0
    try:
        client = Client()
        for jobnet, schedules in SCHEDULES.items():
            for name, keys in schedules.items():
                try:
                    client.schedule(jobnet, name, **keys)
                    done += 1
                except NotFound as error:
                    sys.exit(f"{error} Apply the imported definition file first.")
                except BadInput as error:
                    print(f"Schedule {name} of {jobnet} is not set: {error}", file=sys.stderr)
                    refused += 1
    except JobnetError as error:
        sys.exit(str(error))
    finally:
        print(f"Set {done} of {sum(map(len, SCHEDULES.values()))} schedules.")
    return 1 if refused else 0


if __name__ == "__main__":
    sys.exit(main())
"""


def write_script(path: Path, schedules: Schedules) -> None:
    """It replaces only a script that an import wrote, since a project may well have a `schedules.py` of its own."""
    lines = ["SCHEDULES = {"]
    for jobnet, named in schedules.items():
        lines += [f"    {jobnet!r}: {{", *(f"        {name!r}: {keys!r}," for name, keys in named.items()), "    },"]
    try:
        if path.exists() and not (path.is_file() and path.read_bytes().startswith(_HEAD.partition(".")[0].encode())):
            raise BadInput(f"{path} exists, and no import wrote it; give --schedules another name")
        path.write_text(_HEAD + "\n".join([*lines, "}\n"]) + _TAIL, encoding="utf-8")
    except OSError as error:
        raise BadInput(f"cannot write {path}: {error.strerror}") from None
