# Sends the marked spans to any OTLP/gRPC endpoint. docs/collector.md lists the variables.
exporters:
  otlp_grpc/thinkspan_grpc:
    endpoint: ${env:THINKSPAN_GRPC_ENDPOINT}
    timeout: 30s
    headers:
      - name: ${env:THINKSPAN_GRPC_AUTH_HEADER:-authorization}
        value: ${env:THINKSPAN_GRPC_AUTH:-}
    tls:
      insecure: ${env:THINKSPAN_GRPC_INSECURE:-false}
      ca_file: ${env:THINKSPAN_GRPC_CA_FILE:-}
    # A span is on disk before it is acknowledged, and is retried without end. When the queue is
    # full the Collector refuses new spans, and Thinkspan's journal keeps them.
    sending_queue:
      storage: file_storage/thinkspan
      sizer: bytes
      queue_size: ${env:THINKSPAN_QUEUE_BYTES:-1073741824}
    retry_on_failure:
      initial_interval: 1s
      max_elapsed_time: 0

service:
  pipelines:
    traces/thinkspan_grpc:
      receivers: [forward/thinkspan]
      processors: [transform/thinkspan_unmark]
      exporters: [otlp_grpc/thinkspan_grpc]
