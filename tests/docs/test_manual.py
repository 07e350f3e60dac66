"""The manual's examples run, and its links and commands exist."""

import re
import subprocess
import sys
from pathlib import Path

import typer

from jobnet.cli import app
from jobnet.definitions.reader import Text, read
from tests.harness.cluster import Cluster

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]


def fences(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL)


def test_every_definition_in_the_manual_and_the_examples_is_valid(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    found = [
        Text(text, page.name)
        for page in PAGES
        for text in fences(page, "yaml")
        if re.search("^jobnets:", text, re.MULTILINE)
    ]
    assert len(found) > 10
    for source in (*found, *ROOT.glob("examples/*/jobs.yaml")):
        for name in re.findall(r"file: ([\w.-]+\.csv)", getattr(source, "content", "")):
            Path(name).write_text("2027-01-01\n")
        assert read([source]).jobnets


def test_links_lead_somewhere():
    broken, seen = [], 0
    for page in PAGES:
        for link in re.findall(r"\]\((?!https?:)([^)]+)\)", page.read_text()):
            path, _, anchor = link.partition("#")
            target, seen = page.parent / path if path else page, seen + 1
            headings = re.findall("^#+ (.*)", target.read_text(), re.MULTILINE) if anchor and target.exists() else []
            if not target.exists() or (
                anchor and anchor not in [re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings]
            ):
                broken.append(f"{page.name}: {link}")
    assert seen > 50 and not broken
    assert not [page.name for page in PAGES[2:] if f"(docs/{page.name})" not in PAGES[0].read_text()]


def commands(command, words=()):
    for name, below in getattr(command, "commands", {}).items():
        yield from commands(below, (*words, name))
    if not hasattr(command, "commands"):
        yield " ".join(words), command


def test_every_command_is_in_the_reference_and_every_flag_in_the_manual_exists():
    known = dict(commands(typer.main.get_command(app)))
    reference = (ROOT / "docs" / "commands.md").read_text()
    assert not [name for name in known if not re.search(f"`{name}[` ]", reference)]
    wrong, seen = [], 0
    for page in PAGES:
        for rest in re.findall(r"(?:`|^|\$ |\| )jobnet ([a-z][^`\n|#>;&]*)", page.read_text(), re.MULTILINE):
            name = next((name for name in known if f"{rest} ".startswith(f"{name} ")), None)
            if name and name != "flower":
                flags = {flag for each in known[name].params for flag in each.opts} | {"--help"}
                wrong += [
                    f"{page.name}: {name} {flag}" for flag in re.findall(r" (--[a-z-]+)", rest) if flag not in flags
                ]
                seen += 1
    assert seen > 50 and not wrong


def play_session(cluster, session, code=0):
    """Each `$` line must exit with `code` and print what follows it, where `...` stands for anything."""
    env = cluster.env | {"PATH": f"{Path(sys.executable).parent}:{cluster.env['PATH']}"}
    for line, expected in re.findall(r"^\$ (.*)\n((?:[^$].*\n|\n)*)", session, re.MULTILINE):
        pattern = ".*".join(map(re.escape, expected.strip().split("...")))
        done = subprocess.run(
            line, shell=True, cwd=cluster.folder, env=env, capture_output=True, text=True, timeout=120
        )
        assert done.returncode == code and "Traceback" not in done.stderr, done.stdout + done.stderr
        assert re.fullmatch(pattern, done.stdout.strip(), re.DOTALL), done.stdout


def test_the_readmes_simulation(tmp_path):
    (tmp_path / "jobs.yaml").write_text(fences(PAGES[0], "yaml")[0])
    with Cluster(tmp_path) as cluster:
        [session] = fences(PAGES[0], "console")
        play_session(cluster, session)
