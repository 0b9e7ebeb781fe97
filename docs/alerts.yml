# Example Prometheus rules, for a scrape job named ravi.
groups:
  - name: ravi
    rules:
      - alert: RaviDown
        expr: up{job="ravi"} == 0 or ravi_store_up == 0
        for: 2m
        annotations:
          summary: The runner is down, or cannot write to its store.
      - alert: RaviIntakeDown
        expr: ravi_intake_up == 0
        for: 5m
        annotations:
          summary: "No events are being taken on {{ $labels.topic }}."
      - alert: RaviAlertsUndelivered
        expr: ravi_alerts_undelivered > 0
        for: 15m
        annotations:
          summary: The runner's own alerts reach nobody.
      - alert: RaviRunNeedsAPerson
        expr: ravi_job_unsettled_runs > 0
        for: 10m
        annotations:
          summary: "{{ $labels.address }} has a run that is in doubt or half done. See ravi status."
      - alert: RaviJobFailing
        expr: ravi_job_failing == 1 and ravi_job_active == 1
        for: 30m
        annotations:
          summary: "The last run of {{ $labels.address }} failed."
      - alert: RaviLateOrLost
        expr: ravi_problems{kind=~"late|gap"} > 0
        annotations:
          summary: Work is late, or events were lost. See ravi status.
      - alert: RaviOutboxStuck
        expr: ravi_outbox_events > 0
        for: 15m
        annotations:
          summary: Events are not going out on NATS.
      - alert: RaviWebhookRefusing
        expr: increase(ravi_webhook_requests_total{outcome="refused"}[15m]) > 5
        annotations:
          summary: "The webhook {{ $labels.webhook }} refuses requests. Check its secret."
