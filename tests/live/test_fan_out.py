"""The manual's fan-out, and one of shell jobs, on real workers."""

import yaml

from jobnet import Jobnet, testing
from tests.docs.test_manual import ROOT, fences
from tests.harness.cluster import Cluster

SHELL = {
    "serial": True,
    "jobs": {
        "list": {"run": 'echo "shops=[$(seq -s, 0 29)]" >> "$JOBNET_OUTPUT"'},
        "load": {
            "run": 'echo "shop $PARAM_ITEM"; test $PARAM_ITEM != 27 -o -e mended || exit 12; '
            'echo "n=$PARAM_ITEM" >> "$JOBNET_OUTPUT"',
            "for_each": "shops",
        },
        "total": {"run": 'echo "$PARAM_LOAD"'},
        "tidy": {"run": "true", "always": True},
    },
}


def test_items_spread_over_nodes_and_a_failed_one_is_found_and_repeated(tmp_path, postgres, redis_server):
    page = ROOT / "docs" / "flows.md"
    (tmp_path / "etl.py").write_text(fences(page, "python")[1])
    etl = next(text for text in fences(page, "yaml") if "etl:" in text)
    with Cluster(tmp_path, postgres.new_database(), redis_server.url) as cluster:
        cluster.scheduler()
        cluster.workers("ab", "--jobs=2", env={"PYTHONPATH": str(tmp_path)})
        cluster.apply(yaml.safe_load(etl)["jobnets"] | {"shell": SHELL})
        run = cluster.run("etl")
        assert run.jobs["total"].outputs == {"rows": "240"}
        assert {run.jobs[f"load/{number}"].node for number in range(3)} == {"a", "b"}

        run = cluster.run("shell")
        shown, logs = cluster.cli("show", run.id).stdout, cluster.cli("logs", run.id)
        assert "30 items: 1 error, 29 finished" in shown and "20 of the 30 items" in shown
        assert shown.index("─ load/27") < shown.index("─ load/0") and "load/28" not in shown
        assert logs.stdout.startswith("==> load/27 <==\nshop 27\n") and "20 of the 30 items" in logs.stderr
        assert cluster.cli("logs", run.id, "load/29", "-f").stdout == "shop 29\n"

        cluster.open("mended")
        cluster.cli("rerun", run.id)
        run = cluster.client.wait(run.id, 60)
        assert [name for name, job in run.jobs.items() if job.attempts > 1] == ["load", "load/27", "tidy"]
        assert yaml.safe_load(cluster.client.logs(run.id, "total")[0].text) == [{"n": str(n)} for n in range(30)]


squares = Jobnet("squares")


@squares.job(for_each=(1, 2, 3), item="number")
def square(number: int):
    return {"value": number**2}


@squares.job(after=square, when={"0": "activate"})
def add(square: list[dict]):
    return {"sum": sum(each["value"] for each in square)}


def test_a_flow_in_python_fans_out_in_the_callers_process():
    run = testing.run(squares)
    assert (run.jobs["add"].outputs, run.jobs["square/2"].item) == ({"sum": "14"}, "3")
