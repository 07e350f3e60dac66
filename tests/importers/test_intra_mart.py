"""What becomes of intra-mart's records, and of files that are broken."""

import random
import re
from datetime import datetime
from pathlib import Path

import pytest
import yaml
from typer.testing import CliRunner

from jobnet.cli import app
from jobnet.definitions.importers.intra_mart import elements, jobnets
from jobnet.definitions.importers.intra_mart.templates import Command, Url
from jobnet.definitions.reader import Text
from jobnet.errors import BadInput
from jobnet.simulation import simulate
from tests.importers.intra_mart_files import (
    STARTED,
    export,
    imported,
    job,
    jobnet,
    jobnets_of,
    params,
    record,
    tags,
    trigger,
)

SAMPLE = Path(__file__).with_name("intra_mart.xml")
BUSINESS_DAY = tags(business_day=tags(calendar_id="JPN_CAL", hours=[8, 17], minutes=30))


def cli(*arguments, **options):
    return CliRunner().invoke(app, ["import", "intra-mart", *map(str, arguments)], **options)


def runs(text, begins="2027-01-01", until="2028-01-01"):
    """Returns the scheduled times of a simulation, in Tokyo."""
    found = simulate(Text(text), begins, until)
    return [f"{datetime.fromisoformat(str(each.scheduled_at)):%m-%d %H:%M}" for each in found]


def test_the_command_prints_a_whole_jobnet():
    result = cli(SAMPLE, "--command", "./run {id}", "--timezone", "Europe/Paris")
    assert (result.exit_code, result.stderr) == (0, "")
    assert yaml.safe_load(result.stdout) == yaml.safe_load("""
        timezone: Europe/Paris
        jobnets:
          close-books:
            description: |-
              Close the books
              Sums & sends
              intra-mart jobnet close-books
              Category: accounts > night (夜間)
            tags: [accounts, night]
            overlap: wait
            serial: true
            triggers:
              weekdays:
                description: "Mondays and Fridays\\nintra-mart trigger weekdays"
                datetime: {weekdays: [mon, fri], hours: [22], minutes: [30]}
                timezone: Asia/Tokyo
                begins: "2027-01-01T00:00:00+09:00"
            jobs:
              sum-sales:
                description: "売上集計\\nintra-mart job sum-sales\\nJAVA com.example.SumSales\\nCategory: sales"
                run: ./run 'sum-sales'
                params: {days: "007"}
              send-report:
                description: "intra-mart job send-report\\nSCRIPT reports/send"
                run: ./run 'send-report'
    """)


def test_a_loss_is_on_standard_error_and_in_a_comment_with_exit_code_1():
    result = cli("-", "--url", "http://127.0.0.1/{id}", input=export(job(), jobnet(), trigger(BUSINESS_DAY)))
    said = "standard input:4: trigger t: business-day: the calendar 'JPN_CAL' is not in the file"
    assert result.exit_code == 1
    assert said in result.stderr and f"# Not carried: {said}" in result.stdout


@pytest.mark.parametrize("options", [[], ["--command", "run {id}", "--url", "http://127.0.0.1/{id}"]])
def test_one_way_to_run_a_job_is_needed(options):
    assert "either --command or --url" in str(cli(SAMPLE, *options).exception)


@pytest.mark.parametrize(
    ("times", "expected"),
    [
        (tags(datetime=tags(months=[0, 11], days_of_month=31, hours=6, minutes=5)), ["01-31 06:05", "12-31 06:05"]),
        (
            tags(datetime=tags(months=1, days_of_week=1, hours=0, minutes=0)),
            ["02-07 00:00", "02-14 00:00", "02-21 00:00", "02-28 00:00"],
        ),
        (tags(datetime=tags(days_of_month=13, days_of_week=6, hours=9, minutes=0)), ["08-13 09:00"]),
        (tags(datetime=tags(months=2, days_of_month=1, hours=4)), [f"03-01 04:{minute:02}" for minute in range(60)]),
        (tags(datetime=tags(months=2, days_of_month=1, minutes=7)), [f"03-01 {hour:02}:07" for hour in range(24)]),
        (tags(datetime=tags(time_zone="UTC", months=6, days_of_month=1, hours=20, minutes=0)), ["07-02 05:00"]),
        (tags(datetime=tags(years=2028, hours=9, minutes=0)), []),
        (
            tags(end_date="2027-01-02T12:00:00.000+09:00", datetime=tags(hours=9, minutes=0)),
            ["01-01 09:00", "01-02 09:00"],
        ),
        (tags(repeat=tags(count=1)), ["01-01 00:00"]),
        (tags(repeat=tags(count=3, interval=600)), ["01-01 00:00", "01-01 00:10", "01-01 00:20"]),
        (tags(repeat=tags(interval=200 * 86400)), ["01-01 00:00", "07-20 00:00"]),
    ],
)
def test_a_trigger_fires_when_intra_marts_would(times, expected):
    draft = imported(export(job(), jobnet(), trigger(times)))
    assert (runs(draft.text()), draft.notes) == (expected, [])


def test_repeats_that_intra_mart_has_made_are_not_made_again():
    text = imported(export(job(), jobnet(), trigger(tags(repeat=tags(count=3, interval=86400))))).text()
    assert runs(text, begins="2027-01-02 12:00") == ["01-03 00:00"]
    assert runs(imported(export(job(), jobnet(), trigger(tags(repeat=tags(count=1))))).text(), "2027-01-02") == []


def test_a_trigger_that_is_off_stays_off():
    draft = imported(export(job(), jobnet(), trigger(head=STARTED.replace("true", "false"))))
    assert (runs(draft.text()), draft.has_losses) == ([], False)


@pytest.mark.parametrize(
    ("times", "first"),
    [
        (BUSINESS_DAY, ["01-04 08:30", "01-04 17:30"]),
        (tags(business_day=tags(calendar_id="JPN_CAL", minutes=5)), [f"01-04 {hour:02}:05" for hour in range(24)]),
    ],
)
def test_business_days_fire_once_their_calendar_is_filled_in(times, first):
    text = imported(export(job(), jobnet(), trigger(times))).text()
    assert runs(text) == []
    filled = text.replace("weekend: [sat, sun]", "holidays: JP").replace("enabled: false", "enabled: true")
    assert runs(filled, until="2027-01-05") == first


@pytest.mark.parametrize(
    ("extra", "said"),
    [
        (trigger(BUSINESS_DAY, "u"), "trigger u: business-day: the calendar 'JPN_CAL' is not in the file"),
        (record("trigger", "t", tags(start_point="j")), "trigger t: start-point: "),
        (record("trigger", "t", tags(end_date="2027-05-01+09:00")), "trigger t: end-date: expected a time"),
        (record("trigger", "t", tags(enable="yes")), "trigger t: enable: expected true or false"),
        (trigger(key="u", head=tags(enable="true")), "trigger u: start-date: it is missing"),
        (trigger(tags(datetime=tags(seconds=5)), "u"), "trigger u: seconds: this element is unknown"),
        (trigger(tags(datetime=tags(months=12)), "u"), "months: expected a whole number from 0 to 11, found '12'"),
        (trigger(tags(datetime=tags(days_of_week=0)), "u"), "days-of-week: expected a whole number from 1 to 7"),
        (trigger(tags(datetime=tags(hours="")), "u"), "hours: expected a whole number"),
        (
            trigger(tags(datetime=tags(months=3, days_of_month=31)), "u"),
            "datetime: the trigger is left out: it names an impossible date",
        ),
        (trigger(tags(datetime=tags(time_zone="JST")), "u"), "unknown time zone 'JST'"),
        (trigger(tags(repeat=tags(count=2)), "u"), "it needs an interval"),
        (trigger(tags(repeat=tags(count=1), datetime=""), "u"), "more than one schedule"),
        (trigger("", "u"), "trigger u: it is left out, since it has no repeat"),
        (trigger(key=""), "trigger: it has no id"),
        (tags(triggers=trigger(key="u")), "triggers: this element is unknown"),
        (record("jobnet", "n", tags(parallel="")), "jobnet n: parallel: this element is unknown"),
        (record("jobnet", "n", "soon"), "jobnet n: the text 'soon' is unknown"),
        ('<jobnet id="n" paused="true"/>', "jobnet n: the attribute paused is unknown"),
        (record("jobnet", "n", mode="delete"), "jobnet n: update-mode: 'delete' is unknown"),
        (jobnet(jobs=["j", "gone"]), "jobnet n: job-id: the files have no job 'gone'"),
        (job(inside=tags(retry=3)), "job-detail j: retry: this element is unknown"),
        (job(inside=params(**{"a b": 1})), "job-detail j: parameter: the parameter name 'a b'"),
        (job(inside=params(**{"a.b": 1, "A_b": 2})), "A_b and a.b would both be PARAM_A_B"),
    ],
)
def test_what_could_change_a_run_is_named_and_disables_only_its_jobnet(extra, said):
    others = job("k"), jobnet("other", jobs=["k"]), trigger(key="o", of="other")
    draft = imported(export(job(), jobnet(), trigger(), *others), export(extra))
    assert draft.has_losses and said in draft.text()
    assert any(said in note and re.match(r"[ab]\.xml:\d: ", note) for note in draft.notes)
    enabled = {
        name: {each.get("enabled") for each in net["triggers"].values()} for name, net in jobnets_of(draft).items()
    }
    assert enabled == {"n": {False}, "other": {None}}


@pytest.mark.parametrize(
    ("extra", "said"),
    [
        (record("jobnet", "n", '<localize locale="ja"><icon/></localize>'), "jobnet n: icon: this element is unknown"),
        (record("job-category", "c", tags(colour="red")), "job-category c: colour: this element is unknown"),
        (job("spare"), "job-detail spare: it is left out, since no jobnet has it"),
        (jobnet("empty", jobs=[]), "jobnet empty: it is left out, since its jobs are missing"),
        (trigger(key="u", of="gone"), "trigger u: jobnet-id: the files have no jobnet 'gone'"),
        (record("monitor", "m"), "monitor m: this element is unknown"),
    ],
)
def test_what_changes_no_run_is_named_and_disables_nothing(extra, said):
    draft = imported(export(job(), jobnet(), trigger(), extra))
    assert draft.has_losses and any(said in note for note in draft.notes) and said in draft.text()
    assert runs(draft.text(), until="2027-01-02") == ["01-01 09:00"]


def localized(locale, **texts):
    return f'<localize locale="{locale}">{tags(**texts)}</localize>'


@pytest.mark.parametrize(
    ("mode", "overlap", "values", "texts"),
    [
        (None, "wait", {"a": "1", "b": "new"}, ["新", "New", "説明"]),
        ("merge", "wait", {"a": "1", "b": "new"}, ["新", "New", "説明"]),
        ("replace", "allow", {"b": "new"}, ["新", "New"]),
        ("revive", "wait", {"a": "1", "b": "2"}, ["旧", "New", "説明"]),
    ],
)
def test_records_are_merged_by_their_update_mode(mode, overlap, values, texts):
    first = jobnet(inside=tags(disallowConcurrent="true") + params(a=1, b=2))
    japanese = record("jobnet", "n", localized("ja", name="旧", description="説明"))
    later = jobnet(inside=params(b="new") + localized("ja", name="新") + localized("en", name="New"), mode=mode)
    net = jobnets_of(imported(export(japanese), export(job(), first), export(later)))["n"]
    assert (net["overlap"], net["params"], net["description"].split("\n")[:-1]) == (overlap, values, texts)


def test_a_later_file_replaces_a_list_of_jobs_and_a_triggers_times():
    later = export(jobnet(jobs=["k", "j", "k"]), record("trigger", "t", tags(repeat=tags(count=1))))
    draft = imported(export(job(), job("k"), jobnet(), trigger()), later)
    jobs = {name: each["run"] for name, each in jobnets_of(draft)["n"]["jobs"].items()}
    assert list(jobs.items()) == [("k", "./run 'k'"), ("j", "./run 'j'"), ("k-2", "./run 'k'")]
    assert (runs(draft.text()), draft.notes) == (["01-01 00:00"], [])


def test_names_and_tags_are_mapped_without_collisions():
    ids = ["a b", "a・b", "a-b", "x" * 200, "x" * 201]
    loop = record("jobnet-category", "a b", tags(parent_id="a b"))
    found = jobnets_of(imported(export(job(), loop, *(jobnet(each, tags(category_id=each)) for each in ids))))
    assert list(found)[:3] == ["a-b-2", "a-b-3", "a-b"]
    assert [net["description"].split("\n")[0] for net in found.values()] == [
        f"intra-mart jobnet {each}" for each in ids
    ]
    assert [net["tags"] for net in found.values()] == [[name] for name in found]


@pytest.mark.parametrize(
    ("data", "said"),
    [
        (export(job(), jobnet())[:-30], "3: the file is cut off"),
        (b"", "1: the file is cut off"),
        (export(job(), "<a></b>"), "3: this is not valid XML in UTF-8: mismatched tag"),
        (export(job(), job("売上")).decode().encode("cp932"), "3: this is not valid XML in UTF-8"),
        (b'<?xml version="1.0" encoding="Shift_JIS"?>' + export(), "1: its encoding cannot be read"),
        (export(job(), "<a>" * 100_000), "3: the elements are nested more than 32 deep"),
        (b'\n<!DOCTYPE root [<!ENTITY a "aa">]>' + export(job("&a;")), "2: a DOCTYPE is refused"),
        (b'<!DOCTYPE root SYSTEM "absent.dtd">' + export(), "1: a DOCTYPE is refused"),
        (export(job("&a;")), "2: this is not valid XML in UTF-8: undefined entity"),
        (b'<root xmlns="urn:menus"/>', "1: this is no file of intra-mart's job scheduler"),
        (export(job(), jobnet(jobs=["j"] * 10_001)), "3: jobnet n: a jobnet may have 10,000 jobs at most"),
        (
            export(
                jobnet(inside=tags(category_id=0)),
                *(record("jobnet-category", each, tags(parent_id=each + 1)) for each in range(40)),
            ),
            "2: jobnet n: its categories are nested more than 32 deep",
        ),
        (
            export(job(inside=params(a="x" * 60_000)), jobnet(jobs=["j"] * 9_000)),
            f"3: jobnet n: the import is over the limit of {jobnets.MAX_CHARACTERS:,} characters",
        ),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_broken_input_is_refused_with_its_line(data, said):
    with pytest.raises(BadInput, match=re.escape(f"a.xml:{said}")):
        imported(data)


def test_the_files_share_the_limit_on_elements(monkeypatch):
    monkeypatch.setattr(elements, "MAX_ELEMENTS", 9)
    with pytest.raises(BadInput, match=r"b\.xml:3: the input is over the limit of 9 elements"):
        imported(export(job()), export(job(), job()))


@pytest.mark.parametrize("seed", range(2))
def test_any_input_gives_a_clear_error_or_a_file_that_passes_check(seed):
    draw = random.Random(seed)
    more = [
        trigger(BUSINESS_DAY, "b", "close-books"),
        trigger(tags(repeat=tags(count=2, interval=9)), "r", "close-books"),
    ]
    pieces = re.split(r"(<[^>]*>)", SAMPLE.read_text().replace("</root>", "".join(more) + "</root>"))
    texts = ["", "0", "-1", "31", "9" * 10, "null", "..", "&#10;#: x", "&#x85;&#x2028;a", " \n\tb\n", "é" * 300, "_"]
    texts += ["1900-01-01T00:00:00+14:00", "2999-12-31T23:59:59.999-12:00", "2027-01-01T09:00", "close-books", "night"]
    outcomes = set()
    for _ in range(60):
        changed = list(pieces)
        for _ in range(draw.randint(1, 4)):
            index = draw.randrange(3, len(changed) - 3)
            if changed[index].strip() and index % 2 == 0:
                changed[index] = draw.choice(texts)
            elif '="' in changed[index]:
                changed[index] = re.sub('"[^"]*"', f'"{draw.choice(texts)}"', changed[index])
            elif draw.random() < 0.1:
                changed[index] = draw.choice(pieces)
            else:
                name = draw.choice(re.findall(r"</([\w-]+)>", "".join(pieces)))
                changed[index] += tags(**{name: draw.choice(texts)})
        template = draw.choice([Command('run "{id}"'), Url("http://127.0.0.1/{id}")])
        try:
            outcomes.add(bool(imported("".join(changed).encode(), template=template).names))
        except BadInput as error:
            assert re.fullmatch(r"a\.xml:\d+: .+", str(error))
            outcomes.add("refused")
    assert outcomes >= {True, "refused"}
