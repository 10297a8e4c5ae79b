# Use with jaeger.yaml. Jaeger's waterfall shows only names, so this ends the name of each turn and
# tool call with its visibility: `execute_tool Bash [encrypted]`. Other backends keep the plain name.
processors:
  transform/thinkspan_jaeger_names:
    error_mode: ignore
    trace_statements:
      - context: span
        conditions:
          - >-
            span.attributes["thinkspan.reasoning.visibility"] != nil
            and (span.attributes["gen_ai.operation.name"] == "chat" or span.attributes["gen_ai.operation.name"] == "execute_tool")
        statements:
          # A span that was read from Jaeger and sent again has the ending already.
          - >-
            set(span.name, Concat([span.name, " [", span.attributes["thinkspan.reasoning.visibility"], "]"], ""))
            where not HasSuffix(span.name, Concat([" [", span.attributes["thinkspan.reasoning.visibility"], "]"], ""))

service:
  pipelines:
    traces/thinkspan_jaeger:
      processors: [transform/thinkspan_jaeger_names]
