# Thursday's night goes wrong and is repaired. Friday's is the month's end, and goes well.
nodes: {batch-1: {jobnets: 3, jobs: 4}, batch-2: {jobnets: 3, jobs: 4}}
jobs:
  fx-rates/fetch: {takes: 1m, ends: [error, error, error, finished]}
  posting/post: {takes: [20m, 50m], ends: [error, finished]}
  interest/accrue: {takes: 30m}
  month-end/capitalise: {takes: 40m}
  "*/*": {takes: 10m}
script:
  - {at: 2027-07-30 00:40, file: inbox/cards-0729.csv}
  - {at: 2027-07-30 02:00, rerun: posting}
  - {at: 2027-07-30 02:05, override: warehouse, date: 2027-07-29, skip: true}
  - {at: 2027-07-30 04:30, release: payments-out/send}
  - {at: 2027-07-30 20:30, file: inbox/cards-0730.csv}
  - {at: 2027-07-31 01:00, release: payments-out/send}
