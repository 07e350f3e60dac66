# Build a CSV of orders, total each region in parallel, and write a report.
jobnets:
  sales-report:
    description: Totals the day's orders by region
    params: {orders: 50000}
    triggers:
      often: {every: 10s}
    jobs:
      build: {call: "sales:build"}
      east: {call: "sales:total", params: {region: east}, after: build}
      west: {call: "sales:total", params: {region: west}, after: build}
      report:
        after: [east, west]
        run: |
          {
            echo "Sales on $JOBNET_BUSINESS_DATE, from $PARAM_ORDERS orders"
            echo "east  $PARAM_EAST"
            echo "west  $PARAM_WEST"
          } | tee report.txt
