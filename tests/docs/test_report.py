"""The examples of the page on reports run."""

import shlex
from contextlib import ExitStack

from typer.testing import CliRunner

from jobnet.cli import app
from tests.docs.test_manual import ROOT, fences
from tests.stored.conftest import Rig

PAGE = ROOT / "docs" / "report.md"
SETTLE = """
timezone: Europe/Paris
jobnets:
  settle:
    tags: [night]
    deadline: "30:00"
    triggers:
      nightly: {cron: "0 22 * * *"}
    jobs:
      post: {run: ./post.sh}
"""


def test_the_commands_and_the_python(tmp_path, monkeypatch, capsys):
    with ExitStack() as stack:
        rig = Rig(f"sqlite:///{tmp_path / 'jobnet.db'}", stack)
        rig.client.apply_documents(SETTLE)
        monkeypatch.setattr("jobnet.cli.reports.connect", lambda _: rig.client)
        commands = [shlex.split(line.partition(">")[0])[1:] for line in fences(PAGE, "sh")[0].splitlines()]
        table, html = (CliRunner().invoke(app, each).stdout for each in commands)
        assert table.count("to_come") == 30 and "Rows: 30 to come." in html
        exec(fences(PAGE, "python")[0], {"client": rig.client})
    assert capsys.readouterr().out.splitlines() == [f"2027-08-{n:02} settle to_come None" for n in range(2, 32)]
