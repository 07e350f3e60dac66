# Every web server reports the whole cluster, so the rules take the max over instances.
groups:
  - name: jobnet
    rules:
      - alert: JobnetMetricsAbsent
        expr: absent(jobnet_leader_silence_seconds)
        for: 3m
        labels: {severity: critical}
        annotations:
          summary: No web server gives metrics. They or the database are down, or the token is revoked.
      - alert: JobnetNoLeader
        expr: min(jobnet_leader_silence_seconds) > 30
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: No scheduler is making progress, so nothing starts.
      - alert: JobnetStandingStill
        expr: max(jobnet_standing_still) == 1
        labels: {severity: critical}
        annotations:
          summary: The database has gone back or is a copy, so nothing starts. Run `jobnet recover`.
      - alert: JobnetFiringsMissed
        expr: max by (tenant, reason) (increase(jobnet_firings_missed_total[15m])) > 0
        labels: {severity: warning}
        annotations:
          summary: "Tenant {{ $labels.tenant }} missed firings: {{ $labels.reason }}."
      - alert: JobnetShortOfSlots
        expr: max by (group) (jobnet_slots_lacking) > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "Work for group {{ $labels.group }} has been waiting for a node for 15 minutes."
      - alert: JobnetStartsLate
        expr: histogram_quantile(0.9, max by (le) (rate(jobnet_start_lag_seconds_bucket[15m]))) > 60
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: More than one run in ten starts over a minute late.
      - alert: JobnetTriggerBroken
        expr: max(jobnet_triggers_broken) > 0
        labels: {severity: warning}
        annotations:
          summary: A trigger is set aside and does not fire. `jobnet status` names it.
      - alert: JobnetAlertsUnsent
        expr: max(jobnet_alerts_unsent) > 0
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: A channel does not take jobnet's own alerts.
