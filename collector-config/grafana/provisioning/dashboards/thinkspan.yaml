apiVersion: 1
providers:
  - name: thinkspan
    folder: Thinkspan
    type: file
    options:
      path: /etc/grafana/dashboards
