# What the second release stored. A `run` line is how long the job takes, and `write.py` says which attempts failed.
timezone: Europe/Paris
jobnets:
  once:
    business_dates: once
    jobs: &two
      post: {run: 1m}
      report: {run: 1m, after: post}
  once-locked:
    business_dates: once
    lock: "{customer}"
    params: {customer: a}
    jobs: *two
  once-twice-a-day:
    business_dates: once
    triggers:
      tries: {cron: "0 11,13 * * *", begins: 2027-08-02}
    jobs: &one
      post: {run: 1m}
  any-locked:
    business_dates: any
    lock: "{customer}"
    params: {customer: a}
    jobs: *one

  ordered-failed: &ordered
    business_dates: in_order
    triggers:
      night: {cron: "0 22 * * *"}
    jobs: *two
  ordered-half-done: *ordered
  ordered-unknown: *ordered
  ordered-pruned: *ordered
  ordered-waived: *ordered
  ordered-paused: *ordered
  ordered-locked:
    business_dates: in_order
    lock: "{customer}"
    params: {customer: a}
    triggers:
      a: {cron: "0 22 * * *", params: {customer: a}}
      b: {cron: "0 22 * * *", params: {customer: b}}
    jobs: *one

  source:
    triggers:
      morning: {cron: "0 6 * * *"}
    jobs: *one
  month-end:
    triggers:
      last: {cron: "0 6 31 * *"}
    jobs: *one
  follower:
    overlap: allow
    jobs:
      input: {wait_for: {jobnet: source}, timeout: 1d}
  follower-within:
    jobs:
      recent: {wait_for: {jobnet: source, within: 6h}, timeout: 1d}
      older: {wait_for: {jobnet: source, within: 2d}, timeout: 1d}
  follower-if-due:
    overlap: allow
    jobs:
      daily: {wait_for: {jobnet: source, if_due: true}, timeout: 1d}
      monthly: {wait_for: {jobnet: month-end, if_due: true}, timeout: 1d}
  follower-of-waived:
    jobs:
      input: {wait_for: {jobnet: ordered-waived}, timeout: 1d}
  follower-of-overridden:
    jobs:
      input: {wait_for: {jobnet: overridden}, timeout: 1d}

  overridden:
    business_dates: in_order
    triggers:
      night: {cron: "0 20 * * *", begins: 2027-07-31}
    jobs: *two
  maintained:
    triggers:
      evening: {cron: "0 18 * * *", begins: 2027-08-02}
    jobs: *one
  scheduled:
    lock: "{customer}"
    params: {customer: ""}
    jobs: *one
  delayed:
    params: {n: ""}
    jobs: *one
  files:
    triggers:
      arrival: {events: {any: [{file: /in/*.csv}]}}
    jobs: *one
  paused:
    triggers:
      daily: {cron: "0 15 * * *"}
    jobs: *one
  opening: &opening
    deadline: "14:00"
    notify: {to: ops, when: [late]}
    triggers:
      dawn: {cron: "0 5 * * *", begins: 2027-07-31}
    jobs: *one
  closing: *opening
  backfilled:
    business_dates: once
    triggers:
      daily: {cron: "0 6 * * *", ends: 2027-07-28}
    jobs:
      post: {run: 20m}
  fanned:
    jobs:
      list: {run: 1m}
      load: {run: 10m, after: list, for_each: customers, max_parallel: 2}
      total: {run: 1m, after: load}
  held:
    jobs:
      prepare: {run: 1m}
      approve: {run: 1m, after: prepare, hold: true}
