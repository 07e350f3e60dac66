"""Writes JP1's units for a test, and imports them."""

from dataclasses import dataclass
from datetime import date
from typing import Any

import yaml

from jobnet import simulate
from jobnet.definitions.importers.jp1.importer import import_jp1
from jobnet.definitions.reader import Text, read

DAILY = "sd=2027/08/02; st=09:00; cy=(1,d); sh=no;"


def unit(name: str, kind: str, params: str = "", *children: str) -> str:
    return f"unit={name},,admin,;\n{{\n\tty={kind};\n\t{params}\n{''.join(children)}}}\n"


def job(name: str, params: str = "", kind: str = "j") -> str:
    return unit(name, kind, f'te="./{name}"; {params}')


def arrows(written: str) -> str:
    """`a>b` is a sequence, and `a?b` joins a judgment job to its dependent."""
    pairs = ((each.replace("?", ">").split(">"), "con" if "?" in each else "seq") for each in written.split())
    return "".join(f"ar=(f={first},t={second},{kind});" for (first, second), kind in pairs)


def quote(text: str) -> str:
    return '"' + text.replace("#", "##").replace('"', '#"') + '"'


@dataclass
class Imported:
    text: str
    notes: list[str]

    @property
    def jobnets(self) -> dict[str, Any]:
        return yaml.safe_load(self.text)["jobnets"]

    @property
    def lost(self) -> list[str]:
        """Each unit and parameter that is named."""
        return [": ".join(each.split(": ")[:2]) for each in self.notes if "are disabled" not in each]

    def is_enabled(self, name: str = "net") -> bool:
        (found,) = {each.get("enabled", True) for each in self.jobnets[name]["triggers"].values()}
        return found

    def runs(self, until: str = "2027-08-03", **what_if: Any) -> list[Any]:
        return simulate(yaml.safe_load(self.text), "2027-08-02", until, what_if)

    def play(self, **ends: Any) -> tuple[str, set[str]]:
        """Returns the state of the one run of `net`, and those of its own jobs that ran."""
        (run,) = self.runs(jobs={f"net/{name}": {"ends": end} for name, end in ends.items()})
        commands = {name for name, keys in self.jobnets["net"]["jobs"].items() if "./" in keys.get("run", "")}
        return run.state, {name for name in commands if run.jobs[name].started_at}


def imported(*units: str) -> Imported:
    draft = import_jp1([("units", "".join(units).encode())], timezone="Asia/Tokyo", registered=date(2027, 8, 2))
    read([Text(draft.text())])
    return Imported(draft.text(), draft.notes)


def net(params: str, *units: str) -> Imported:
    """Imports the root jobnet `net`, which runs daily at 09:00."""
    return imported(unit("net", "n", DAILY + params, *units))
