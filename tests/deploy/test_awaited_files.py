"""When the worker takes a file or folder to have arrived."""

import fnmatch
import glob
import os
import time
from random import Random

import pytest

from jobnet_worker.files import FileWatch
from jobnet_worker.globs import Snapshot
from jobnet_worker.protocol.messages import Watch


def watching(folder, *globs, settle=10):
    watch = FileWatch("a", str(folder))
    watch.watches = {Watch(each, settle * 10**6).key: "mark" for each in globs}
    return lambda now: [os.path.relpath(path, folder) for each in watch.look(now) for path, _, _ in each.files]


def test_a_writer_that_stalls_for_less_than_settle_makes_one_arrival(tmp_path):
    arrived, path = watching(tmp_path, "*.csv"), tmp_path / "a.csv"
    for number, now in enumerate((0, 4, 8)):
        path.write_text("row\n" * number)
        assert arrived(now) == arrived(now + 3.9) == []
    assert arrived(17.9) == []
    assert arrived(18) == ["a.csv"]


@pytest.mark.parametrize(("awaited", "path"), [("*.csv", "a.csv"), ("out", "out/deep/.part")])
def test_nothing_arrives_while_it_is_open_for_writing(tmp_path, awaited, path):
    arrived = watching(tmp_path, awaited)
    (tmp_path / path).parent.mkdir(parents=True, exist_ok=True)
    with open(tmp_path / path, "w"):
        assert arrived(0) == arrived(1000) == []
    with open(tmp_path / path):
        assert arrived(1001) == [path.partition("/")[0]]


def test_a_folder_settles_with_all_that_is_in_it(tmp_path):
    arrived, part = watching(tmp_path, "batch-*"), tmp_path / "batch-1/deep/part"
    part.parent.mkdir(parents=True)
    part.write_text("1")
    assert arrived(0) == []
    part.write_text("12")
    assert arrived(9) == arrived(18) == []
    assert arrived(19) == ["batch-1"]


@pytest.mark.parametrize(("awaited", "found"), [("*", ["a.csv"]), ("**", ["a.csv"]), ("*/", ["done"])])
def test_a_bare_star_means_files_and_a_final_slash_folders(tmp_path, awaited, found):
    (tmp_path / "a.csv").touch()
    (tmp_path / "done").mkdir()
    assert watching(tmp_path, awaited, settle=0)(0) == found


def test_a_file_that_was_there_long_before_the_wait_is_only_watched_for_a_moment(tmp_path, monkeypatch):
    (tmp_path / "old.csv").touch()
    in_an_hour = time.time() + 3600
    monkeypatch.setattr(time, "time", lambda: in_an_hour)
    arrived = watching(tmp_path, "*.csv", settle=300)
    assert arrived(0) == []
    # One that comes later is watched for all its settling, although its server's clock is an hour behind.
    (tmp_path / "new.csv").touch()
    assert arrived(2) == arrived(301) == ["old.csv"]
    assert arrived(302) == ["new.csv", "old.csv"]


def test_globs_match_what_they_do_in_python(tmp_path):
    random, names = Random(1), ["a", "ab", "b.csv", "ab.csv", ".hid", "x]", "é"]
    for _ in range(80):
        *folders, name = random.choices(names, k=random.randint(1, 3))
        folder = tmp_path.joinpath(*(f"{each}d" for each in folders))
        folder.mkdir(parents=True, exist_ok=True)
        (folder / name).touch()
    parts, matched = ["*", "**", "a*", "*.csv", "?", "[ab]*", "*[!v]", ".*", "ad", "..", "b.csv", "x]", "*]", "a*b*"], 0
    for pattern in ("/".join(["ad", *random.choices(parts, k=random.randint(1, 2))]) for _ in range(300)):
        theirs = (os.path.join(tmp_path, each) for each in glob.glob(pattern, root_dir=tmp_path, recursive=True))
        ours = list(filter(os.path.isfile, Snapshot().expand(pattern, str(tmp_path))))
        assert ours == sorted(set(filter(os.path.isfile, theirs))), pattern
        matched += len(ours)
    assert matched > 100


@pytest.mark.parametrize("form", ["order-{}-x.csv", "order-{}-*.csv", "*-{}-x.csv"])
def test_each_of_many_globs_on_one_folder_is_tried_on_its_own_files_only(tmp_path, monkeypatch, form):
    tried, listed, match, scandir = [], [], fnmatch.filter, os.scandir
    for number in range(500):
        (tmp_path / f"order-{number}-x.csv").touch()
    monkeypatch.setattr(fnmatch, "filter", lambda names, part: tried.extend(names) or match(names, part))
    monkeypatch.setattr(os, "scandir", lambda path: listed.append(path) or scandir(path))
    assert len(watching(tmp_path, *map(form.format, range(500)), settle=0)(0)) == 500
    assert len(tried) <= 500 and listed.count(str(tmp_path)) <= 1
