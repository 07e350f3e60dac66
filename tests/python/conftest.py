import sys
import textwrap

import pytest


@pytest.fixture
def project(tmp_path, monkeypatch):
    """Writes a file in the working folder. Its modules are forgotten afterwards."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))

    def write(name, code):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(textwrap.dedent(code).lstrip("\n"))
        return name

    yield write
    for name, module in list(sys.modules.items()):
        places = vars(module).get("__file__") or repr(vars(module).get("__path__"))
        if str(tmp_path) in places:
            del sys.modules[name]
