"""A node that cannot start jobs says so, and a job that cannot start by its own fault still fails."""

import errno
import os
import resource
import subprocess
from contextlib import contextmanager

import pytest

from jobnet_worker.runners.fitness import probe
from jobnet_worker.runners.group import Group
from jobnet_worker.runners.outcome import NodeUnfit
from tests.faults.test_full_disk import disk  # noqa: F401
from tests.runners.conftest import Node

JOBS = {
    "shell": {"run": "touch began", "stdin": "some input"},
    "env_file": {"run": "touch began", "env_file": "/dev/null"},
    "call": {"call": "functions:nothing"},
}
each_job = pytest.mark.parametrize("job", JOBS.values(), ids=JOBS)


@pytest.fixture
def small(node, disk):  # noqa: F811
    """A node whose temporary folder is the small disk."""
    return Node(node.folder, disk.from_outside), disk


def descriptors():
    return set(os.listdir("/proc/self/fd"))


@contextmanager
def spare_descriptors(count):
    limits = resource.getrlimit(resource.RLIMIT_NOFILE)
    free = [os.open(os.devnull, os.O_RDONLY) for _ in range(count + 1)]
    for each in free:
        os.close(each)
    resource.setrlimit(resource.RLIMIT_NOFILE, (free[-1], limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_NOFILE, limits)


def allow_processes(monkeypatch, count):
    """The kernel's own limit does not hold for root."""
    started, start = [], subprocess.Popen

    def limited(*arguments, **options):
        if sum(each.returncode is None for each in started) >= count:
            raise OSError(errno.EAGAIN, os.strerror(errno.EAGAIN))
        started.append(start(*arguments, **options))
        return started[-1]

    monkeypatch.setattr(subprocess, "Popen", limited)
    return started


def test_the_probe_leaves_nothing_behind(node, monkeypatch):
    before, started = descriptors(), allow_processes(monkeypatch, 2)
    probe(node.config)
    assert descriptors() == before and not list(node.temporary.iterdir())
    assert [each.returncode is None for each in started] == [False, False]


def test_a_full_temporary_folder_is_the_nodes_fault_until_it_has_room(small):
    node, its_disk = small
    its_disk.fill()
    cause = f"It cannot write to its temporary folder {node.temporary}: No space left on device."
    for attempt in (lambda: node.run(**JOBS["shell"]), lambda: probe(node.config)):
        with pytest.raises(NodeUnfit) as raised:
            attempt()
        assert str(raised.value) == cause
    its_disk.free()
    assert not (node.folder / "began").exists() and not list(node.temporary.iterdir())
    probe(node.config)
    assert node.run(**JOBS["shell"]).state == "finished"


def test_parameters_that_alone_are_too_large_for_the_disk_fail_their_job(small):
    result = small[0].run({"wide": ["x" * 2**10] * 2**14}, run="true")
    assert result.state == "error" and "No space left on device" in result.detail


def test_a_missing_temporary_folder_is_the_nodes_fault(node):
    node.temporary.rmdir()
    with pytest.raises(NodeUnfit, match=r"temporary folder .*: No such file or directory\.$"):
        node.run(run="true")


@each_job
def test_a_job_is_never_failed_for_want_of_descriptors(node, job):
    before, seen = descriptors(), set()
    for count in range(16):
        try:
            with spare_descriptors(count):
                seen.add(node.run(**job).state)
        except NodeUnfit as unfit:
            seen.add(str(unfit).rpartition(": ")[2])
            assert not (node.folder / "began").exists()
        node.runner.close()
        assert descriptors() == before
    assert seen == {"Too many open files.", "finished"}


@each_job
@pytest.mark.parametrize("count", [0, 1])
def test_no_room_for_a_guard_and_a_job_is_the_nodes_fault(node, monkeypatch, job, count):
    started = allow_processes(monkeypatch, count)
    with pytest.raises(NodeUnfit, match=r"^It cannot start a process: Resource temporarily unavailable\.$"):
        node.run(**job)
    assert all(each.returncode is not None for each in started)


@pytest.mark.parametrize(
    "job",
    [
        {"run": ["no-such-command"]},
        {"run": "true", "cwd": "missing"},
        {"run": "true", "env_file": "missing"},
        {"run": "true", "env": {"KEY": {"secret": "missing"}}},
    ],
    ids=["command", "cwd", "env_file", "secret"],
)
def test_a_jobs_own_mistake_is_its_error_even_where_the_probe_fails(node, job):
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (2**19, limits[1]))
    try:
        with pytest.raises(NodeUnfit):
            probe(node.config)
        result = node.run(**job)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert result.state == "error" and "No such file or directory" in result.detail


@pytest.mark.parametrize("job", [{"run": "true"}, {"call": "functions:die"}], ids=["shell", "call"])
def test_a_shortage_after_the_start_is_neither_given_back_nor_called_a_failure_to_start(node, monkeypatch, job):
    kill = Group.kill

    def kill_and_run_short(group):
        kill(group)
        allow_processes(monkeypatch, 0)
        raise OSError(errno.ENOMEM, os.strerror(errno.ENOMEM))

    monkeypatch.setattr(Group, "kill", kill_and_run_short)
    assert node.run(**job).state == "unknown"
    with pytest.raises(NodeUnfit):
        probe(node.config)
