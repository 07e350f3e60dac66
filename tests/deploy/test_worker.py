"""A worker's flags, and what it refuses: tenants that would share secrets, a Redis that cannot serve, an old leader."""

import os
import pwd
import re
import sys

import pytest

from jobnet_worker.celery_node.own_app import make_app
from jobnet_worker.protocol.address import Address
from tests.deploy.watching import ROOT
from tests.faults.scenes import single
from tests.harness.cluster import Cluster, gate
from tests.harness.servers import RedisServer, free_port
from tests.harness.waiting import until

as_root = pytest.mark.skipif(os.geteuid() != 0, reason="only root can run jobs as another user")


def speaking(protocol):
    script = f"import jobnet_worker.protocol.keys as k; k.PROTOCOL = {protocol}; import jobnet.cli; jobnet.cli.main()"
    return {"command": (sys.executable, "-c", script)}


def test_reload_gives_the_next_job_fresh_code_and_output_is_forwarded_masked(cluster):
    (cluster.folder / "secrets/default").mkdir(parents=True)
    (cluster.folder / "secrets/default/key").write_text("hush-hush")
    code = cluster.folder / "release.py"
    code.write_text("import os\ndef main(): print('first', os.environ['KEY'])")
    cluster.apply({"work": single(call="release:main", env={"KEY": {"secret": "key"}})})
    cluster.scheduler()
    worker = cluster.worker("a", "--jobs=1", "--forward-output", env={"JOBNET_SECRETS_DIR": "secrets"})

    run = cluster.run("work")
    cluster.said(worker, f"default/work/main (run {run.id}): first ***")
    code.write_text("def main(): print('second')")
    assert cluster.client.logs(cluster.run("work").id)[0].text == "first ***\n"
    cluster.cli("node", "reload", "a")
    assert cluster.client.logs(cluster.run("work").id)[0].text == "second\n"
    assert cluster.client.nodes()[0].overridden == [] and "hush" not in worker.log.read_text()
    assert "There is no node b" in cluster.cli("node", "reload", "b", code=2).stderr


def test_a_worker_with_secrets_does_not_run_two_tenants_as_one_user(cluster):
    secrets = {"JOBNET_SECRETS_DIR": str(cluster.folder)}
    cluster.scheduler()
    first = cluster.worker("a", "--jobs=1", env=secrets)
    cluster.apply({"work": single(run="true")})
    assert cluster.run("work").state == "finished"

    later = cluster.client.acting("later")
    [change] = later.apply({"jobnets": {"work": single(run="true")}})
    run = later.submit("work")
    until(lambda: "has secrets" in (later.show(run.id).detail or ""), what="the run says why it waits")
    assert "has secrets" in change.notes[0] and "has secrets" in later.status().notes[0]
    assert cluster.client.acting("default").apply({"jobnets": {"work": single(run="true")}})[0].notes == []

    for flags in ([], ["--tenant=default", "--tenant=later"]):
        refusal = cluster.cli("worker", "--node=b", *flags, env=secrets, code=2).stderr
        assert all(choice in refusal for choice in ("--tenant", "--run-as", "--trust-tenants", "default, later"))
    assert later.show(run.id).state == "waiting" and first.poll() is None
    cluster.worker("c", "--jobs=1", "--trust-tenants", env=secrets)
    assert cluster.reaches(run, "finished").node == "c"


@as_root
def test_each_tenant_runs_as_its_own_user(cluster):
    secrets = {"JOBNET_SECRETS_DIR": str(cluster.folder)}
    for tenant in ("one", "two"):
        cluster.apply({"who": single(run="id -un", cwd="/")}, tenant=tenant)
    cluster.scheduler()
    for flags in (["--run-as=nobody"], ["--run-as=one=nobody"]):
        assert "(one, two)" in cluster.cli("worker", *flags, env=secrets, code=2).stderr
    cluster.worker("a", "--jobs=1", "--run-as=one=nobody", "--run-as=two=daemon", env=secrets)
    for tenant, user in (("one", "nobody"), ("two", "daemon")):
        client = cluster.client.acting(tenant)
        assert client.logs(client.wait(client.submit("who").id, 60).id)[0].text == f"{user}\n"


def test_a_job_cannot_read_the_redis_url_of_a_worker_that_is_not_root(cluster):
    line = "for pid in $PPID $(cut -d' ' -f4 /proc/$PPID/stat); do cat /proc/$pid/environ; done"
    cluster.apply({"peek": single(run=line)})
    cluster.scheduler()
    options = {}
    if os.geteuid() == 0:
        # It keeps root's way to the test's files, and loses the right to look into other processes.
        user, rights = pwd.getpwnam("nobody"), "+dac_override,+dac_read_search"
        become = "setpriv", f"--reuid={user.pw_uid}", f"--inh-caps={rights}", f"--ambient-caps={rights}"
        options = {"command": (*become, sys.executable, "-m", "jobnet")}
    cluster.worker("a", "--jobs=1", **options)
    seen = cluster.client.logs(cluster.run("peek").id)[0].text
    assert seen.count("Permission denied") == 2 and "REDIS" not in seen


@pytest.mark.parametrize("command", ["worker", "scheduler"])
@pytest.mark.parametrize(
    ("options", "said"),
    [
        (["--user", "default", "on", "nopass", "~*", "&*", "+@all", "-info"], "refuses a command that jobnet needs"),
        (["--cluster-enabled", "yes", "--cluster-port", "PORT", "--bind", "127.0.0.1"], "is a Redis Cluster"),
    ],
    ids=["acl", "cluster"],
)
def test_a_redis_that_cannot_serve_is_refused_at_the_start(tmp_path, command, options, said):
    options = [str(free_port()) if each == "PORT" else each for each in options]
    with RedisServer(*options) as server, Cluster(tmp_path, f"sqlite:///{tmp_path}/db", server.url) as cluster:
        assert said in cluster.cli(command, code=1).stderr


def test_a_node_of_another_protocol_says_so_takes_no_work_and_settles_what_it_runs(cluster):
    cluster.apply({"work": single("allow", run=gate())})
    former = cluster.scheduler()
    worker = cluster.worker("a", "--jobs=2")
    running = cluster.reaches(cluster.client.submit("work"), "running", job="main")
    former.terminate()
    former.wait(60)

    cluster.said(cluster.scheduler(**speaking(99)), "Node a speaks protocol")
    cluster.said(worker, "so it takes no work. Upgrade this worker.")
    later = cluster.client.submit("work")
    cluster.open()
    cluster.reaches(running, "finished")
    assert cluster.client.show(later.id).state == "waiting"
    until(lambda: cluster.node_states() == {"a": "draining"})
    cluster.worker("b", "--jobs=1", **speaking(99))
    assert cluster.reaches(later, "finished").node == "b"


@pytest.mark.parametrize(
    ("flag", "said"),
    [
        ("--run-as=acme=no-such-user", "There is no user no-such-user"),
        ("--python=/no/such/python", "--python names no program"),
        ("--max-memory-per-process=lots", "takes a size such as 500MB"),
    ],
)
def test_wrong_flags_are_refused(tmp_path, flag, said):
    with Cluster(tmp_path, redis_url=f"unix://{tmp_path}/none") as cluster:
        assert said in cluster.cli("worker", flag, code=2).stderr


def test_an_app_that_fails_for_a_passing_reason_exits_so_that_it_is_restarted(cluster):
    (cluster.folder / "flaky.py").write_text("raise ConnectionError('the database is starting')")
    worker = cluster.start("worker", "--app=flaky")
    assert worker.wait(60) == 1 and "the database is starting" in worker.log.read_text()
    cluster.cli("worker", "--app=misspelt", code=2)


def test_the_manuals_acl_rule_is_enough(tmp_path):
    [rule] = re.findall(r"`ACL SETUSER jobnet on >PASSWORD (.*)`", (ROOT / "docs/deploy.md").read_text())
    with RedisServer("--user", "jobnet", "on", ">word", *rule.split()) as server:
        url = server.url.replace("://", "://jobnet:word@")
        with Cluster(tmp_path, f"sqlite:///{tmp_path}/db", url, namespace="jobnet") as cluster:
            cluster.apply({"work": single(run=gate())})
            cluster.scheduler()
            cluster.worker("a", "--jobs=1")
            run = cluster.reaches(cluster.client.submit("work"), "running", job="main")
            with make_app(Address(url, "jobnet")) as celery:
                inspect = celery.control.inspect(["jobnet@a"], timeout=60)
                assert [each["name"] for each in inspect.active()["jobnet@a"]] == ["default/work/main"]
                assert inspect.stats()["jobnet@a"]["total"] == {"jobnet.job": 1}
            cluster.open()
            cluster.reaches(run, "finished")
        assert server.client().acl_log() == []
