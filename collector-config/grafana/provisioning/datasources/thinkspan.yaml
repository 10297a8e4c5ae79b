apiVersion: 1
datasources:
  - name: Prometheus
    uid: thinkspan-prometheus
    type: prometheus
    access: proxy
    url: http://prometheus:9090
    isDefault: true
    jsonData:
      timeInterval: 10s
      # Prometheus runs the same rules, and Grafana would list each of them twice.
      manageAlerts: false
