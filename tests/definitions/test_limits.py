"""Each limit is refused by a process that has too little memory to go past it."""

import subprocess
import sys
from pathlib import Path

import pytest

from jobnet.definitions.reader import read
from tests.definitions.inputs import jobnet, mistakes, yaml

PROGRAM = """
import resource
from functools import reduce
resource.setrlimit(resource.RLIMIT_AS, (500 * 2**20, 500 * 2**20))
from jobnet.definitions.reader import DefinitionError, Text, read

def net(**keys):
    return {"jobnets": {"net": {"jobs": {"main": {"run": "x"}}, **keys}}}

def includes(levels, each):
    nets = {f"n{n}": {"jobs": {f"j{k}": {"include": f"n{n + 1}"} for k in range(each)}} for n in range(levels)}
    return {"jobnets": nets | {f"n{levels}": {"jobs": {"main": {"run": "x"}}}}}

def aliases(first, form):
    return Text(f"x-0: &a0 {first}\\n" + "".join(f"x-{n + 1}: &a{n + 1} {form(f'*a{n}')}\\n" for n in range(40)))

try:
    read([%s])
except DefinitionError as error:
    print(error)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces RLIMIT_AS")
@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("'huge.yaml'", "64 MiB"),
        ("Text('#' * (2**26 + 1))", "64 MiB"),
        ("aliases('lol', lambda a: '[' + ', '.join([a] * 9) + ']')", "64 MiB once its aliases"),
        ("aliases('{k: v}', lambda a: '{<<: [' + ', '.join([a] * 9) + ']}')", "64 MiB once its aliases"),
        ("aliases('x', lambda a: f'[{a}]')", "32 levels"),
        ("Text('a: ' + '[' * 100_000 + ']' * 100_000)", "32 levels"),
        ("Text('- ' * 100_000)", "32 levels"),
        ("""Text('{"a":' * 100_000 + '1' + '}' * 100_000)""", "32 levels"),
        ("reduce(lambda inner, _: {'a': inner}, range(100_000), {})", "32 levels"),
        ("{'x-a': reduce(lambda inner, _: [inner] * 9, range(20), 'lol')}", "64 MiB"),
        ("(loop := {}).update(a=loop) or loop", "32 levels"),
        ("net(jobs={f'j{n}': {'run': 'x'} for n in range(10_001)})", "limit of 10,000"),
        ("includes(30, 2)", "limit of 10,000"),
        ("includes(2000, 1)", "32 levels"),
        ("net(params={'a': 'x' * 2**16})", "64 KiB"),
        ("net(agent='a' * 129)", "128 characters"),
        ("net(jobs={f'j{n}': {'run': 'x', 'after': f'k{n}'} for n in range(10_000)})", "stopped after 1,000 mistakes"),
        ("net(jobs={f'j{n}': {} for n in range(999)}) | {'defaults': {'job': {'run': 'x' * 2**20}}}", "512 MiB"),
    ],
)
def test_a_limit_is_refused_in_little_memory(source: str, cause: str, tmp_path: Path) -> None:
    with (tmp_path / "huge.yaml").open("wb") as file:
        file.truncate(2**31)
    command = [sys.executable, "-c", PROGRAM % source]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
    assert (result.returncode, result.stderr) == (0, "")
    assert cause in result.stdout


def test_nesting_up_to_the_limit_is_read() -> None:
    assert read([yaml("x-a: " + "[" * 31 + "]" * 31), yaml('{"x-a": ' + "[" * 31 + "]" * 31 + "}"), jobnet()]).jobnets
    assert "32 levels" in mistakes(yaml("x-a: " + "[" * 32 + "]" * 32))[0]
    assert "32 levels" in mistakes(yaml('{"x-a": ' + "[" * 32 + "]" * 32 + "}"))[0]
