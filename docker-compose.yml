# Collector on :4317 and :4318, Jaeger on :16686, Prometheus on :9090 and Grafana on :3000.
name: thinkspan

services:
  # The Collector and Jaeger run as uid 10001, which cannot write to a new volume.
  prepare-volumes:
    image: busybox:1.37.0
    command: [chown, '10001:10001', /collector, /jaeger]
    network_mode: none
    volumes:
      - collector-queue:/collector
      - jaeger-data:/jaeger

  collector:
    image: otel/opentelemetry-collector-contrib:0.165.0
    command:
      - --config=/etc/thinkspan/base.yaml
      - --config=/etc/thinkspan/thinkspan.yaml
      - --config=/etc/thinkspan/backends/jaeger.yaml
      - --config=/etc/thinkspan/backends/jaeger-names.yaml
    environment:
      THINKSPAN_OTLP_GRPC: 0.0.0.0:4317
      THINKSPAN_OTLP_HTTP: 0.0.0.0:4318
      THINKSPAN_METRICS: 0.0.0.0:8889
      THINKSPAN_TELEMETRY_HOST: 0.0.0.0
      THINKSPAN_JAEGER_ENDPOINT: jaeger:4317
      # With no value here, these come from your shell or .env, and are unset if neither has them.
      THINKSPAN_TEAM_ATTRIBUTE:
      # Keep this to about three quarters of mem_limit.
      THINKSPAN_MEMORY_LIMIT_MIB:
    volumes:
      - ./collector-config:/etc/thinkspan:ro
      - collector-queue:/var/lib/otelcol
    ports:
      - 127.0.0.1:4317:4317
      - 127.0.0.1:4318:4318
    mem_limit: 1g
    restart: unless-stopped
    depends_on:
      prepare-volumes: { condition: service_completed_successfully }

  jaeger:
    image: jaegertracing/jaeger:2.20.0
    command: [--config=/etc/jaeger/jaeger.yaml]
    environment:
      JAEGER_DATA: /data
      JAEGER_OTLP_GRPC: 0.0.0.0:4317
      JAEGER_UI: 0.0.0.0:16686
    volumes:
      - ./collector-config/jaeger/jaeger.yaml:/etc/jaeger/jaeger.yaml:ro
      - jaeger-data:/data
    ports:
      - 127.0.0.1:16686:16686
    restart: unless-stopped
    depends_on:
      prepare-volumes: { condition: service_completed_successfully }

  prometheus:
    image: prom/prometheus:v3.16.0
    command:
      - --config.file=/etc/prometheus/prometheus.yaml
      - --storage.tsdb.path=/prometheus
      - --storage.tsdb.retention.time=30d
      # Serves the runbook that the alerts link to.
      - --web.user-assets=/etc/prometheus/assets
    volumes:
      - ./collector-config/prometheus:/etc/prometheus:ro
      - prometheus-data:/prometheus
    ports:
      - 127.0.0.1:9090:9090
    restart: unless-stopped

  grafana:
    image: grafana/grafana:13.3.2
    environment:
      # Grafana asks for a new password at the first login with this default.
      GF_SECURITY_ADMIN_PASSWORD: ${GRAFANA_ADMIN_PASSWORD:-admin}
      GF_AUTH_ANONYMOUS_ENABLED: 'false'
      # The Prometheus data source is a plugin, and a failed update at start would break every panel and rule.
      GF_PLUGINS_PREINSTALL_AUTO_UPDATE: 'false'
      GF_PLUGINS_PREINSTALL_DISABLED: 'true'
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/grafana/dashboards/thinkspan.json
      THINKSPAN_ALERT_WEBHOOK: ${THINKSPAN_ALERT_WEBHOOK:-}
    volumes:
      - ./collector-config/grafana/provisioning:/etc/grafana/provisioning:ro
      - ./collector-config/grafana/dashboards:/etc/grafana/dashboards:ro
      - grafana-data:/var/lib/grafana
    ports:
      - 127.0.0.1:3000:3000
    restart: unless-stopped

volumes:
  collector-queue:
  jaeger-data:
  prometheus-data:
  grafana-data:
