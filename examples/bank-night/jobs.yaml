# A bank's night. The business day runs from 08:00 to 08:00, so 25:00 is 01:00 of the next morning.
timezone: Europe/London
day_starts: "08:00"
calendars:
  bank: {holidays: GB-ENG}
resources: {core-db: 3}
defaults:
  jobnet: {tags: [night], business_dates: once, notify: {to: ops}}
  job: {timeout: 12h}
jobnets:
  # The evening: stop taking work for today, and gather it.
  cut-off:
    triggers:
      evening: {cron: "0 18 * * *", calendar: bank}
    serial: true
    jobs:
      close-tills: &step {run: 'echo "$JOBNET_JOBNET/$JOBNET_JOB for $JOBNET_BUSINESS_DATE"'}
      freeze-accounts: *step
  fx-rates:
    description: If the feed is down, yesterday's rates will do, and the run ends with a warning.
    triggers:
      evening: {cron: "30 18 * * *", calendar: bank}
    jobs:
      fetch: {<<: *step, retries: 2, retry_delay: 10m}
      use-yesterdays: {<<: *step, recovers: fetch}
      publish: {<<: *step, after: fetch}
  clearing-in:
    triggers:
      evening: {cron: "0 19 * * *", calendar: bank}
    serial: true
    jobs:
      download: {<<: *step, retries: 3}
      load: &on-core {<<: *step, uses: core-db}
  atm-journal:
    triggers:
      evening: {cron: "15 19 * * *", calendar: bank}
    serial: true
    jobs: {collect: *step, load: *on-core}
  standing-orders:
    triggers:
      evening: {cron: "0 19 * * *", calendar: bank}
    serial: true
    jobs:
      cut-off: &after-cut-off {wait_for: {jobnet: cut-off}}
      raise: *on-core
  direct-debits:
    triggers:
      evening: {cron: "30 19 * * *", calendar: bank}
    serial: true
    jobs: {cut-off: *after-cut-off, collect: *on-core}
  card-settlement:
    description: The card scheme's file usually comes at 20:30. One that comes after midnight still belongs to this night.
    triggers:
      file: {events: {any: {file: "inbox/cards-*.csv"}}}
    serial: true
    jobs: {check-totals: *step, load: *on-core}

  # The books. Each date is posted once, and never before the date before it.
  posting:
    business_dates: in_order
    priority: 10
    triggers:
      night: {cron: "0 21 * * *", calendar: bank}
    jobs:
      rates: {wait_for: {jobnet: fx-rates}}
      clearing: {wait_for: {jobnet: clearing-in}}
      atms: {wait_for: {jobnet: atm-journal}}
      orders: {wait_for: {jobnet: standing-orders}}
      debits: {wait_for: {jobnet: direct-debits}}
      cards: {wait_for: {jobnet: card-settlement}}
      snapshot: {<<: *on-core, after: [rates, clearing, atms, orders, debits, cards]}
      post: {<<: *on-core, after: snapshot}
      release-locks: {<<: *step, after: post, always: true}
  interest:
    business_dates: in_order
    triggers:
      night: {cron: "0 22 * * *", calendar: bank}
    serial: true
    jobs:
      posting: &after-posting {wait_for: {jobnet: posting}}
      accrue: *on-core
  fees:
    triggers:
      night: {cron: "0 22 * * *", calendar: bank}
    serial: true
    jobs: {posting: *after-posting, charge: *on-core}
  month-end:
    triggers:
      last-bank-day: {nth_business_day: -1, time: "23:00", calendar: bank}
    serial: true
    jobs:
      interest: {wait_for: {jobnet: interest}}
      capitalise: *on-core
      revalue: *on-core
  general-ledger:
    business_dates: in_order
    priority: 10
    triggers:
      night: {cron: "30 23 * * *", calendar: bank}
    jobs:
      interest: {wait_for: {jobnet: interest}}
      fees: {wait_for: {jobnet: fees}}
      month-end: {wait_for: {jobnet: month-end, if_due: true}}
      summarise: {<<: *on-core, after: [interest, fees, month-end]}
      balance: {<<: *step, after: summarise}

  # What follows from the books.
  payments-out:
    description: Nothing leaves the bank until two members of treasury have approved it.
    tags: [night, payments]
    deadline: {at: "29:00", calendar: bank}
    priority: 10
    triggers:
      books-closed: {events: {any: {jobnet: general-ledger}}}
    serial: true
    jobs:
      build: *on-core
      send: {<<: *step, hold: {by: treasury, count: 2}}
  statements:
    triggers:
      month-closed: {events: {any: {jobnet: month-end}}}
    serial: true
    jobs: {render: *step, mail: *step}
  sanctions-screening:
    triggers:
      posted: {events: {any: {jobnet: posting}}}
    jobs: {screen: *step}
  reconciliation:
    triggers:
      night: {cron: "0 1 * * *", calendar: bank}
    serial: true
    jobs:
      ledger: &after-ledger {wait_for: {jobnet: general-ledger}}
      match: *step
  liquidity-report:
    deadline: "30:00"
    triggers:
      night: {cron: "0 2 * * *", calendar: bank}
    serial: true
    jobs:
      reconciliation: {wait_for: {jobnet: reconciliation}}
      compile: *step
      file: {<<: *step, retries: 3}
  warehouse:
    priority: -10
    triggers:
      night: {cron: "30 2 * * *", calendar: bank}
    serial: true
    jobs: {ledger: *after-ledger, extract: *on-core, load: *step}
  backup:
    triggers:
      night: {cron: "0 3 * * *", calendar: bank}
    serial: true
    jobs: {ledger: *after-ledger, dump: *on-core}
  open-for-business:
    deadline: "31:00"
    priority: 10
    triggers:
      morning: {cron: "0 6 * * *", calendar: bank}
    serial: true
    jobs:
      backup: {wait_for: {jobnet: backup}}
      roll-date: *on-core
      unfreeze-accounts: *step
