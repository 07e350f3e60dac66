"""`jobnet import jp1`: its input, its names, and what it says of all that it cannot carry."""

import random
import re

import pytest
import yaml
from typer.testing import CliRunner, Result

from jobnet import limits
from jobnet.cli.imports import app
from jobnet.definitions.importers.jp1 import parser
from jobnet.definitions.reader import Text, read
from jobnet.errors import BadInput
from tests.importers.jp1_units import DAILY, arrows, imported, job, net, unit

NIGHT = unit("夜間", "n", DAILY + 'cm="#"表#" ##1; {ソ}\n二行目";', job("本体"))


def run(text: str | bytes, *options: str) -> Result:
    arguments = ["jp1", "-", "--timezone", "Asia/Tokyo", "--registered", "2027-08-02", *options]
    return CliRunner().invoke(app, arguments, input=text, catch_exceptions=False)


@pytest.mark.parametrize(
    ("data", "options"),
    [
        (NIGHT.encode(), ()),
        (NIGHT.replace("\n", "\r\n").encode("utf-8-sig"), ()),
        (f"/* a; {{ */\n{NIGHT}/* b */".replace("ty=", "ty = ").encode(), ()),
        (NIGHT.encode("cp932"), ("--encoding", "cp932")),
        (NIGHT.encode("euc_jp"), ("--encoding", "EUC-JP")),
        (NIGHT.encode("utf-16"), ("--encoding", "utf-16")),
    ],
)
def test_a_file_that_is_carried_whole_exits_with_0(data, options) -> None:
    result = run(data, *options)
    assert (result.exit_code, result.stderr) == (0, "")
    jobnet = yaml.safe_load(result.stdout)["jobnets"]["夜間"]
    assert (jobnet["description"], jobnet["jobs"]) == ('"表" #1; {ソ}\n二行目', {"本体": {"run": "./本体"}})


@pytest.mark.parametrize("encoding", ["cp932", "euc_jp", "utf-16", "utf-16-le", "iso2022_jp"])
def test_any_other_encoding_must_be_named(encoding) -> None:
    with pytest.raises(BadInput, match=r"standard input:1: this is not UTF-8 text; .* --encoding, such as cp932"):
        run(NIGHT.encode(encoding))


@pytest.mark.parametrize("option", [("--encoding", "none"), ("--encoding", "zip"), ("--registered", "none")])
def test_a_wrong_option_is_refused(option) -> None:
    with pytest.raises(BadInput, match=option[1]):
        run(NIGHT, *option)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("unit=a;\n{\nty=n;\n", "3: the file is cut off: the unit 'a' of line 1 has no }"),
        ('unit=a;{\ncm="x;\n}', "2: the value of cm has a quote that is never closed"),
        ("unit=a;{\nty=n", "2: the value of ty does not end with ;; is the file cut off?"),
        ("unit=a;{\ncm=x\nha=y;}", "2: the value of cm does not end with ;"),
        ('unit=a;{\ncm="x" ha=y;}', "2: the value of cm does not end with ; after its closing quote"),
        ("unit=a;{\ncm=\nha=y;}", "2: the value of cm does not end with ;"),
        ("unit=a;{}\n/* x", "2: the comment is never closed"),
        ("unit=a;\nty=n;", "2: expected { after the unit's header, found 'ty=n;'"),
        ("unit=a;{}\n}", "2: expected unit=NAME;, found '}'"),
        ("\nty=n;", "2: expected unit=NAME;, found 'ty=n;'"),
        ("unit=,,admin,;{}", "1: expected unit=NAME,MODE,OWNER,GROUP;"),
        ("unit=a;{}\nunit=a;{}", "2: the unit /a is defined twice"),
        ("unit=a;{\n" * 1000, "33: units are nested deeper than the limit of 32 levels"),
        (f'unit=a;{{\ncm="{"x" * 10_000}";}}', "2: the value of cm is over the limit of 10,000 characters"),
    ],
    ids=lambda value: value[:30],
)
def test_a_mistake_is_named_with_its_line(text, message) -> None:
    with pytest.raises(BadInput, match=re.escape(f"standard input:{message}")):
        run(text)


@pytest.mark.parametrize(
    ("module", "limit", "value", "message"),
    [
        (parser, "MOST_UNITS", 1, ":6: .* 1 units"),
        (parser, "MOST_PARAMETERS", 1, ":4: .* 1 parameters"),
        (limits, "FILE_BYTES", 25, ":3: .* MiB"),
    ],
)
def test_input_past_a_limit_is_refused_with_its_line(monkeypatch, module, limit, value, message) -> None:
    monkeypatch.setattr(module, limit, value)
    with pytest.raises(BadInput, match=message):
        run(NIGHT)


def test_the_deepest_nesting_that_is_read_passes_check() -> None:
    inner = job("a")
    for _ in range(limits.NESTING - 1):
        inner = unit("thirty-letters-long-as-allowed", "n", "", inner)
    found = imported(inner)
    assert (len(found.jobnets), found.notes) == (limits.NESTING - 1, [])


def test_a_calendar_may_come_from_another_file(tmp_path) -> None:
    (tmp_path / "calendar").write_text(calendar := unit("bank", "g", "cl=tu;"))
    result = run(unit("net", "n", DAILY.replace("sh=no", "jc=/bank"), job("a")), str(tmp_path / "calendar"))
    assert (result.exit_code, yaml.safe_load(result.stdout)["calendars"]["bank"]["weekend"]) == (0, ["tue"])
    with pytest.raises(BadInput, match="holds no schedule"):
        run(calendar)


def test_groups_become_tags_and_prefixes_and_names_collide_with_none() -> None:
    first = unit("a・b", "n", 'cm="One";' + arrows("x・y>x-y"), job("x・y", 'cm="Two";'), job("x-y"))
    found = imported(unit("g", "g", 'cm="Sales";', unit("h", "g", "", first, unit("a-b", "n"))))
    assert list(found.jobnets) == ["g.h.a-b-2", "g.h.a-b"]
    renamed = found.jobnets["g.h.a-b-2"]
    assert (renamed["tags"], renamed["description"]) == (["g", "g.h"], "One\nIn JP1: /g/h/a・b")
    assert renamed["jobs"]["x-y-2"]["description"] == "Two\nIn JP1: x・y"
    assert renamed["jobs"]["x-y"]["after"] == ["x-y-2"]
    assert "# /g: Sales" in found.text


def test_agents_are_handed_down_and_events_are_sent_as_signals() -> None:
    inner = unit("in", "n", 'ex="two";', unit("w", "flwj", 'flwf="/x"; flco=y;'), job("a", 'ex="three"; etm=5;'))
    jobnets = net('ex="one";', inner, unit("send", "evsj", "evsid=1A;")).jobnets
    assert (jobnets["net"]["agent"], jobnets["net"]["jobs"]["in"]["agent"]) == ("one", "two")
    assert jobnets["net"]["jobs"]["send"] == {"run": ["jobnet", "signal", "jp1-0000001A"], "api": True}
    assert jobnets["net.in"]["jobs"] == {
        "w": {"wait_for": {"file": "/x", "agent": "two"}},
        "a": {"run": "./a", "agent": "three", "timeout": "5m"},
    }


def test_a_loss_is_named_on_standard_error_and_in_a_comment_and_exits_with_1() -> None:
    result = run(unit("net", "n", DAILY, job("a", 'un="batch";')))
    note = "/net/a: un: a job's own OS user has no equivalent; it runs as its worker's user"
    assert (result.exit_code, result.stderr) == (1, f"{note}\n")
    assert f"# Not carried: {note}\n" in result.stdout


@pytest.mark.parametrize(
    ("params", "key", "is_enabled"),
    [
        ("pr=3;", "pr", True),
        ("eu=def;", "eu", True),
        ("fd=10;", "fd", True),
        ("zz=1;", "zz", False),
        ("sd=en;", "sd", False),
        ("tho=many;", "tho", False),
        ("ha=maybe;", "ha", False),
        ('te="other";', "te", False),
        ('ts1="/from";', "ts1", False),
        ("eun=/absent;", "eun", False),
        ('wkp="$HOME";', "wkp", False),
        ('sc="x"; prm="$AJSJOBNAME";', "prm", False),
        ('sc="x"; prm="&";', "prm", False),
    ],
)
def test_only_a_loss_that_could_change_runs_disables_the_root(params, key, is_enabled) -> None:
    found = net("", unit("in", "n", "", job("a", params)))
    assert (found.lost, found.is_enabled()) == ([f"/net/in/a: {key}"], is_enabled)


def test_layout_and_defaults_are_no_loss() -> None:
    params = "sz=9x9; el=a,j,+80 +48; rg=1; ms=sch; mp=n; ha=n; de=y; wc=1,no; wt=1,no; ncl=n;"
    assert net(params, job("a", "eu=ent; jd=cod; tho=0; abr=n; mm=and;"), unit(".CONDITION", "rc")).notes == []


@pytest.mark.parametrize(
    ("group", "root", "lost"),
    [
        ("zz=1;", "", "/g: zz"),
        ("gty=p;", "", "/g: gty"),
        ("", "ha=a;", "/g/net: ha"),
        ("", "el=gone,j,+0+0;", "/g/net: el"),
        ("", arrows("a>gone"), "/g/net: ar"),
        ("", arrows("a>a"), "/g/net/a: ty"),
    ],
)
def test_a_loss_of_a_group_or_a_root_disables_it(group, root, lost) -> None:
    found = imported(unit("g", "g", group, unit("net", "n", DAILY + root, job("a"))))
    assert (set(found.lost), found.is_enabled("g.net")) == ({lost}, False)


def test_units_outside_a_jobnet_and_rights_in_a_header_are_named() -> None:
    found = imported(job("loose"), unit("far", "mg"), unit("net", "n", DAILY, job("a")).replace("net,", "net,4755"))
    assert found.lost == ["/loose: ty", "/far: ty", "/net: unit", "/net: unit"]
    assert "OS user" in found.notes[2] and found.is_enabled()


KINDS = [
    "j",
    "j",
    "n",
    "n",
    "g",
    "rn",
    "rj",
    "pj",
    "qj",
    "jdj",
    "rjdj",
    "orj",
    "flwj",
    "evwj",
    "evsj",
    "tmwj",
    "rc",
    "",
]
PARAMS = re.findall(
    r"\S+",
    """sd=en sd=0,ud sd=2,*b sd=2027/08/@3 sd=fr st=25:00 st=2,+01:00 cy=(1,w) cy=2,(3,d) sh=af cftd=be,2 ed=2027/2/30
    ed=2020/1/1 jc=/a cl=su stt=08:00 sdd=20 de=n de=n ln=2 wc=un;wt=un wc=un;wt=un wc=2 sy=M5 ey=03:00 fd=0 cd=un
    ms=mlt cl=mo;cl=tu;cl=we;cl=th;cl=fr;cl=sa;cl=su
    ha=y eun=/a eun=/b/a eun=/a/b eun=b mm=or nmg=y te="x" te="x" te="?AJS2A.B??AJS2A_B?" sc="'" prm="?AJS2X?" env="="
    env="PATH=$P" wkp="?AJS2X?" so="#"" ex="a/b" ex="*" jd=nm jd=mdf jdf="f" tho=300 wth=3 abr=y rjs=300 etm=5 ets=nr
    ej=ef ej=ri ej=veq ejv=AJS2X ejf="f" ejl=1 ejh=9 flwf="{business_date" flwf="/x" flco=y evwid=1 evsid=1 cond=or
    cm=":" ar=(f=a,t=b) ar=(f=b,t=c,con) ar=(f=a,t=c) ar=(f=b,t=・) ar=(f=c,t=a)""",
)


def any_units(chance: random.Random, depth: int = 0) -> list[str]:
    names = chance.sample(["a", "b", "c", "・"], chance.randint(not depth, 4 - depth))
    return [
        unit(
            name,
            (kind := chance.choice(KINDS if depth else ["n", "n", "g"])),
            "".join(f"{each};" for each in chance.sample(PARAMS, chance.randint(0, 9))),
            *(any_units(chance, depth + 1) if kind in ("n", "g", "rn", "rc") and depth < 3 else ()),
        )
        for name in names
    ]


def test_any_input_gives_a_clear_error_or_a_file_that_passes_check() -> None:
    chance, outcomes = random.Random(28), []
    for _ in range(120):
        data = bytearray("".join(any_units(chance)).encode())
        for _ in range(chance.choice([0, 0, 1, 3])):
            at = chance.randrange(len(data))
            data[at : at + chance.choice([0, 1, 50])] = bytes([chance.choice(b'";,{}#=\n\xff\x07 9')])
        try:
            result = run(bytes(data))
        except BadInput as error:
            assert re.match(r"standard input(:\d+: \w| holds no schedule)", str(error))
            outcomes.append("refused")
        else:
            assert read([Text(result.stdout)]).jobnets
            assert result.exit_code == bool(result.stderr)
            outcomes.append("imported")
    assert min(map(outcomes.count, ("refused", "imported"))) > 20
