"""The release has one version, wherever it stands."""

import re
import tomllib

import pytest
from typer.testing import CliRunner

from jobnet.cli import app
from tests.docs.test_manual import ROOT

VERSION = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["version"]


@pytest.mark.parametrize("path", ["deploy/Dockerfile", "deploy/kubernetes/base/kustomization.yaml", "docs/deploy.md"])
def test_the_image_is_tagged_with_the_version(path):
    assert set(re.findall(r"(?:jobnet:|newTag: )(\d[\d.]*)", (ROOT / path).read_text())) == {VERSION}


def test_the_changelog_begins_with_the_version():
    assert re.findall("^## (.*)", (ROOT / "CHANGELOG.md").read_text(), re.MULTILINE)[0] == VERSION


def test_the_command_prints_the_version():
    printed = CliRunner().invoke(app, ["--version"]).stdout
    assert printed == f"jobnet {VERSION}\n", "After a change of version, install the package again."
