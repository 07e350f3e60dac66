"""This finds out what the machine lacks, so that one message can name it all."""

import os
import shutil
from pathlib import Path

from tests.containers.commands import run

PACKAGES = {
    "podman": "podman",
    "runc": "runc",
    "netavark": "netavark",
    "aardvark-dns": "aardvark-dns",
    "iptables": "iptables",
    "debootstrap": "debootstrap",
    "ip": "iproute2",
    "unshare": "util-linux",
}
PLUGIN_FOLDERS = ("/usr/lib/podman", "/usr/libexec/docker/cli-plugins")


def find(program):
    return shutil.which(program, path=os.pathsep.join([*os.get_exec_path(), *PLUGIN_FOLDERS]))


def lacking():
    """Returns a line for each thing that is missing, with how to get it."""
    lines = []
    if not Path("/etc/debian_version").exists():
        lines.append("Debian, from whose mirror it makes the base images")
    if os.geteuid() != 0:
        lines.append("root, to make namespaces and to bootstrap the base images")
    if packages := [package for program, package in PACKAGES.items() if not find(program)]:
        lines.append(f"some of Debian's packages: apt-get install {' '.join(packages)}")
    compose = find("docker-compose")
    if not compose or run(compose, "version", "--short").startswith("1."):
        lines.append(
            "docker-compose 2 or later on PATH: take conda-forge's package of that name, or Debian 13's, "
            "which also runs on Debian 12"
        )
    return lines
