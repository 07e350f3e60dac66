"""Definitions that several tests read."""

from typing import Any

import pytest

from jobnet.definitions.compiled import Definition
from jobnet.definitions.compiler import compile_body
from jobnet.definitions.reader import DefinitionError, Source, Text, read

EVERYTHING = """\
tenant: acme
timezone: Asia/Tokyo
x-retrying: &retrying {retries: 2, retry_delay: 30s, backoff: 1.5}
resources: {ledger-db: 2}
calendars:
  bank: {holidays: JP, categories: [public, bank], closed: [2027-08-13], weekend: [Sat, sunday]}
defaults:
  jobnet: {priority: 3}
  trigger: {start_within: 2h}
  job: {timeout: 1h, env: {STAGE: live}}
jobnets:
  月次:
    description: Closes the books
    overlap: Skip
    params: {region: east, month: 08, dry: no, version: 1.10}
    late: {start: 10m, end: 2h}
    notify: {to: ops, when: [error, held]}
    triggers:
      month-end: {nth_business_day: -1, time: 22:00, calendar: bank}
      daily: {business_day: ["9:00", "25:00"], calendar: {holidays: XNYS}, jitter: 5m, coalesce: yes}
      payday: {cron: "0 9 25 * *", calendar: bank, if_closed: previous, shift: -2}
      legacy: {quartz: "0 0 2 ? * 2-6", enabled: false}
      fields: {datetime: {months: [1, jul], weekdays: mon, hours: 0, minutes: [0, 30]}}
      once: {at: 2027-08-02 09:00, params: {region: west}}
      poll: {every: 10m, count: 3, begins: 2027-08-02, exclude: 22:00-06:00}
      stale: {since_success: 1 month, time: "06:30"}
      fed: {events: {all: [{signal: rates}, {file: /in/*.csv, agent: a}, {jobnet: tail}]}}
    jobs:
      extract: {run: ./extract.sh, <<: *retrying, warn_codes: 3, uses: ledger-db, shell: /bin/bash}
      load: {call: "books.jobs:load", after: extract, env: {KEY: {secret: db}, PORT: 5432}}
      sum: {task: books.sum, args: [3, "3", 1.5, true, null, 22:00, no, 08, "1e3"], kwargs: {n: {deep: [1]}}}
      ping: {http: "https://example.com/done", after: [load, sum], when: {error: wait}, offset: 2h}
      post: {http: {url: "https://example.com/x", json: {n: 1}}, headers: {Authorization: {secret: api}}}
      feed: {wait_for: {file: "/in/{business_date:%Y%m%d}.csv"}}
      wrap-up: {include: tail, after: ping, agent: b, params: {depth: deep}}
      list: {run: [ls, -l, 1], stdin: "a\\nb \\n", hold: true, restart: false}
    plans:
      summer: {begins: 2027-07-01, ends: 2027-08-31, overlap: allow, max_runs: 2}
  tail:
    serial: true
    params: {depth: shallow, mode: tail}
    jobs:
      first: {run: one, params: {mode: job, own: kept}}
      second: {run: two, agent: c}
"""


def compiled(source: Source, name: str = "net", tenant: str = "default") -> Definition:
    return compile_body(read([source]).jobnets[tenant, name])


def jobnet(**keys: Any) -> dict[str, Any]:
    return {"jobnets": {"net": {"jobs": {"main": {"run": "work"}}, **keys}}}


def mistakes(source: Source, **options: Any) -> list[str]:
    with pytest.raises(DefinitionError) as caught:
        read([source], **options)
    return str(caught.value).splitlines()


def yaml(content: str) -> Text:
    return Text(content, "f.yaml")
