"""Writes small intra-mart files, and imports them."""

import yaml

from jobnet.definitions.importers.intra_mart.elements import NAMESPACE
from jobnet.definitions.importers.intra_mart.jobnets import import_intra_mart
from jobnet.definitions.importers.intra_mart.templates import Command
from jobnet.definitions.reader import Text, read

STARTED = "<enable>true</enable><start-date>2027-01-01T00:00:00.000+09:00</start-date>"


def tags(**values):
    """Returns an element for each value, or for each item of a list, with `-` for `_` in its name."""
    lists = {name.replace("_", "-"): each if isinstance(each, list) else [each] for name, each in values.items()}
    return "".join(f"<{name}>{value}</{name}>" for name, each in lists.items() for value in each)


def record(kind, key, inside="", mode=None):
    return f'<{kind} id="{key}"' + (f' update-mode="{mode}"' if mode else "") + f">{inside}</{kind}>"


def job(key="j", inside="", mode=None):
    return record("job-detail", key, inside, mode)


def jobnet(key="n", inside="", jobs=("j",), mode=None):
    return record("jobnet", key, inside + tags(serialize=tags(job_id=list(jobs))), mode)


def trigger(inside="<datetime><hours>9</hours><minutes>0</minutes></datetime>", key="t", of="n", head=STARTED):
    return record("trigger", key, tags(jobnet_id=of) + head + inside)


def params(**values):
    return "".join(f'<parameter key="{key}">{value}</parameter>' for key, value in values.items())


def export(*records):
    """Returns a file whose first record is on line 2, and each other on the next."""
    wrapped = "".join(f"<im-job-scheduler-data>{each}</im-job-scheduler-data>\n" for each in records)
    return f'<root xmlns="{NAMESPACE}">\n{wrapped}</root>'.encode()


def imported(*files, template=None):
    """Returns the draft of these files, having had its text checked."""
    named = [(f"{'abcdef'[index]}.xml", data) for index, data in enumerate(files)]
    draft = import_intra_mart(named, timezone="Asia/Tokyo", template=template or Command("./run {id}"))
    if draft.names:
        assert {name for _, name in read([Text(draft.text())]).jobnets} == draft.names
    return draft


def jobnets_of(draft):
    return yaml.safe_load(draft.text())["jobnets"]
