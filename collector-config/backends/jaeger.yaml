# Sends the marked spans to a Jaeger on the same machine or private network, without TLS.
processors:
  # Does nothing until jaeger-names.yaml gives it statements, in whichever order the files come.
  transform/thinkspan_jaeger_names:
    error_mode: ignore

exporters:
  otlp_grpc/thinkspan_jaeger:
    endpoint: ${env:THINKSPAN_JAEGER_ENDPOINT:-127.0.0.1:14317}
    timeout: 30s
    tls:
      insecure: true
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
    traces/thinkspan_jaeger:
      receivers: [forward/thinkspan]
      processors: [transform/thinkspan_unmark, transform/thinkspan_jaeger_names]
      exporters: [otlp_grpc/thinkspan_jaeger]
