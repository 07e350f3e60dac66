"""Runs the manual's two ways in, and a cluster on PostgreSQL, at both ends of the versions that pyproject.toml allows.

`python -m tests.versions [lowest|newest] [PYTEST ARGUMENTS]`; further arguments replace the usual tests.
"""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).parents[1]
UV = Path(sys.executable).with_name("uv")
WAYS_IN = "tests/docs/test_ways_in.py"
ON_SERVERS = [
    "tests/deploy/test_databases.py::test_a_cluster_works_behind_pgbouncer_and_leaves_nothing_in_its_sessions",
    "tests/upgrade/test_first_release.py::test_live_runs_go_on",
    "tests/stored/test_jobnet_metrics.py",
    "tests/live/test_celery_node.py::test_it_is_one_worker_to_inspect_and_to_flowers_events",
    "tests/python/test_values.py",
]


def run(*command, **options):
    subprocess.run(list(map(str, command)), cwd=ROOT, check=True, **options)


def newest_python(folder):
    """conda-forge's where micromamba is installed, or else the one that uv downloads."""
    if shutil.which("micromamba"):
        run("micromamba", "create", "--quiet", "--yes", "--prefix", folder, "--channel", "conda-forge", "python")
    else:
        run(UV, "python", "install", "--quiet", "--no-bin", "--install-dir", folder)
    return next(folder.glob("**/bin/python3"))


def path_without_redis(folder):
    """So that `jobnet up` uses its stand-in, which is one of the dependencies."""
    folder.mkdir()
    for name in ("cat", "ls", "tar", "gzip", "sh"):
        (folder / name).symlink_to(shutil.which(name))
    return str(folder)


def check(end, tests):
    with tempfile.TemporaryDirectory(prefix="jobnet-versions-") as name:
        folder, venv = Path(name), Path(name, "venv")
        run(
            UV,
            "venv",
            "--quiet",
            "--python",
            newest_python(folder / "python") if end == "newest" else sys.executable,
            venv,
        )
        install = [UV, "pip", "install", "--quiet", "--python", venv]
        resolution = "highest" if end == "newest" else "lowest-direct"
        run(*install, "--resolution", resolution, "--requirements", "pyproject.toml", "--editable", ".")
        run(*install, "pytest", "pytest-timeout", "celery-singleton")
        pytest = [venv / "bin/python", "-m", "pytest", "-q", "-p", "no:cacheprovider"]
        print(f"The {end} versions, on", subprocess.check_output([pytest[0], "-V"], text=True).strip(), flush=True)
        if not tests:
            run(*pytest, WAYS_IN, env=os.environ | {"PATH": path_without_redis(folder / "path")})
        run(*pytest, *(tests or ON_SERVERS))


if __name__ == "__main__":
    for end in sys.argv[1:2] or ("lowest", "newest"):
        if end not in ("lowest", "newest"):
            sys.exit(__doc__)
        try:
            check(end, sys.argv[2:])
        except subprocess.CalledProcessError:
            sys.exit(f"The check of the {end} versions failed.")
