# What the plugin and the backends need around them, for a Collector that has no configuration yet.
receivers:
  otlp:
    protocols:
      grpc:
        endpoint: ${env:THINKSPAN_OTLP_GRPC:-127.0.0.1:4317}
      http:
        endpoint: ${env:THINKSPAN_OTLP_HTTP:-127.0.0.1:4318}

extensions:
  health_check:
    endpoint: ${env:THINKSPAN_HEALTH:-127.0.0.1:13133}
  # Holds the backends' queues. Each replica needs a folder of its own.
  file_storage/thinkspan:
    directory: ${env:THINKSPAN_QUEUE_FOLDER:-/var/lib/otelcol/queue}
    create_directory: true

service:
  extensions: [health_check, file_storage/thinkspan]
  telemetry:
    metrics:
      readers:
        - pull:
            exporter:
              prometheus:
                host: ${env:THINKSPAN_TELEMETRY_HOST:-127.0.0.1}
                port: ${env:THINKSPAN_TELEMETRY_PORT:-8888}
