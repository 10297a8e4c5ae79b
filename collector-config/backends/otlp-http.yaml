# Sends the marked spans to any OTLP/HTTP endpoint. docs/collector.md lists the variables.
exporters:
  otlp_http/thinkspan_http:
    endpoint: ${env:THINKSPAN_HTTP_ENDPOINT}
    headers:
      - name: ${env:THINKSPAN_HTTP_AUTH_HEADER:-authorization}
        value: ${env:THINKSPAN_HTTP_AUTH:-}
    tls:
      ca_file: ${env:THINKSPAN_HTTP_CA_FILE:-}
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
    traces/thinkspan_http:
      receivers: [forward/thinkspan]
      processors: [transform/thinkspan_unmark]
      exporters: [otlp_http/thinkspan_http]
