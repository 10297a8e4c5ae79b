# The Thinkspan plugin. Add it to a Collector with one more flag: --config thinkspan.yaml
#
# It reads the receiver named `otlp`, marks other tracers' Claude spans, and serves metrics to
# Prometheus. Backends take the marked spans from `forward/thinkspan`. When files merge, a list
# replaces a list, so everything here has a name of its own and no shared list is set.

processors:
  memory_limiter/thinkspan:
    check_interval: 1s
    limit_mib: ${env:THINKSPAN_MEMORY_LIMIT_MIB:-768}

  transform/thinkspan_mark:
    error_mode: silent
    trace_statements:
      - context: span
        conditions:
          - >-
            span.attributes["gen_ai.operation.name"] == "chat"
            and span.attributes["thinkspan.reasoning.visibility"] == nil
            and IsMatch(scope.name, "^com\\.anthropic\\.(sdk|claude_code)")
        statements:
          # The cache outlives a span, so it is emptied first.
          - set(span.cache, {})

          # `parts` lists the content and then the type of each part of the answer, and nothing
          # nested, so that a tool's arguments cannot pass for reasoning. Content that was cut
          # can be empty for that reason alone, and so is no evidence.
          - >-
            set(span.cache["answer"], ParseJSON(Concat(["{\"messages\":", String(span.attributes["gen_ai.output.messages"]), "}"], "")))
            where span.attributes["gen_ai.output.messages"] != nil and span.attributes["anthropic.content.truncated"] != true
            and IsMatch(scope.name, "^com\\.anthropic\\.sdk")
          - flatten(span.cache["answer"]) where span.cache["answer"] != nil
          - keep_matching_keys(span.cache["answer"], "^messages\\.\\d+\\.parts\\.\\d+\\.(content|type)$") where span.cache["answer"] != nil
          - set(span.cache["parts"], String(span.cache["answer"])) where span.cache["answer"] != nil
          # The API's placeholder is no text.
          - >-
            replace_pattern(span.cache["parts"], "\":\"This part of the response was interrupted before it finished\\.\"", "\":\"\"")
            where span.cache["parts"] != nil
          - >-
            set(span.cache["readable"],
            IsMatch(span.cache["parts"], "\\.content\":\"(\\s|\\\\[nrt])*([^\\s\"\\\\]|\\\\[^nrt])([^\"\\\\]|\\\\.)*\",\"[^\"]*\\.type\":\"reasoning\""))
          - set(span.cache["empty"], IsMatch(span.cache["parts"], "\\.content\":\"(\\s|\\\\[nrt])*\",\"[^\"]*\\.type\":\"reasoning\""))
          - set(span.cache["billed"], true) where span.attributes["gen_ai.usage.reasoning.output_tokens"] > 0

          # From the weakest evidence to the strongest. The last line that applies wins.
          - set(span.cache["mark"], ["unknown", "not_instrumented"]) where span.cache["billed"] == true
          - set(span.cache["mark"], ["none", ""]) where span.cache["parts"] != nil and span.status.code != STATUS_CODE_ERROR and span.attributes["anthropic.message.stop_reason"] != nil
          - set(span.cache["mark"], ["withheld", "no_block"]) where span.cache["parts"] != nil and span.cache["billed"] == true
          - set(span.cache["mark"], ["unknown", "unlisted_model"]) where span.cache["readable"] == true
          # Generated from the model families of docs/visibility.md, from the last to the first.
          - >-
            set(span.cache["mark"], ["full", ""]) where span.cache["readable"] == true and IsMatch(span.attributes["gen_ai.response.model"],
            "(?i)magistral(-small|:|$)|qwen-?3([^0-9b]|$)|qwq|deepseek|gpt-oss|(^|[^a-z])glm|kimi-k[23]([^0-9]|$)|minimax-m[23]([^0-9]|$)|gemma-?4([^0-9b]|$)|nemotron|(^|[^a-z])mimo([^a-z]|$)|(^|/|stepfun[-.])step-?3([^0-9]|$)|(^|[^a-z])ling-?3([^0-9b]|$)|(^|[^a-z])olmo-?3([^0-9b]|$)")
          - >-
            set(span.cache["mark"], ["unknown", "unlisted_model"]) where span.cache["readable"] == true and IsMatch(span.attributes["gen_ai.response.model"],
            "(?i)qw(en|q).*-(max|plus|flash|turbo)|magistral-medium")
          - >-
            set(span.cache["mark"], ["summarized", ""]) where span.cache["readable"] == true and IsMatch(span.attributes["gen_ai.response.model"],
            "(?i)claude|gpt-?([5-9]|[12][0-9])([^0-9]|$)|(^|/|openai[-.]|ft:)o[1-9]([-:]|$)|gemini|grok-(4[-.][3-9]|[5-9])([^0-9]|$)|grok-4[-.]20([^0-9]|$)")
          - >-
            set(span.cache["mark"], ["full", ""]) where span.cache["readable"] == true and IsMatch(span.attributes["gen_ai.response.model"],
            "(?i)claude-(3[-.]7-sonnet|sonnet-3[-.]7)")
          # End of the model families.
          - set(span.cache["mark"], ["encrypted", "unrecorded"]) where span.cache["empty"] == true
          - set(span.cache["mark"], ["encrypted", "partial"]) where span.cache["empty"] == true and span.cache["readable"] == true
          - set(span.cache["mark"], ["encrypted", "redacted"]) where IsMatch(span.cache["parts"], "\\.type\":\"anthropic_redacted_thinking\"")

          - set(span.attributes["thinkspan.reasoning.visibility"], span.cache["mark"][0]) where span.cache["mark"] != nil
          - set(span.attributes["thinkspan.reasoning.cause"], span.cache["mark"][1]) where span.cache["mark"] != nil and span.cache["mark"][1] != ""
          - set(span.attributes["thinkspan.reasoning.missing"], IsMatch(span.cache["mark"][0], "encrypted|withheld")) where span.cache["mark"] != nil
          - set(span.attributes["thinkspan.source"], "collector") where span.cache["mark"] != nil
          - set(span.attributes["thinkspan.timing"], "measured") where span.cache["mark"] != nil

  # Does nothing until strip-content.yaml gives it statements, in whichever order the files come.
  transform/thinkspan_content:
    error_mode: propagate

  # For backends. Without the mark, a span that `export` sent is equal to a hook's copy of it.
  transform/thinkspan_unmark:
    error_mode: ignore
    trace_statements:
      - delete_key(span.attributes, "thinkspan.backfill")

  # A span counts when it arrives, so an import of last month would look like an incident now. A call
  # that publishes, destroys or sends still matters after a week offline, unless `export` sent it as history.
  filter/thinkspan_countable:
    error_mode: ignore
    trace_conditions:
      - span.attributes["thinkspan.reasoning.visibility"] == nil
      - >-
        span.end_time < Now() - Duration("${env:THINKSPAN_MAX_SPAN_AGE:-1h}")
        and (span.end_time < Now() - Duration("168h") or span.attributes["thinkspan.backfill"] == true
        or not IsMatch(span.attributes["thinkspan.tool.effect"], "^(publish|destroy|send)$"))
  filter/thinkspan_turns:
    error_mode: ignore
    trace_conditions:
      - span.attributes["gen_ai.operation.name"] != "chat"
  filter/thinkspan_tools:
    error_mode: ignore
    trace_conditions:
      - span.attributes["gen_ai.operation.name"] != "execute_tool"
      # The calls that a script made are counted in its place.
      - span.attributes["thinkspan.tool.nested_calls"] != nil

  # Runs on the metrics' own copy of each span. Every label gets a value, since a span that lacks
  # one would be left out of the token sum.
  transform/thinkspan_labels:
    error_mode: ignore
    trace_statements:
      # The team is read before the resource loses its other attributes.
      - context: span
        statements:
          - set(span.attributes["team"], "")
          - >-
            set(span.attributes["team"], String(resource.attributes["${env:THINKSPAN_TEAM_ATTRIBUTE:-team}"]))
            where resource.attributes["${env:THINKSPAN_TEAM_ATTRIBUTE:-team}"] != nil
      - context: resource
        statements:
          - keep_keys(resource.attributes, ["service.name"])
          - set(resource.attributes["service.name"], "unknown_service") where resource.attributes["service.name"] == nil
          - truncate_all(resource.attributes, 128)
      - context: span
        statements:
          - set(span.attributes["model"], "unknown")
          - set(span.attributes["model"], span.attributes["gen_ai.request.model"]) where span.attributes["gen_ai.request.model"] != nil
          - set(span.attributes["model"], span.attributes["gen_ai.response.model"]) where span.attributes["gen_ai.response.model"] != nil
          - set(span.attributes["service_name"], resource.attributes["service.name"])
          - set(span.attributes["source"], span.attributes["thinkspan.source"])
          - set(span.attributes["api"], "")
          - set(span.attributes["api"], span.attributes["thinkspan.api"]) where span.attributes["thinkspan.api"] != nil
          - set(span.attributes["visibility"], span.attributes["thinkspan.reasoning.visibility"])
          - set(span.attributes["cause"], "")
          - set(span.attributes["cause"], span.attributes["thinkspan.reasoning.cause"]) where span.attributes["thinkspan.reasoning.cause"] != nil
          - delete_matching_keys(span.attributes, "^(sensitive|stated|effect|after_fetch|approval|late|carried|asked_model|effort)$")
          - set(span.attributes["tool"], span.attributes["gen_ai.tool.name"])
          - set(span.attributes["outcome"], span.attributes["thinkspan.tool.outcome"])
          - set(span.attributes["sensitive"], span.attributes["thinkspan.tool.sensitive"]) where span.attributes["thinkspan.tool.sensitive"] != nil
          - set(span.attributes["stated"], span.attributes["thinkspan.reason.stated"]) where span.attributes["thinkspan.reason.stated"] != nil
          # These take only known values, and a send alone gets the two that its alert reads, so they add few series.
          - >-
            set(span.attributes["effect"], span.attributes["thinkspan.tool.effect"])
            where IsMatch(span.attributes["thinkspan.tool.effect"], "^(read|fetch|write|run|publish|destroy|send)$")
          - set(span.attributes["after_fetch"], true) where span.attributes["effect"] == "send" and span.attributes["thinkspan.tool.after_fetch"] == true
          - >-
            set(span.attributes["approval"], span.attributes["thinkspan.tool.approval"])
            where span.attributes["effect"] == "send" and IsMatch(span.attributes["thinkspan.tool.approval"], "^(person|rule|model|hook|bypass)$")
          - >-
            set(span.attributes["carried"], span.attributes["thinkspan.reasoning.carried"])
            where IsMatch(span.attributes["thinkspan.reasoning.carried"], "^(kept|dropped|cleared)$")
          - set(span.attributes["effort"], "other") where span.attributes["gen_ai.request.reasoning.level"] != nil
          - >-
            set(span.attributes["effort"], ConvertCase(span.attributes["gen_ai.request.reasoning.level"], "lower"))
            where IsMatch(span.attributes["gen_ai.request.reasoning.level"], "(?i)^(none|minimal|low|medium|high|xhigh|max)$")
          # Only a swap names the model that was asked for, so aliases and deployments add no series.
          - set(span.attributes["asked_model"], "unknown") where span.attributes["thinkspan.model.swapped"] == true
          - >-
            set(span.attributes["asked_model"], span.attributes["gen_ai.request.model"])
            where span.attributes["thinkspan.model.swapped"] == true and span.attributes["gen_ai.request.model"] != nil
          - set(span.attributes["late"], true) where span.end_time < Now() - Duration("${env:THINKSPAN_MAX_SPAN_AGE:-1h}")
          - >-
            set(span.attributes["hit_max_tokens"], IsMatch(
            Concat([span.attributes["gen_ai.response.finish_reasons"], span.attributes["anthropic.message.stop_reason"]], " "), "max_tokens"))
          - set(span.attributes["hit_max_tokens"], true) where span.attributes["thinkspan.turn.hit_limit"] == true
          - truncate_all(span.attributes, 128)

  # delta_to_cumulative drops a point that is not later than the one before it, which concurrent
  # requests would often cause. The batch processor lines the points up, and the transform then
  # stamps them in that order.
  batch/thinkspan_tokens:
    timeout: 0s
  transform/thinkspan_tokens:
    error_mode: ignore
    metric_statements:
      - context: datapoint
        statements:
          - set(datapoint.time, Now())
          - set(datapoint.attributes["collector.instance.id"], resource.attributes["signal_to_metrics.service.instance.id"])

  # No series expires while the Collector runs, and each run has its own `collector.instance.id`.
  # So a counter never falls, which is what lets the queries count exactly.
  delta_to_cumulative/thinkspan:
    max_stale: 87600h
    max_streams: 20000

  transform/thinkspan_names:
    error_mode: ignore
    metric_statements:
      - context: resource
        statements:
          - set(resource.attributes, {})
      - context: metric
        statements:
          - set(metric.name, "thinkspan.turns") where metric.name == "thinkspan.turn.calls"

connectors:
  forward/thinkspan:
  forward/thinkspan_countable:

  # Turns and tools have separate limits, so that free-form tool names cannot crowd out turns.
  span_metrics/thinkspan_turns:
    namespace: thinkspan.turn
    metrics_flush_interval: 5s
    resource_metrics_key_attributes: [service.name]
    aggregation_cardinality_limit: 2000
    exclude_dimensions: [span.name, span.kind, status.code]
    dimensions: [{ name: team }, { name: model }, { name: source }, { name: visibility }]
    calls_dimensions:
      [
        { name: cause },
        { name: api },
        { name: hit_max_tokens },
        { name: carried },
        { name: asked_model },
        { name: effort },
      ]
    histogram:
      unit: s
      explicit:
        buckets: [500ms, 1s, 2s, 5s, 10s, 20s, 40s, 80s, 160s, 320s, 640s]
  span_metrics/thinkspan_tools:
    namespace: thinkspan.tool
    metrics_flush_interval: 5s
    resource_metrics_key_attributes: [service.name]
    aggregation_cardinality_limit: 2000
    exclude_dimensions: [span.name, span.kind, status.code]
    dimensions:
      [
        { name: team },
        { name: model },
        { name: source },
        { name: visibility },
        { name: cause },
        { name: api },
        { name: tool },
        { name: outcome },
        { name: sensitive },
        { name: stated },
        { name: effect },
        { name: after_fetch },
        { name: approval },
        { name: late },
      ]
    histogram:
      disable: true

  signal_to_metrics/thinkspan:
    spans:
      - name: thinkspan.reasoning.tokens
        description: Billed reasoning tokens
        conditions:
          - IsInt(span.attributes["gen_ai.usage.reasoning.output_tokens"]) and span.attributes["gen_ai.usage.reasoning.output_tokens"] > 0
        attributes:
          [
            { key: service_name },
            { key: team },
            { key: model },
            { key: source },
            { key: visibility },
            { key: cause },
            { key: api },
          ]
        sum:
          value: Int(span.attributes["gen_ai.usage.reasoning.output_tokens"])
          monotonic: true

exporters:
  prometheus/thinkspan:
    endpoint: ${env:THINKSPAN_METRICS:-127.0.0.1:8889}
    metric_expiration: 87600h
    without_scope_info: true

service:
  pipelines:
    traces/thinkspan:
      receivers: ['${env:THINKSPAN_RECEIVER:-otlp}']
      processors: [memory_limiter/thinkspan, transform/thinkspan_mark, transform/thinkspan_content]
      exporters: [forward/thinkspan]
    traces/thinkspan_countable:
      receivers: [forward/thinkspan]
      processors: [filter/thinkspan_countable, transform/thinkspan_labels]
      exporters: [forward/thinkspan_countable]
    traces/thinkspan_turns:
      receivers: [forward/thinkspan_countable]
      processors: [filter/thinkspan_turns]
      exporters: [span_metrics/thinkspan_turns, signal_to_metrics/thinkspan]
    traces/thinkspan_tools:
      receivers: [forward/thinkspan_countable]
      processors: [filter/thinkspan_tools]
      exporters: [span_metrics/thinkspan_tools]
    metrics/thinkspan_counts:
      receivers: [span_metrics/thinkspan_turns, span_metrics/thinkspan_tools]
      processors: [transform/thinkspan_names]
      exporters: [prometheus/thinkspan]
    metrics/thinkspan_tokens:
      receivers: [signal_to_metrics/thinkspan]
      processors:
        [
          batch/thinkspan_tokens,
          transform/thinkspan_tokens,
          transform/thinkspan_names,
          delta_to_cumulative/thinkspan,
        ]
      exporters: [prometheus/thinkspan]
