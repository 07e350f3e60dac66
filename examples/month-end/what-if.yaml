# A slow night: the first extract of sales fails, and the approval comes on Monday.
nodes: {batch: {jobnets: 2, jobs: 4}}
jobs:
  close-books/sales: {takes: [10m, 40m], ends: [error, finished]}
  close-books/purchases: {takes: 30m}
  close-books/payroll: {takes: 20m}
  "*/*": {takes: 5m}
script:
  - {at: 2027-08-02 09:30, release: close-books/post}
  - {at: 2027-09-01 09:00, release: close-books/post}
