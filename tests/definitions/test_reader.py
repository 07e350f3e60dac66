import json
from collections.abc import Callable
from datetime import date, datetime, time, timedelta
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo

import pytest

from jobnet.definitions.export import dump_yaml, refresh_includes, to_document
from jobnet.definitions.reader import Text, read
from jobnet.errors import BadInput
from tests.definitions.inputs import EVERYTHING, jobnet, mistakes, yaml

BUNDLE = read([Text(EVERYTHING)])
BODY = BUNDLE.jobnets["acme", "月次"]


def stored_form(bodies: dict[Any, Any]) -> str:
    return json.dumps(list(bodies.items()))


def test_scalars_mean_what_was_typed() -> None:
    assert BODY["params"] == {"region": "east", "month": "08", "dry": "no", "version": "1.10"}
    assert BODY["jobs"]["list"]["run"] == ["ls", "-l", "1"]
    assert json.dumps(BODY["jobs"]["sum"]["args"]) == '[3, "3", 1.5, true, null, "22:00", "no", "08", "1e3"]'


def test_defaults_reach_only_the_kinds_that_they_fit() -> None:
    jobs = BODY["jobs"]
    assert (BODY["priority"], BODY["timezone"], BODY["triggers"]["once"]["start_within"]) == (3, "Asia/Tokyo", "2h")
    assert (jobs["extract"]["env"], jobs["extract"]["timeout"]) == ({"STAGE": "live"}, "1h")
    assert "STAGE" not in jobs["load"]["env"]
    assert "env" not in jobs["ping"]
    assert "timeout" not in jobs["wrap-up"]


def test_requests() -> None:
    assert BODY["jobs"]["ping"]["http"] == {"url": "https://example.com/done", "method": "GET"}
    assert BODY["jobs"]["post"]["http"] == {
        "url": "https://example.com/x",
        "method": "POST",
        "headers": {"Authorization": {"secret": "api"}},
        "json": {"n": 1},
    }


@pytest.mark.parametrize(
    "write",
    [
        lambda documents: documents[0],
        lambda documents: Text(dump_yaml(documents)),
        lambda documents: Text(json.dumps(documents[0], indent="\t")),
    ],
)
def test_documents_read_back_as_the_same_bodies(write: Callable[[Any], Any]) -> None:
    again = read([write(BUNDLE.documents())], files=False)
    assert stored_form(again.jobnets) == stored_form(BUNDLE.jobnets)
    assert (again.resources, again.zone) == ({"acme": {"ledger-db": 2}}, ZoneInfo("Asia/Tokyo"))


def test_awkward_values_survive_an_export() -> None:
    texts = [
        "",
        "~",
        "null",
        "1e3",
        "-0",
        "<<",
        " a ",
        "a\r\nb",
        "😀",
        "\x85",
        "\u2028\n",
        "#",
        "a: b",
        "\x7f",
        "\ufeff",
    ]
    args = [*texts, 1e300, 1e-7, -0.0, 10**30, None, {"<<": 1, "null": 2}, [], {}]
    bundle = read([jobnet(jobs={"1": {"task": "t", "args": args}, "true": {"run": "true"}})])
    assert bundle.jobnets["default", "net"]["jobs"]["1"]["args"] == args
    document = to_document("default", {"net": bundle.jobnets["default", "net"]}, {})
    for text in (dump_yaml([document]), json.dumps(document)):
        assert stored_form(read([Text(text)]).jobnets) == stored_form(bundle.jobnets)


@pytest.mark.parametrize(
    "save",
    [
        lambda text: b"\xef\xbb\xbf" + text.encode(),
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: text.rstrip().encode(),
        lambda text: f"# heading\n---\n{text}\n---\n".replace("\n", "  \n").encode(),
    ],
)
def test_files_as_editors_save_them(save: Callable[[str], bytes], tmp_path: Path) -> None:
    (tmp_path / "jobs.yaml").write_bytes(save(EVERYTHING))
    assert stored_form(read([tmp_path / "jobs.yaml"]).jobnets) == stored_form(BUNDLE.jobnets)


def test_files_that_cannot_be_read(tmp_path: Path) -> None:
    (tmp_path / "old.yaml").write_bytes("jobnets:\n  café: {}".encode("cp1252"))
    assert mistakes(tmp_path / "old.yaml") == [
        f"{tmp_path}/old.yaml:2: the file is not UTF-8; save it with that encoding"
    ]
    assert "cannot read the file" in mistakes(str(tmp_path / "absent.yaml"))[0]
    assert "cannot read the file" in mistakes(tmp_path)[0]
    assert "empty" in mistakes(yaml("# nothing\n"))[0]


def test_python_values_read_like_their_text() -> None:
    python = jobnet(
        timezone=ZoneInfo("Europe/Paris"),
        params={"n": 1, "on": True},
        priority=3.0,
        triggers={
            "a": {"every": timedelta(minutes=90), "begins": datetime(2027, 8, 2, 9), "ends": date(2027, 9, 1)},
            "b": {"business_day": time(9), "jitter": None},
        },
        jobs={"main": {"cwd": Path("/srv"), "run": ("ls", 1)}},
    )
    typed = """jobnets: {net: {timezone: Europe/Paris, params: {on: true, n: 1}, priority: 3,
      jobs: {main: {run: [ls, 1], cwd: /srv}},
      triggers: {a: {every: 1h30m, begins: 2027-08-02T09:00:00, ends: 2027-09-01}, b: {business_day: 9:00}}}}"""
    assert stored_form(read([python]).jobnets) == stored_form(read([Text(typed)]).jobnets)


def test_tenants_and_documents() -> None:
    using = jobnet(jobs={"main": {"run": "x", "uses": "db"}}, triggers={"t": {"cron": "@daily", "calendar": "c"}})
    declaring = {"resources": {"db": 1}, "calendars": {"c": {}}}
    counts: list[int] = []
    bundle = read([using, {"tenant": "birch", **jobnet()}, declaring], tenant="acme", progress=counts.append)
    assert list(bundle.jobnets) == [("acme", "net"), ("birch", "net")]
    assert (bundle.tenants, bundle.resources, counts) == (["acme", "birch"], {"acme": {"db": 1}, "birch": {}}, [2])
    with pytest.raises(BadInput, match="defined twice"):
        read([jobnet(), jobnet()])


def test_a_calendar_file_is_read_beside_the_definition_and_stored(tmp_path: Path) -> None:
    (tmp_path / "days.csv").write_text("date,name\n2027-01-01,New Year\n2028-05-01,May Day\n")
    source = tmp_path / "jobs.json"
    source.write_text(json.dumps(jobnet(triggers={"t": {"business_day": "9:00", "calendar": {"file": "days.csv"}}})))
    bundle = read([source])
    assert bundle.jobnets["default", "net"]["triggers"]["t"]["calendar"] == {
        "dates": {"2027-01-01": "New Year", "2028-05-01": "May Day"},
        "years": [2027, 2028],
    }
    assert stored_form(read(bundle.documents(), files=False).jobnets) == stored_form(bundle.jobnets)
    assert "cannot be read here" in mistakes(source, files=False)[0]


def test_a_calendar_file_with_other_keys_reads_back_the_same(tmp_path: Path) -> None:
    (tmp_path / "days.csv").write_text("2027-01-01\n")
    calendar = {"years": [2027, 2029], "file": tmp_path / "days.csv", "open": "2027-01-02"}
    bundle = read([jobnet(triggers={"t": {"business_day": "9:00", "calendar": calendar}})])
    assert bundle.jobnets["default", "net"]["triggers"]["t"]["calendar"]["years"] == [2027, 2029]
    assert stored_form(read(bundle.documents()).jobnets) == stored_form(bundle.jobnets)


def test_stored_jobnets_can_be_included_and_awaited() -> None:
    stored = {("default", "tail"): BUNDLE.jobnets["acme", "tail"]}
    source = jobnet(jobs={"a": {"include": "tail"}, "b": {"wait_for": {"jobnet": "tail"}}})
    body = read([source], stored=lambda *key: stored.get(key)).jobnets["default", "net"]
    assert body["included"] == {"tail": stored["default", "tail"]}
    assert len(mistakes(source)) == 1
    assert len(mistakes(source, stored=lambda *key: None)) == 2


def test_refreshing_includes() -> None:
    tail = BUNDLE.jobnets["acme", "tail"]
    assert json.dumps(refresh_includes(BODY, {"tail": tail}.get)) == json.dumps(BODY)
    longer = {**tail, "jobs": {"x": {"include": "end"}}}
    assert refresh_includes(BODY, {"tail": longer, "end": tail}.get)["included"] == {"end": tail, "tail": longer}
    with pytest.raises(BadInput, match="no jobnet end"):
        refresh_includes(BODY, {"tail": longer}.get)
    with pytest.raises(BadInput, match="cycle"):
        refresh_includes(BODY, {"tail": longer, "end": BODY}.get)
