"""`jobnet import intra-mart` of jobnets that each have two jobs and a trigger, at one size and at a quarter of it."""

import time

from benchmarks.scale import part
from benchmarks.workloads import Figures
from jobnet.definitions.importers.intra_mart.elements import NAMESPACE
from jobnet.definitions.importers.intra_mart.jobnets import import_intra_mart
from jobnet.definitions.importers.intra_mart.templates import Command

RECORDS = 10_000
RECORDS_EACH = 4


def export_of(jobnets: int) -> bytes:
    records = []
    for number in range(jobnets):
        name = f'<localize locale="ja"><name>集計 {number}</name></localize>'
        records += [
            f'<job-detail id="{step}-{number}">{name}<job-type>JAVA</job-type><job-path>com.example.Job</job-path>'
            f'<parameter key="branch">{number}</parameter></job-detail>'
            for step in ("sum", "send")
        ]
        records += [
            f'<jobnet id="net-{number}">{name}<category-id>branch-{number % 50}</category-id><serialize>'
            f"<job-id>sum-{number}</job-id><job-id>send-{number}</job-id></serialize></jobnet>",
            f'<trigger id="night-{number}"><jobnet-id>net-{number}</jobnet-id><enable>true</enable>'
            "<start-date>2027-01-01T00:00:00.000+09:00</start-date>"
            f"<datetime><hours>{number // 60 % 24}</hours><minutes>{number % 60}</minutes></datetime></trigger>",
        ]
    wrapped = "".join(f"<im-job-scheduler-data>{each}</im-job-scheduler-data>\n" for each in records)
    return f'<root xmlns="{NAMESPACE}">\n{wrapped}</root>'.encode()


def seconds_for(jobnets: int) -> float:
    files = [("export.xml", export_of(jobnets))]
    began = time.perf_counter()
    draft = import_intra_mart(files, timezone="Asia/Tokyo", template=Command("./run-job {id}"))
    draft.text()
    took = time.perf_counter() - began
    if len(draft.names) != jobnets or draft.notes:
        raise RuntimeError(f"{len(draft.names)} of {jobnets} jobnets were imported, with the notes {draft.notes[:3]}")
    return took


def measure(size: float) -> Figures:
    quarter = part(RECORDS // RECORDS_EACH // 4, size)
    small, full = seconds_for(quarter), seconds_for(4 * quarter)
    return {"count": 4 * quarter * RECORDS_EACH, "import_s": full, "growth_ratio": full / small / 4}
