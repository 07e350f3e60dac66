# Closes the books on the last bank day of each month, at 01:00 of the night that follows it.
timezone: Asia/Tokyo
calendars:
  bank: {holidays: JP, categories: [public, bank]}
resources: {ledger-db: 2}
defaults:
  job: {timeout: 2h}
jobnets:
  close-books:
    overlap: hold_one
    late: {start: 15m, end: 9h}
    triggers:
      month-end: {nth_business_day: -1, time: "25:00", calendar: bank}
    jobs:
      sales: &extract {call: "books:extract", params: {journal: sales}, uses: ledger-db, retries: 2, retry_delay: 5m}
      purchases: {<<: *extract, params: {journal: purchases}}
      payroll: {<<: *extract, params: {journal: payroll}}
      balance: {call: "books:balance", after: [sales, purchases, payroll]}
      post: {call: "books:post", after: balance, hold: true, uses: ledger-db}
      report:
        run: echo "Closed $PARAM_MONTH with a profit of $PARAM_PROFIT yen." | tee "out/$PARAM_MONTH/report.txt"
        after: post
