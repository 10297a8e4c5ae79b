# Jaeger v2, keeping traces on disk. It listens on loopback unless told otherwise.
receivers:
  otlp:
    protocols:
      grpc:
        endpoint: ${env:JAEGER_OTLP_GRPC:-127.0.0.1:14317}
        # The Collector's batches can pass gRPC's default of 4 MiB when content is captured.
        max_recv_msg_size_mib: 32
      http:
        endpoint: ${env:JAEGER_OTLP_HTTP:-127.0.0.1:14318}

exporters:
  jaeger_storage_exporter:
    trace_storage: disk

extensions:
  jaeger_storage:
    backends:
      disk:
        badger:
          ephemeral: false
          directories:
            keys: ${env:JAEGER_DATA}/keys
            values: ${env:JAEGER_DATA}/values
          ttl:
            spans: 720h
  jaeger_query:
    storage:
      traces: disk
    http:
      endpoint: ${env:JAEGER_UI:-127.0.0.1:16686}
    grpc:
      endpoint: ${env:JAEGER_QUERY_GRPC:-127.0.0.1:16685}

service:
  extensions: [jaeger_storage, jaeger_query]
  pipelines:
    # No batch processor, so a span is stored before it is acknowledged.
    traces:
      receivers: [otlp]
      exporters: [jaeger_storage_exporter]
  telemetry:
    logs:
      level: warn
    # Jaeger's own metrics would take port 8888, which is the Collector's.
    metrics:
      level: none
