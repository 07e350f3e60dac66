# What the first release stored. A `run` line is how long the job takes and how it ends, as in tests/stored.
tenant: default
timezone: Europe/Paris
resources: {ledger: 1}
calendars:
  bank: {holidays: FR, closed: [2027-08-04]}
jobnets:
  nightly:
    description: Clôture ✓
    params: {region: east}
    notify: {to: [ops, unbound], when: [error, warning]}
    late: {start: 10m, end: 2h}
    triggers:
      night: {cron: "0 2 * * *", jitter: 2m}
    jobs:
      extract: {run: 5m, env: {PASSWORD: {secret: ledger}}, timeout: 1h}
      load: {run: 5m warning, after: extract}
      once: {run: 1m, reschedule: false}
  failing:
    notify: {to: ops}
    jobs:
      first: {run: 1m}
      second: {run: 1m error, after: first}
      third: {run: 1m, after: second}
  held:
    params: {n: ""}
    jobs:
      prepare: {run: 1m}
      approve: {run: 1m, after: prepare, hold: true}
  listening:
    jobs:
      go: {wait_for: {signal: go}, timeout: 1d}
      then: {run: 1m, after: go}
  retrying:
    jobs:
      main: {run: 1m error, retries: 2, retry_delay: 1h}
  running:
    overlap: allow
    jobs:
      main: {run: 3h, uses: ledger}
  nested:
    jobs:
      inner: {include: held, params: {n: inner}}
      later: {run: 1m, offset: 2h}
  suspended:
    serial: true
    jobs:
      first: {run: 1m}
      second: {run: 1m}
  backfilled:
    triggers:
      daily: {cron: "0 6 * * *", ends: 2027-07-30}
    jobs:
      main: {run: 1m, hold: true}
  paired:
    triggers:
      both: {events: {all: [{signal: left}, {signal: right}]}}
    jobs:
      main: {run: 1m}
  files:
    triggers:
      arrival: {events: {any: [{file: /in/*.csv}]}}
    jobs:
      main: {run: 1m}
  counted:
    triggers:
      thrice: {every: 2d, count: 3}
    jobs:
      main: {run: 1m}
  fresh:
    triggers:
      stale: {since_success: 30 hours, exclude: []}
    jobs:
      main: {run: 1m}
  late-night:
    triggers:
      close: {business_day: "25:00", calendar: bank, begins: 2027-07-29, ends: 2027-08-31}
    jobs:
      main: {run: 1m}
  planned:
    triggers:
      usual: {business_day: "25:00"}
    jobs:
      main: {run: 1m}
    plans:
      summer:
        begins: 2027-08-04
        ends: 2027-08-05
        triggers:
          noon: {cron: "0 12 * * *"}
  paused:
    triggers:
      daily: {cron: "0 15 * * *"}
    jobs:
      main: {run: 1m}
  half-paused:
    triggers:
      early: {cron: "0 14 * * *"}
      late: {cron: "0 16 * * *"}
    jobs:
      main: {run: 1m}
  kinds:
    triggers:
      quartz: {quartz: "0 0 2 L * ? 2028"}
      month-end: {nth_business_day: -1, time: "22:00", calendar: bank, enabled: false}
      fields: {datetime: {months: 12, days: 25, hours: 0}, calendar: bank, if_closed: next, shift: 1}
      once: {at: 2028-01-01 09:00, params: {a: b}}
    params: {a: ""}
    jobs:
      call: {call: "books.jobs:load", cwd: /srv}
      task: {task: shop.tasks.price, args: [1, "2"], kwargs: {batch: 500}, idempotent: true}
      http: {http: "https://example.com/ping", json: {a: 1}, queueless: true}
      list: {run: [echo, a b], warn_codes: [3], stdin: text, after: call, when: {error: wait}}
---
tenant: birch
timezone: Asia/Tokyo
jobnets:
  nightly:
    triggers:
      night: {cron: "0 23 * * *"}
    jobs:
      main: {run: 1m}
