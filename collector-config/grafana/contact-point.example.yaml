# Copy this to provisioning/alerting/contact-point.yaml, set THINKSPAN_ALERT_WEBHOOK in .env, and
# run `docker compose up -d --force-recreate grafana`. It replaces Grafana's notification policy.
apiVersion: 1
contactPoints:
  - name: thinkspan
    receivers:
      - uid: thinkspan-webhook
        # For Slack, use `slack` here and the URL of an incoming webhook.
        type: webhook
        settings:
          url: $THINKSPAN_ALERT_WEBHOOK
policies:
  - receiver: thinkspan
    group_by: [alertname, service_name, team]
