"""The scripts that are imported from JP1, run by a real shell."""

import os
import subprocess
from pathlib import Path

import pytest
import yaml

from jobnet import testing
from tests.importers.jp1_units import arrows, net, quote, unit

AWKWARD = "a  b; touch hit $(touch hit) `touch hit` '\" * \\"


@pytest.fixture(autouse=True)
def _in_a_folder(tmp_path, monkeypatch) -> None:
    monkeypatch.chdir(tmp_path)


def keys_of(params: str, kind: str = "j") -> dict:
    return net("", unit("a", kind, params)).jobnets["net"]["jobs"]["a"]


def sh(params: str, kind: str = "j", **variables: str) -> tuple[int, str]:
    command = ["/bin/sh", "-c", keys_of(params, kind)["run"]]
    done = subprocess.run(command, capture_output=True, text=True, env=os.environ | variables, check=False)
    return done.returncode, done.stdout


def state(params: str) -> str:
    return testing.run(yaml.safe_load(net("", unit("a", "j", params)).text)).state


def test_the_import_runs_nothing_and_carries_a_command_as_it_is() -> None:
    text = 'touch hit; echo "#1" \\\n  $(touch hit)'
    assert keys_of(f"te={quote(text)};") == {"run": text}
    assert not Path("hit").exists()


def test_the_command_text_runs_before_the_program() -> None:
    assert sh('te="echo one ## a remark"; sc="echo"; prm="two  \'three  four\'";') == (0, "one\ntwo three  four\n")


def test_folder_variables_and_streams_reach_the_job() -> None:
    Path("work").mkdir()
    for name, text in {"vars": "A=file\nB=file\n", "in": "read\n", "out": "old\n", "err": "old\n"}.items():
        Path("work", name).write_text(text)
    params = f'wkp="{Path("work").absolute()}"; ev="vars"; env="B=x=y"; si="in"; so="out"; se="err"; sea=add;'
    assert state(params + 'te="cat; echo $A $B; echo oops >&2";') == "finished"
    assert (Path("work/out").read_text(), Path("work/err").read_text()) == ("read\nfile x=y\n", "old\noops\n")


def test_both_streams_may_share_a_file() -> None:
    sh('te="echo one; echo two >&2; echo three"; so="log"; se="log";')
    assert Path("log").read_text() == "one\ntwo\nthree\n"


@pytest.mark.parametrize(
    ("params", "code", "expected"),
    [
        ("", 1, "error"),
        ("wth=2; tho=4;", 2, "finished"),
        ("wth=2; tho=4;", 3, "warning"),
        ("wth=2; tho=4;", 5, "error"),
        ("tho=4;", 4, "finished"),
        ("jd=nm;", 255, "finished"),
        ("jd=ab;", 0, "error"),
    ],
)
def test_a_job_ends_as_its_thresholds_say(params, code, expected) -> None:
    assert state(f'te="exit {code}"; {params}') == expected


@pytest.mark.parametrize("verdict", ["jd=nm;", "tho=200;", "wth=0; tho=255;"])
@pytest.mark.parametrize("fault", ['sc="./missing";', 'te="true"; si="missing";', 'te="echo ?AJS2X?";'])
def test_a_job_that_cannot_start_fails_whatever_its_thresholds(verdict, fault) -> None:
    assert state(verdict + fault) == "error"


def test_a_job_may_be_judged_by_a_file() -> None:
    assert [sh(f'te="{text}"; jd=exf; jdf="a b";')[0] for text in ("true", "touch 'a b'; exit 3")] == [1, 0]
    texts = ("true", "touch -t 202001010000 f; exit 3", "true", "touch f", "rm f")
    assert [sh(f'te="{text}"; jd=mdf; jdf="f";')[0] for text in texts] == [1, 0, 1, 0, 1]


@pytest.mark.parametrize("name", [AWKWARD, "a=b", "-x"])
def test_a_path_stays_one_word(name) -> None:
    assert sh(f'te="echo text"; so={quote(name)}; jd=exf; jdf={quote(name)};') == (0, "")
    assert sh(f"sc={quote(name)};")[0] != 0
    assert sh(f'te="cat"; si={quote(name)};') == (0, "text\n")
    assert [(each.name, each.read_text()) for each in Path().iterdir()] == [(name, "text\n")]


@pytest.mark.parametrize(
    "text",
    [
        r"printf %s \<?AJS2X?\>",
        'printf %s "<?AJS2X?>"',
        "printf %s '<?AJS2X?>'",
        "# it's a remark\nd=$(echo x); printf %s \"<\"?AJS2X?'>'",
        ": \\' \"'\" '\\'; printf %s '<'?AJS2X?'>'",
    ],
)
def test_the_value_of_a_macro_variable_is_never_read_as_commands(text) -> None:
    assert sh(f"te={quote(text)};", PARAM_AJS2X=AWKWARD) == (0, f"<{AWKWARD}>")
    assert not Path("hit").exists()


def test_macro_variables_in_arguments_variables_and_paths() -> None:
    Path(AWKWARD).mkdir()
    params = (
        'te="printenv V"; sc="printf"; prm="%s ?AJS2A.B?"; env="V=$x?AJS2A.B?"; wkp="./?AJS2A.B?"; so="?AJS2A.B?.log";'
    )
    assert sh(params, PARAM_AJS2A_B=AWKWARD) == (0, "")
    assert Path(AWKWARD, f"{AWKWARD}.log").read_text() == f"$x{AWKWARD}\n{AWKWARD}"
    assert len(list(Path().rglob("*"))) == 2


@pytest.mark.parametrize(
    "params",
    [
        'te="eval echo ?AJS2X?";',
        'te="echo $((?AJS2X? + 1))";',
        'te="echo `echo ?AJS2X?`";',
        'te="cat <<EOF\n?AJS2X?\nEOF";',
        'te="ssh host echo ?AJS2X?";',
        'te="echo ?AJS2X? | /bin/sh";',
        'te="echo \\?AJS2X?";',
        'sc="/bin/bash"; prm="-c \'echo ?AJS2X?\'";',
    ],
)
def test_a_macro_variable_that_a_shell_would_read_again_is_not_carried(params) -> None:
    assert "PARAM_" not in keys_of(params)["run"]
    assert sh(params) == (1, "")


def test_a_macro_variable_becomes_a_parameter_that_must_be_set() -> None:
    found = net("", unit("in", "n", "", unit("a", "j", 'te="touch ?AJS2X?done";')))
    assert (found.lost, found.is_enabled()) == (["/net/in/a: te"], False)
    assert testing.run(yaml.safe_load(found.text), "net").state == "error"
    assert testing.run(yaml.safe_load(found.text), "net", params={"AJS2X": "is-"}).state == "finished"
    assert [each.name for each in Path().iterdir()] == ["is-done"]


def test_a_watch_passes_on_the_name_of_its_file() -> None:
    watch = unit("w", "flwj", 'flwf="/in/*"; flco=y; jpoif=?AJS2F?:FLFNAME;')
    found = net(arrows("w>a"), watch, unit("a", "j", 'sc="load"; prm="?AJS2F?";'))
    assert found.notes == []
    assert found.jobnets["net"]["jobs"]["a"]["run"].endswith('load "${PARAM_FILE}"')


@pytest.mark.parametrize(
    ("condition", "true", "false"),
    [
        ('ej=ef; ejf="?AJS2X?";', ".", "missing"),
        ('ej=nf; ejf="?AJS2X?";', AWKWARD, "."),
        ("ej=vgt; eji=5; ejv=AJS2X;", "6", "5"),
        ("ej=vri; ejs=2; ejg=4; eju=lt; ejv=AJS2X;", "3", "4"),
        ("ej=vro; ejs=2; ejg=4; ejv=AJS2X;", "5", "4"),
        ('ej=sce; ejt="a *"; ejv=?AJS2X?;', "a *", "a b"),
        ('ej=spe; ejt="*"; ejv=AJS2X;', AWKWARD, "b"),
        ('ej=spn; ejt="*"; ejv=AJS2X;', "b", AWKWARD),
        ("ej=snl; ejv=AJS2X;", "", "b"),
    ],
)
def test_a_judgment_of_a_file_or_a_variable(condition, true, false) -> None:
    found = net(arrows("a>if"), unit("a", "j", 'te="true";'), unit("if", "jdj", condition))
    command = ["/bin/sh", "-c", found.jobnets["net"]["jobs"]["if"]["run"]]
    assert [subprocess.run(command, env={"PARAM_AJS2X": each}, check=False).returncode for each in (true, false)] == [
        0,
        1,
    ]


@pytest.mark.parametrize(
    ("kind", "params"),
    [
        ("pj", 'sc="true"; jd=nm;'),
        ("qj", 'sc="C:\\batch\\night";'),
        ("j", "tho=9;"),
        ("mlsj", 'mladr=to:"ops@example.com";'),
        ("flwj", 'flwf="/in/x"; flwc=d;'),
        ("evwj", 'evwms="done";'),
        ("orj", ""),
        ("jdj", ""),
        ("rj", 'te="true";'),
        ("new", ""),
    ],
)
def test_a_job_with_no_equivalent_fails_and_disables_its_jobnet(kind, params) -> None:
    found = net("", unit("a", kind, params))
    assert [each.partition(":")[0] for each in found.lost] == ["/net/a"]
    assert not found.is_enabled()
    assert sh(params, kind)[0] == 1
    assert "warn_codes" not in keys_of(params, kind)
