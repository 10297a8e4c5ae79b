# Use with jaeger.yaml. Jaeger's waterfall shows only names, so this ends the name of each turn with its
# visibility, and of each tool call with its effect too: `execute_tool Bash [destroy, encrypted]`.
# Other backends keep the plain name.
processors:
  transform/thinkspan_jaeger_names:
    trace_statements:
      - context: span
        conditions:
          - >-
            span.attributes["thinkspan.reasoning.visibility"] != nil
            and (span.attributes["gen_ai.operation.name"] == "chat" or span.attributes["gen_ai.operation.name"] == "execute_tool")
        statements:
          - set(span.cache["marks"], span.attributes["thinkspan.reasoning.visibility"])
          - >-
            set(span.cache["marks"], Concat([span.attributes["thinkspan.tool.effect"], span.cache["marks"]], ", "))
            where span.attributes["thinkspan.tool.effect"] != nil
          - set(span.cache["ending"], Concat([" [", span.cache["marks"], "]"], ""))
          # A span that was read from Jaeger and sent again has the ending already.
          - set(span.name, Concat([span.name, span.cache["ending"]], "")) where not HasSuffix(span.name, span.cache["ending"])
