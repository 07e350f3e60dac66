"""Stand-ins for the base images are made from Debian's packages, so that no image registry is needed.

The stand-in for Python holds the wheels and packages that deploy/Dockerfile installs, so the build needs no network.
Those for PostgreSQL and Redis have Debian's versions, whatever their tags say.
"""

import hashlib
import platform
import re
import shutil
import sys
import tomllib
from pathlib import Path

import yaml
from packaging.requirements import Requirement

from tests.containers.commands import ROOT, Failed, run, say
from tests.containers.isolation import INIT, UNSHARE

SUITE, PYTHON, GLIBC_MINOR = "bookworm", "3.11.2", 36
DOCKERFILE = ROOT / "deploy/Dockerfile"
RECIPES = Path(__file__).with_name("stand_ins")


def prepare(cache, scratch):
    """Downloads whatever the cache lacks. This is the only part of the check that uses the machine's network."""
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())
    wanted = [*project["project"]["dependencies"], *project["build-system"]["requires"]]
    pins = (ROOT / "constraints.txt").read_text()
    installed = " ".join(re.findall(r"apt-get install ([^\\&\n]*)", DOCKERFILE.read_text())).split()
    packages = [word for word in installed if not word.startswith("-")]
    _renew(cache / "debian", [SUITE, packages], scratch, lambda folder: _bootstrap(folder, packages, scratch))
    _renew(cache / "wheels", [PYTHON, wanted, pins], scratch, lambda folder: _download_wheels(folder, wanted, pins))


def _renew(folder, inputs, scratch, fill):
    """A folder enters the cache only when it is whole, and stays until its inputs change."""
    stamp = folder / "inputs"
    if stamp.exists() and stamp.read_text() == repr(inputs):
        return
    draft = scratch / folder.name
    draft.mkdir()
    fill(draft)
    (draft / stamp.name).write_text(repr(inputs))
    shutil.rmtree(folder, ignore_errors=True)
    draft.rename(folder)


def _mirror():
    found = run("apt-get", "indextargets", "--format", "$(REPO_URI)", "Label: Debian", "Identifier: Packages").split()
    if not found:
        raise Failed("apt knows no mirror of Debian. Run `apt-get update` first.")
    return found[0]


def _bootstrap(folder, packages, scratch):
    downloads = scratch / "downloads"
    downloads.mkdir()
    # There are two, so that a library of the servers cannot make up for one that the project's image lacks.
    for name, included in {"python": ["python3-venv"], "servers": ["postgresql", "redis-server", *packages]}.items():
        say(f"Bootstrapping Debian for the {name}. Later runs reuse it.")
        root = scratch / name
        options = ["--variant=minbase", f"--include={','.join(included)}", f"--cache-dir={downloads}"]
        run(*UNSHARE, *INIT, "debootstrap", *options, SUITE, root, _mirror(), seconds=900)
        unused = ["./dev/*", "./var/cache/apt/archives/*.deb", "./var/lib/apt/lists/*_*", "./usr/share/locale/*"]
        run("tar", "-cf", folder / f"{name}.tar", "-C", root, *(f"--exclude={each}" for each in unused), ".")
    _make_repository(folder / "packages", [next(downloads.glob(f"{name}_*.deb")) for name in packages])


def _make_repository(folder, files):
    folder.mkdir()
    with (folder / "Packages").open("w") as index:
        for file in files:
            content = Path(shutil.copy(file, folder)).read_bytes()
            index.write(f"{run('dpkg-deb', '--field', file)}\nFilename: ./{file.name}\nSize: {len(content)}\n")
            index.write(f"SHA256: {hashlib.sha256(content).hexdigest()}\n\n")


def _download_wheels(folder, wanted, pins):
    say("Downloading wheels. Later runs reuse them.")
    # pip judges markers by the Python that runs it, so they are settled here for the stand-in's.
    theirs = {"python_full_version": PYTHON, "python_version": PYTHON.rpartition(".")[0]}
    pins = [pin for pin in map(Requirement, pins.splitlines()) if not pin.marker or pin.marker.evaluate(theirs)]
    only_theirs = [pin.name for pin in pins if pin.marker and not pin.marker.evaluate()]
    (folder / "pins").write_text("".join(f"{pin.name}{pin.specifier}\n" for pin in pins))
    tags = ["manylinux2014", *(f"manylinux_2_{minor}" for minor in range(17, GLIBC_MINOR + 1))]
    options = [f"--platform={tag}_{platform.machine()}" for tag in tags]
    options += [f"--python-version={PYTHON}", "--only-binary=:all:", f"--constraint={folder / 'pins'}"]
    run(sys.executable, "-m", "pip", "download", "--dest", folder, *options, *wanted, *only_theirs, seconds=600)


def install(podman, cache):
    """Gives Podman a stand-in under each name that the Dockerfile and the compose file ask for."""
    services = yaml.safe_load((ROOT / "docker-compose.yml").read_text())["services"].values()
    names = {*re.findall(r"^FROM (\S+)", DOCKERFILE.read_text(), re.MULTILINE)}
    names |= {service["image"] for service in services if "image" in service}
    for root in ("python", "servers"):
        podman("import", cache / f"debian/{root}.tar", f"localhost/debian-{root}")
    folders = {"wheels": cache / "wheels", "packages": cache / "debian/packages"}
    contexts = [f"--build-context={name}={folder}" for name, folder in folders.items()]
    for name in sorted(names):
        recipe = RECIPES / f"{name.partition(':')[0]}.Containerfile"
        podman("build", "--layers=false", "--file", recipe, "--tag", f"docker.io/library/{name}", *contexts, RECIPES)
