# Generated. To change it, edit thinkspan.json and run `thinkspan stack` again.
apiVersion: 1
groups:
  - folder: Thinkspan
    name: thinkspan
    interval: 10s
    rules:
      - uid: ThinkspanReasoningMissing
        title: ThinkspanReasoningMissing
        condition: B
        data:
          - refId: A
            datasourceUid: thinkspan-prometheus
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: A
              expr: sum by (service_name, team, model, cause, api, source) (max_over_time(thinkspan_turns_total{visibility=~"encrypted|withheld"}[10m]) - (max_over_time(thinkspan_turns_total{visibility=~"encrypted|withheld"}[1h] offset 10m) or last_over_time(thinkspan_turns_total:checkpoint{visibility=~"encrypted|withheld"}[30d] offset 10m)) or max_over_time(thinkspan_turns_total{visibility=~"encrypted|withheld"}[10m])) > 0
              instant: true
          - refId: B
            datasourceUid: __expr__
            model:
              refId: B
              type: threshold
              expression: A
              conditions:
                - evaluator:
                    type: gt
                    params:
                      - 0
        noDataState: OK
        execErrState: Error
        for: 0s
        labels:
          severity: warning
        annotations:
          summary: A turn reasoned, and the record holds no readable account of it.
          description: "Reasoning is missing in {{ $labels.service_name }}{{ if $labels.team }} of team {{ $labels.team }}{{ end }} with {{ $labels.model }} (cause: {{ $labels.cause }})."
          remedy: "{{ if eq $labels.cause \"no_block\" }}Make the gateway or proxy in front of the API pass thinking blocks through unchanged.{{ else if eq $labels.cause \"not_returned\" }}{{ if eq $labels.api \"openai-responses\" }}Set THINKSPAN_SUMMARIES=ask, or set reasoning.summary to \"auto\" in the request. OpenAI still bills some turns, such as web searches, with no reasoning item, and no setting helps with those.{{ else if eq $labels.api \"openai-chat\" }}Chat Completions returns no reasoning from OpenAI: use the Responses API, with reasoning.summary set to \"auto\". On other servers, remove reasoning.exclude or reasoning_format \"hidden\".{{ else if eq $labels.api \"gemini\" }}Set THINKSPAN_SUMMARIES=always, or set thinkingConfig.includeThoughts to true in the request.{{ else if eq $labels.api \"gemini-interactions\" }}Set THINKSPAN_SUMMARIES=always, or set generation_config.thinking_summaries to \"auto\" in the request.{{ else if eq $labels.source \"codex\" }}The log holds nothing of this reasoning, not even its encrypted form. No setting is known to help.{{ else if eq $labels.source \"gemini-cli\" }}Gemini CLI already asks for summaries, and its log drops signatures. No setting helps.{{ else }}No setting is known to help. Review the prompt and the actions of that turn instead.{{ end }}{{ else if eq $labels.cause \"redacted\" }}No setting reveals a redacted block. Review the prompt and the actions of that turn instead.{{ else if eq $labels.cause \"partial\" }}{{ if eq $labels.api \"anthropic-messages\" }}Set THINKSPAN_SUMMARIES=always, or set thinking.display to \"summarized\" in the request. If it is set, the API gave no summary for some blocks: treat the rest as incomplete.{{ else if eq $labels.source \"claude-code\" }}Start it as thinkspan run --summaries always -- claude, or point an IDE extension at thinkspan proxy --summaries always. Or set \"showThinkingSummaries\": true in settings.json. If it is set, the API gave no summary for some blocks: treat the rest as incomplete.{{ else if eq $labels.source \"codex\" }}Codex has no further setting: with model_reasoning_summary at \"detailed\", current models often give nothing, or only headings.{{ else if eq $labels.source \"anthropic-sdk\" }}Set THINKSPAN_SUMMARIES=always, or set thinking.display to \"summarized\" in the request. If it is set, the API gave no summary for some blocks: treat the rest as incomplete.{{ else if eq $labels.source \"collector\" }}Set THINKSPAN_SUMMARIES=always, or set thinking.display to \"summarized\" in the request. If it is set, the API gave no summary for some blocks: treat the rest as incomplete.{{ else }}No setting makes the API summarise every block. Treat the readable part as incomplete.{{ end }}{{ else if eq $labels.cause \"display_omitted\" }}{{ if eq $labels.api \"anthropic-messages\" }}Set THINKSPAN_SUMMARIES=always, or set thinking.display to \"summarized\" in the request.{{ else if eq $labels.api \"openai-responses\" }}Set THINKSPAN_SUMMARIES=always, or set reasoning.summary to \"auto\" in the request. OpenAI allows that only for a verified organisation.{{ else if eq $labels.api \"openai-chat\" }}Ask the gateway for summaries: for Gemini, set include_thoughts in extra_body.google.thinking_config, and leave reasoning.exclude off. Or call the model's own API.{{ else if eq $labels.api \"gemini\" }}Set THINKSPAN_SUMMARIES=always, or set thinkingConfig.includeThoughts to true in the request.{{ else if eq $labels.api \"gemini-interactions\" }}Set THINKSPAN_SUMMARIES=always, or set generation_config.thinking_summaries to \"auto\" in the request.{{ else if eq $labels.api \"bedrock-converse\" }}Set THINKSPAN_SUMMARIES=always, or set thinking.display to \"summarized\" in additionalModelRequestFields. That works only for Claude.{{ else if eq $labels.source \"claude-code\" }}Start it as thinkspan run --summaries always -- claude, or point an IDE extension at thinkspan proxy --summaries always. With claude -p, add --thinking-display summarized. In the Agent SDK, set thinking.display to \"summarized\".{{ else if eq $labels.source \"codex\" }}Set model_reasoning_summary = \"detailed\" in config.toml. Current models may still give nothing, or only headings.{{ else if eq $labels.source \"copilot-cli\" }}Copilot CLI already asks for summaries, and no setting is known to get more.{{ else if eq $labels.source \"pi\" }}pi already asks for summaries, and no setting is known to get more.{{ else if eq $labels.source \"opencode\" }}For Claude, opencode asks for summaries only under a variant: use --variant high, or in 2.x -m PROVIDER/MODEL#high. For OpenAI it already asks.{{ else if eq $labels.source \"anthropic-sdk\" }}Set THINKSPAN_SUMMARIES=always, or set thinking.display to \"summarized\" in the request.{{ else if eq $labels.source \"collector\" }}Set THINKSPAN_SUMMARIES=always, or set thinking.display to \"summarized\" in the request.{{ else }}Ask for reasoning summaries in the request, if the API has a setting for that.{{ end }}{{ else if eq $labels.cause \"updates_only\" }}{{ if eq $labels.api \"anthropic-messages\" }}Set THINKSPAN_SUMMARIES=always, or set thinking.display to \"summarized\" in the request.{{ else if eq $labels.api \"openai-responses\" }}Set THINKSPAN_SUMMARIES=always, or set reasoning.summary to \"auto\" in the request. OpenAI allows that only for a verified organisation.{{ else if eq $labels.api \"openai-chat\" }}Ask the gateway for summaries: for Gemini, set include_thoughts in extra_body.google.thinking_config, and leave reasoning.exclude off. Or call the model's own API.{{ else if eq $labels.api \"gemini\" }}Set THINKSPAN_SUMMARIES=always, or set thinkingConfig.includeThoughts to true in the request.{{ else if eq $labels.api \"gemini-interactions\" }}Set THINKSPAN_SUMMARIES=always, or set generation_config.thinking_summaries to \"auto\" in the request.{{ else if eq $labels.api \"bedrock-converse\" }}Set THINKSPAN_SUMMARIES=always, or set thinking.display to \"summarized\" in additionalModelRequestFields. That works only for Claude.{{ else if eq $labels.source \"claude-code\" }}Start it as thinkspan run --summaries always -- claude, or point an IDE extension at thinkspan proxy --summaries always. Or set \"showThinkingSummaries\": true in settings.json. In the Agent SDK, set thinking.display to \"summarized\".{{ else if eq $labels.source \"codex\" }}Set model_reasoning_summary = \"detailed\" in config.toml. Current models may still give nothing, or only headings.{{ else if eq $labels.source \"copilot-cli\" }}Copilot CLI already asks for summaries, and no setting is known to get more.{{ else if eq $labels.source \"pi\" }}pi already asks for summaries, and no setting is known to get more.{{ else if eq $labels.source \"opencode\" }}For Claude, opencode asks for summaries only under a variant: use --variant high, or in 2.x -m PROVIDER/MODEL#high. For OpenAI it already asks.{{ else if eq $labels.source \"anthropic-sdk\" }}Set THINKSPAN_SUMMARIES=always, or set thinking.display to \"summarized\" in the request.{{ else if eq $labels.source \"collector\" }}Set THINKSPAN_SUMMARIES=always, or set thinking.display to \"summarized\" in the request.{{ else }}Ask for reasoning summaries in the request, if the API has a setting for that.{{ end }}{{ else if eq $labels.cause \"titles_only\" }}{{ if eq $labels.api \"anthropic-messages\" }}Set THINKSPAN_SUMMARIES=always, or set thinking.display to \"summarized\" in the request. Titles are status lines, not an account of the reasoning.{{ else if eq $labels.source \"claude-code\" }}Start it as thinkspan run --summaries always -- claude, or point an IDE extension at thinkspan proxy --summaries always. Or set \"showThinkingSummaries\": true in settings.json. With claude -p, add --thinking-display summarized. In the Agent SDK, set thinking.display to \"summarized\".{{ else if eq $labels.source \"codex\" }}Codex has no further setting: with model_reasoning_summary at \"detailed\", current models often give nothing, or only headings.{{ else if eq $labels.source \"anthropic-sdk\" }}Set THINKSPAN_SUMMARIES=always, or set thinking.display to \"summarized\" in the request. Titles are status lines, not an account of the reasoning.{{ else if eq $labels.source \"collector\" }}Set THINKSPAN_SUMMARIES=always, or set thinking.display to \"summarized\" in the request. Titles are status lines, not an account of the reasoning.{{ else }}No setting is known to turn headings into a summary. Treat them as status lines.{{ end }}{{ else if eq $labels.cause \"empty_summary\" }}{{ if eq $labels.api \"anthropic-messages\" }}The request is right. If this is frequent, check that no gateway drops thinking.display.{{ else if eq $labels.source \"claude-code\" }}The setting is right. If this is frequent, check that no gateway drops thinking.display.{{ else if eq $labels.source \"codex\" }}Codex has no further setting: with model_reasoning_summary at \"detailed\", current models often give nothing, or only headings.{{ else if eq $labels.source \"anthropic-sdk\" }}The request is right. If this is frequent, check that no gateway drops thinking.display.{{ else if eq $labels.source \"collector\" }}The request is right. If this is frequent, check that no gateway drops thinking.display.{{ else }}The request is right, and the API leaves some turns without a summary. No setting helps.{{ end }}{{ else if eq $labels.cause \"model_default\" }}{{ if eq $labels.api \"anthropic-messages\" }}Set THINKSPAN_SUMMARIES=ask, or set thinking.display to \"summarized\" in the request. Newer models omit the summary unless asked.{{ else if eq $labels.api \"openai-responses\" }}Set THINKSPAN_SUMMARIES=ask, or set reasoning.summary to \"auto\" in the request. OpenAI allows that only for a verified organisation.{{ else if eq $labels.api \"openai-chat\" }}Ask the gateway for summaries: for Gemini, set include_thoughts in extra_body.google.thinking_config, and leave reasoning.exclude off. Or call the model's own API.{{ else if eq $labels.api \"gemini\" }}Set THINKSPAN_SUMMARIES=ask, or set thinkingConfig.includeThoughts to true in the request.{{ else if eq $labels.api \"gemini-interactions\" }}Set THINKSPAN_SUMMARIES=ask, or set generation_config.thinking_summaries to \"auto\" in the request.{{ else if eq $labels.api \"bedrock-converse\" }}Set THINKSPAN_SUMMARIES=ask, or set thinking.display to \"summarized\" in additionalModelRequestFields. That works only for Claude.{{ else if eq $labels.source \"claude-code\" }}Start it as thinkspan run --summaries always -- claude, or point an IDE extension at thinkspan proxy --summaries always. Or set \"showThinkingSummaries\": true in settings.json. With claude -p, add --thinking-display summarized. In the Agent SDK, set thinking.display to \"summarized\".{{ else if eq $labels.source \"codex\" }}Set model_reasoning_summary = \"detailed\" in config.toml. Current models may still give nothing, or only headings.{{ else if eq $labels.source \"copilot-cli\" }}Copilot CLI already asks for summaries, and no setting is known to get more.{{ else if eq $labels.source \"pi\" }}pi already asks for summaries, and no setting is known to get more.{{ else if eq $labels.source \"opencode\" }}For Claude, opencode asks for summaries only under a variant: use --variant high, or in 2.x -m PROVIDER/MODEL#high. For OpenAI it already asks.{{ else if eq $labels.source \"anthropic-sdk\" }}Set THINKSPAN_SUMMARIES=ask, or set thinking.display to \"summarized\" in the request. Newer models omit the summary unless asked.{{ else if eq $labels.source \"collector\" }}Set THINKSPAN_SUMMARIES=ask, or set thinking.display to \"summarized\" in the request. Newer models omit the summary unless asked.{{ else }}Ask for reasoning summaries in the request, if the API has a setting for that.{{ end }}{{ else if eq $labels.cause \"unrecorded\" }}{{ if eq $labels.api \"anthropic-messages\" }}Set thinking.display to \"summarized\" in the request.{{ else if eq $labels.api \"openai-responses\" }}Set reasoning.summary to \"auto\" in the request. OpenAI allows that only for a verified organisation.{{ else if eq $labels.api \"openai-chat\" }}Ask the gateway for summaries: for Gemini, set include_thoughts in extra_body.google.thinking_config, and leave reasoning.exclude off. Or call the model's own API.{{ else if eq $labels.api \"gemini\" }}Set thinkingConfig.includeThoughts to true in the request.{{ else if eq $labels.api \"gemini-interactions\" }}Set generation_config.thinking_summaries to \"auto\" in the request.{{ else if eq $labels.api \"bedrock-converse\" }}Set thinking.display to \"summarized\" in additionalModelRequestFields. That works only for Claude.{{ else if eq $labels.source \"claude-code\" }}Start it as thinkspan run --summaries always -- claude, or point an IDE extension at thinkspan proxy --summaries always. Or set \"showThinkingSummaries\": true in settings.json. With claude -p, add --thinking-display summarized. In the Agent SDK, set thinking.display to \"summarized\". Also update Claude Code.{{ else if eq $labels.source \"codex\" }}Set model_reasoning_summary = \"detailed\" in config.toml. Current models may still give nothing, or only headings.{{ else if eq $labels.source \"copilot-cli\" }}Copilot CLI already asks for summaries, and no setting is known to get more.{{ else if eq $labels.source \"pi\" }}pi already asks for summaries, and no setting is known to get more.{{ else if eq $labels.source \"opencode\" }}For Claude, opencode asks for summaries only under a variant: use --variant high, or in 2.x -m PROVIDER/MODEL#high. For OpenAI it already asks.{{ else if eq $labels.source \"anthropic-sdk\" }}Set thinking.display to \"summarized\" in the request.{{ else if eq $labels.source \"collector\" }}Set thinking.display to \"summarized\" in the request.{{ else }}Ask for reasoning summaries in the request, if the API has a setting for that.{{ end }}{{ end }}"
          runbook_url: http://localhost:9090/user/runbook.html#thinkspanreasoningmissing
          traces_url: http://localhost:16686/search?lookback=2h&service={{ $labels.service_name | urlquery }}&tags={{ printf "{\"thinkspan.reasoning.cause\":%q,\"gen_ai.response.model\":%q}" $labels.cause $labels.model | urlquery }}
      - uid: ThinkspanSensitiveToolUnexplained
        title: ThinkspanSensitiveToolUnexplained
        condition: B
        data:
          - refId: A
            datasourceUid: thinkspan-prometheus
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: A
              expr: sum by (service_name, team, model, cause, api, source, tool, effect, late) (max_over_time(thinkspan_tool_calls_total{visibility=~"encrypted|withheld", outcome!="denied", effect=~"publish|destroy|send"}[10m]) - (max_over_time(thinkspan_tool_calls_total{visibility=~"encrypted|withheld", outcome!="denied", effect=~"publish|destroy|send"}[1h] offset 10m) or last_over_time(thinkspan_tool_calls_total:checkpoint{visibility=~"encrypted|withheld", outcome!="denied", effect=~"publish|destroy|send"}[30d] offset 10m)) or max_over_time(thinkspan_tool_calls_total{visibility=~"encrypted|withheld", outcome!="denied", effect=~"publish|destroy|send"}[10m])) > 0
              instant: true
          - refId: B
            datasourceUid: __expr__
            model:
              refId: B
              type: threshold
              expression: A
              conditions:
                - evaluator:
                    type: gt
                    params:
                      - 0
        noDataState: OK
        execErrState: Error
        for: 0s
        labels:
          severity: critical
        annotations:
          summary: A call published, destroyed or sent something, and the reasoning behind it is missing.
          description: "{{ $labels.tool }} ran with the effect {{ $labels.effect }} and no readable reasoning in {{ $labels.service_name }}{{ if $labels.team }} of team {{ $labels.team }}{{ end }} with {{ $labels.model }} (cause: {{ $labels.cause }}).{{ if $labels.late }} Its span arrived late, so it ran up to a week ago.{{ end }}"
          remedy: "{{ if eq $labels.cause \"no_block\" }}Make the gateway or proxy in front of the API pass thinking blocks through unchanged.{{ else if eq $labels.cause \"not_returned\" }}{{ if eq $labels.api \"openai-responses\" }}Set THINKSPAN_SUMMARIES=ask, or set reasoning.summary to \"auto\" in the request. OpenAI still bills some turns, such as web searches, with no reasoning item, and no setting helps with those.{{ else if eq $labels.api \"openai-chat\" }}Chat Completions returns no reasoning from OpenAI: use the Responses API, with reasoning.summary set to \"auto\". On other servers, remove reasoning.exclude or reasoning_format \"hidden\".{{ else if eq $labels.api \"gemini\" }}Set THINKSPAN_SUMMARIES=always, or set thinkingConfig.includeThoughts to true in the request.{{ else if eq $labels.api \"gemini-interactions\" }}Set THINKSPAN_SUMMARIES=always, or set generation_config.thinking_summaries to \"auto\" in the request.{{ else if eq $labels.source \"codex\" }}The log holds nothing of this reasoning, not even its encrypted form. No setting is known to help.{{ else if eq $labels.source \"gemini-cli\" }}Gemini CLI already asks for summaries, and its log drops signatures. No setting helps.{{ else }}No setting is known to help. Review the prompt and the actions of that turn instead.{{ end }}{{ else if eq $labels.cause \"redacted\" }}No setting reveals a redacted block. Review the prompt and the actions of that turn instead.{{ else if eq $labels.cause \"partial\" }}{{ if eq $labels.api \"anthropic-messages\" }}Set THINKSPAN_SUMMARIES=always, or set thinking.display to \"summarized\" in the request. If it is set, the API gave no summary for some blocks: treat the rest as incomplete.{{ else if eq $labels.source \"claude-code\" }}Start it as thinkspan run --summaries always -- claude, or point an IDE extension at thinkspan proxy --summaries always. Or set \"showThinkingSummaries\": true in settings.json. If it is set, the API gave no summary for some blocks: treat the rest as incomplete.{{ else if eq $labels.source \"codex\" }}Codex has no further setting: with model_reasoning_summary at \"detailed\", current models often give nothing, or only headings.{{ else if eq $labels.source \"anthropic-sdk\" }}Set THINKSPAN_SUMMARIES=always, or set thinking.display to \"summarized\" in the request. If it is set, the API gave no summary for some blocks: treat the rest as incomplete.{{ else if eq $labels.source \"collector\" }}Set THINKSPAN_SUMMARIES=always, or set thinking.display to \"summarized\" in the request. If it is set, the API gave no summary for some blocks: treat the rest as incomplete.{{ else }}No setting makes the API summarise every block. Treat the readable part as incomplete.{{ end }}{{ else if eq $labels.cause \"display_omitted\" }}{{ if eq $labels.api \"anthropic-messages\" }}Set THINKSPAN_SUMMARIES=always, or set thinking.display to \"summarized\" in the request.{{ else if eq $labels.api \"openai-responses\" }}Set THINKSPAN_SUMMARIES=always, or set reasoning.summary to \"auto\" in the request. OpenAI allows that only for a verified organisation.{{ else if eq $labels.api \"openai-chat\" }}Ask the gateway for summaries: for Gemini, set include_thoughts in extra_body.google.thinking_config, and leave reasoning.exclude off. Or call the model's own API.{{ else if eq $labels.api \"gemini\" }}Set THINKSPAN_SUMMARIES=always, or set thinkingConfig.includeThoughts to true in the request.{{ else if eq $labels.api \"gemini-interactions\" }}Set THINKSPAN_SUMMARIES=always, or set generation_config.thinking_summaries to \"auto\" in the request.{{ else if eq $labels.api \"bedrock-converse\" }}Set THINKSPAN_SUMMARIES=always, or set thinking.display to \"summarized\" in additionalModelRequestFields. That works only for Claude.{{ else if eq $labels.source \"claude-code\" }}Start it as thinkspan run --summaries always -- claude, or point an IDE extension at thinkspan proxy --summaries always. With claude -p, add --thinking-display summarized. In the Agent SDK, set thinking.display to \"summarized\".{{ else if eq $labels.source \"codex\" }}Set model_reasoning_summary = \"detailed\" in config.toml. Current models may still give nothing, or only headings.{{ else if eq $labels.source \"copilot-cli\" }}Copilot CLI already asks for summaries, and no setting is known to get more.{{ else if eq $labels.source \"pi\" }}pi already asks for summaries, and no setting is known to get more.{{ else if eq $labels.source \"opencode\" }}For Claude, opencode asks for summaries only under a variant: use --variant high, or in 2.x -m PROVIDER/MODEL#high. For OpenAI it already asks.{{ else if eq $labels.source \"anthropic-sdk\" }}Set THINKSPAN_SUMMARIES=always, or set thinking.display to \"summarized\" in the request.{{ else if eq $labels.source \"collector\" }}Set THINKSPAN_SUMMARIES=always, or set thinking.display to \"summarized\" in the request.{{ else }}Ask for reasoning summaries in the request, if the API has a setting for that.{{ end }}{{ else if eq $labels.cause \"updates_only\" }}{{ if eq $labels.api \"anthropic-messages\" }}Set THINKSPAN_SUMMARIES=always, or set thinking.display to \"summarized\" in the request.{{ else if eq $labels.api \"openai-responses\" }}Set THINKSPAN_SUMMARIES=always, or set reasoning.summary to \"auto\" in the request. OpenAI allows that only for a verified organisation.{{ else if eq $labels.api \"openai-chat\" }}Ask the gateway for summaries: for Gemini, set include_thoughts in extra_body.google.thinking_config, and leave reasoning.exclude off. Or call the model's own API.{{ else if eq $labels.api \"gemini\" }}Set THINKSPAN_SUMMARIES=always, or set thinkingConfig.includeThoughts to true in the request.{{ else if eq $labels.api \"gemini-interactions\" }}Set THINKSPAN_SUMMARIES=always, or set generation_config.thinking_summaries to \"auto\" in the request.{{ else if eq $labels.api \"bedrock-converse\" }}Set THINKSPAN_SUMMARIES=always, or set thinking.display to \"summarized\" in additionalModelRequestFields. That works only for Claude.{{ else if eq $labels.source \"claude-code\" }}Start it as thinkspan run --summaries always -- claude, or point an IDE extension at thinkspan proxy --summaries always. Or set \"showThinkingSummaries\": true in settings.json. In the Agent SDK, set thinking.display to \"summarized\".{{ else if eq $labels.source \"codex\" }}Set model_reasoning_summary = \"detailed\" in config.toml. Current models may still give nothing, or only headings.{{ else if eq $labels.source \"copilot-cli\" }}Copilot CLI already asks for summaries, and no setting is known to get more.{{ else if eq $labels.source \"pi\" }}pi already asks for summaries, and no setting is known to get more.{{ else if eq $labels.source \"opencode\" }}For Claude, opencode asks for summaries only under a variant: use --variant high, or in 2.x -m PROVIDER/MODEL#high. For OpenAI it already asks.{{ else if eq $labels.source \"anthropic-sdk\" }}Set THINKSPAN_SUMMARIES=always, or set thinking.display to \"summarized\" in the request.{{ else if eq $labels.source \"collector\" }}Set THINKSPAN_SUMMARIES=always, or set thinking.display to \"summarized\" in the request.{{ else }}Ask for reasoning summaries in the request, if the API has a setting for that.{{ end }}{{ else if eq $labels.cause \"titles_only\" }}{{ if eq $labels.api \"anthropic-messages\" }}Set THINKSPAN_SUMMARIES=always, or set thinking.display to \"summarized\" in the request. Titles are status lines, not an account of the reasoning.{{ else if eq $labels.source \"claude-code\" }}Start it as thinkspan run --summaries always -- claude, or point an IDE extension at thinkspan proxy --summaries always. Or set \"showThinkingSummaries\": true in settings.json. With claude -p, add --thinking-display summarized. In the Agent SDK, set thinking.display to \"summarized\".{{ else if eq $labels.source \"codex\" }}Codex has no further setting: with model_reasoning_summary at \"detailed\", current models often give nothing, or only headings.{{ else if eq $labels.source \"anthropic-sdk\" }}Set THINKSPAN_SUMMARIES=always, or set thinking.display to \"summarized\" in the request. Titles are status lines, not an account of the reasoning.{{ else if eq $labels.source \"collector\" }}Set THINKSPAN_SUMMARIES=always, or set thinking.display to \"summarized\" in the request. Titles are status lines, not an account of the reasoning.{{ else }}No setting is known to turn headings into a summary. Treat them as status lines.{{ end }}{{ else if eq $labels.cause \"empty_summary\" }}{{ if eq $labels.api \"anthropic-messages\" }}The request is right. If this is frequent, check that no gateway drops thinking.display.{{ else if eq $labels.source \"claude-code\" }}The setting is right. If this is frequent, check that no gateway drops thinking.display.{{ else if eq $labels.source \"codex\" }}Codex has no further setting: with model_reasoning_summary at \"detailed\", current models often give nothing, or only headings.{{ else if eq $labels.source \"anthropic-sdk\" }}The request is right. If this is frequent, check that no gateway drops thinking.display.{{ else if eq $labels.source \"collector\" }}The request is right. If this is frequent, check that no gateway drops thinking.display.{{ else }}The request is right, and the API leaves some turns without a summary. No setting helps.{{ end }}{{ else if eq $labels.cause \"model_default\" }}{{ if eq $labels.api \"anthropic-messages\" }}Set THINKSPAN_SUMMARIES=ask, or set thinking.display to \"summarized\" in the request. Newer models omit the summary unless asked.{{ else if eq $labels.api \"openai-responses\" }}Set THINKSPAN_SUMMARIES=ask, or set reasoning.summary to \"auto\" in the request. OpenAI allows that only for a verified organisation.{{ else if eq $labels.api \"openai-chat\" }}Ask the gateway for summaries: for Gemini, set include_thoughts in extra_body.google.thinking_config, and leave reasoning.exclude off. Or call the model's own API.{{ else if eq $labels.api \"gemini\" }}Set THINKSPAN_SUMMARIES=ask, or set thinkingConfig.includeThoughts to true in the request.{{ else if eq $labels.api \"gemini-interactions\" }}Set THINKSPAN_SUMMARIES=ask, or set generation_config.thinking_summaries to \"auto\" in the request.{{ else if eq $labels.api \"bedrock-converse\" }}Set THINKSPAN_SUMMARIES=ask, or set thinking.display to \"summarized\" in additionalModelRequestFields. That works only for Claude.{{ else if eq $labels.source \"claude-code\" }}Start it as thinkspan run --summaries always -- claude, or point an IDE extension at thinkspan proxy --summaries always. Or set \"showThinkingSummaries\": true in settings.json. With claude -p, add --thinking-display summarized. In the Agent SDK, set thinking.display to \"summarized\".{{ else if eq $labels.source \"codex\" }}Set model_reasoning_summary = \"detailed\" in config.toml. Current models may still give nothing, or only headings.{{ else if eq $labels.source \"copilot-cli\" }}Copilot CLI already asks for summaries, and no setting is known to get more.{{ else if eq $labels.source \"pi\" }}pi already asks for summaries, and no setting is known to get more.{{ else if eq $labels.source \"opencode\" }}For Claude, opencode asks for summaries only under a variant: use --variant high, or in 2.x -m PROVIDER/MODEL#high. For OpenAI it already asks.{{ else if eq $labels.source \"anthropic-sdk\" }}Set THINKSPAN_SUMMARIES=ask, or set thinking.display to \"summarized\" in the request. Newer models omit the summary unless asked.{{ else if eq $labels.source \"collector\" }}Set THINKSPAN_SUMMARIES=ask, or set thinking.display to \"summarized\" in the request. Newer models omit the summary unless asked.{{ else }}Ask for reasoning summaries in the request, if the API has a setting for that.{{ end }}{{ else if eq $labels.cause \"unrecorded\" }}{{ if eq $labels.api \"anthropic-messages\" }}Set thinking.display to \"summarized\" in the request.{{ else if eq $labels.api \"openai-responses\" }}Set reasoning.summary to \"auto\" in the request. OpenAI allows that only for a verified organisation.{{ else if eq $labels.api \"openai-chat\" }}Ask the gateway for summaries: for Gemini, set include_thoughts in extra_body.google.thinking_config, and leave reasoning.exclude off. Or call the model's own API.{{ else if eq $labels.api \"gemini\" }}Set thinkingConfig.includeThoughts to true in the request.{{ else if eq $labels.api \"gemini-interactions\" }}Set generation_config.thinking_summaries to \"auto\" in the request.{{ else if eq $labels.api \"bedrock-converse\" }}Set thinking.display to \"summarized\" in additionalModelRequestFields. That works only for Claude.{{ else if eq $labels.source \"claude-code\" }}Start it as thinkspan run --summaries always -- claude, or point an IDE extension at thinkspan proxy --summaries always. Or set \"showThinkingSummaries\": true in settings.json. With claude -p, add --thinking-display summarized. In the Agent SDK, set thinking.display to \"summarized\". Also update Claude Code.{{ else if eq $labels.source \"codex\" }}Set model_reasoning_summary = \"detailed\" in config.toml. Current models may still give nothing, or only headings.{{ else if eq $labels.source \"copilot-cli\" }}Copilot CLI already asks for summaries, and no setting is known to get more.{{ else if eq $labels.source \"pi\" }}pi already asks for summaries, and no setting is known to get more.{{ else if eq $labels.source \"opencode\" }}For Claude, opencode asks for summaries only under a variant: use --variant high, or in 2.x -m PROVIDER/MODEL#high. For OpenAI it already asks.{{ else if eq $labels.source \"anthropic-sdk\" }}Set thinking.display to \"summarized\" in the request.{{ else if eq $labels.source \"collector\" }}Set thinking.display to \"summarized\" in the request.{{ else }}Ask for reasoning summaries in the request, if the API has a setting for that.{{ end }}{{ end }}"
          runbook_url: http://localhost:9090/user/runbook.html#thinkspansensitivetoolunexplained
          traces_url: http://localhost:16686/search?lookback={{ if $labels.late }}170h{{ else }}2h{{ end }}&service={{ $labels.service_name | urlquery }}&tags={{ printf "{\"thinkspan.reasoning.cause\":%q,\"gen_ai.response.model\":%q,\"gen_ai.tool.name\":%q,\"thinkspan.tool.effect\":%q}" $labels.cause $labels.model $labels.tool $labels.effect | urlquery }}
      - uid: ThinkspanSendAfterFetch
        title: ThinkspanSendAfterFetch
        condition: B
        data:
          - refId: A
            datasourceUid: thinkspan-prometheus
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: A
              expr: sum by (service_name, team, source, tool, effect, late) (max_over_time(thinkspan_tool_calls_total{outcome!="denied", effect="send", after_fetch="true", approval!="person"}[10m]) - (max_over_time(thinkspan_tool_calls_total{outcome!="denied", effect="send", after_fetch="true", approval!="person"}[1h] offset 10m) or last_over_time(thinkspan_tool_calls_total:checkpoint{outcome!="denied", effect="send", after_fetch="true", approval!="person"}[30d] offset 10m)) or max_over_time(thinkspan_tool_calls_total{outcome!="denied", effect="send", after_fetch="true", approval!="person"}[10m])) > 0
              instant: true
          - refId: B
            datasourceUid: __expr__
            model:
              refId: B
              type: threshold
              expression: A
              conditions:
                - evaluator:
                    type: gt
                    params:
                      - 0
        noDataState: OK
        execErrState: Error
        for: 0s
        labels:
          severity: critical
        annotations:
          summary: A call sent data out after outside content was read, and no person is known to have approved it.
          description: "{{ $labels.tool }} sent data out after a fetch in {{ $labels.service_name }}{{ if $labels.team }} of team {{ $labels.team }}{{ end }}.{{ if $labels.late }} Its span arrived late, so it ran up to a week ago.{{ end }}"
          remedy: Check that the user asked for this. If not, take what was fetched as hostile, and replace any secret that was sent.
          runbook_url: http://localhost:9090/user/runbook.html#thinkspansendafterfetch
          traces_url: http://localhost:16686/search?lookback={{ if $labels.late }}170h{{ else }}2h{{ end }}&service={{ $labels.service_name | urlquery }}&tags={{ printf "{\"gen_ai.tool.name\":%q,\"thinkspan.tool.effect\":%q,\"thinkspan.tool.after_fetch\":%q}" $labels.tool $labels.effect "true" | urlquery }}
      - uid: ThinkspanReasoningDropped
        title: ThinkspanReasoningDropped
        condition: B
        data:
          - refId: A
            datasourceUid: thinkspan-prometheus
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: A
              expr: sum by (service_name, team, model, api, source) (max_over_time(thinkspan_turns_total{carried="dropped"}[10m]) - (max_over_time(thinkspan_turns_total{carried="dropped"}[1h] offset 10m) or last_over_time(thinkspan_turns_total:checkpoint{carried="dropped"}[30d] offset 10m)) or max_over_time(thinkspan_turns_total{carried="dropped"}[10m])) > 0
              instant: true
          - refId: B
            datasourceUid: __expr__
            model:
              refId: B
              type: threshold
              expression: A
              conditions:
                - evaluator:
                    type: gt
                    params:
                      - 0
        noDataState: OK
        execErrState: Error
        for: 0s
        labels:
          severity: warning
        annotations:
          summary: A request answered tool calls without the reasoning that led to them.
          description: "{{ $labels.model }} had to go on without its earlier reasoning in {{ $labels.service_name }}{{ if $labels.team }} of team {{ $labels.team }}{{ end }}."
          remedy: "{{ if eq $labels.api \"anthropic-messages\" }}Send the assistant message back as it came, with every thinking and redacted_thinking block.{{ else if eq $labels.api \"openai-responses\" }}Send every reasoning item of the output back in input, or set previous_response_id.{{ else if eq $labels.api \"openai-chat\" }}Send the assistant message back as it came, with its reasoning_content, reasoning_details and signatures. In a framework, use the adapter for that vendor, not the generic one for OpenAI.{{ else if eq $labels.api \"gemini\" }}Send the parts of the model back as they came, each with its own thoughtSignature.{{ else if eq $labels.api \"gemini-interactions\" }}Send every thought step back in input, or set previous_interaction_id.{{ else if eq $labels.api \"bedrock-converse\" }}Send the assistant message back as it came, with every reasoningContent block and its signature.{{ else if eq $labels.api \"ollama\" }}Send the assistant message back with its thinking field.{{ else }}Send the model's turn back as it came.{{ end }}"
          runbook_url: http://localhost:9090/user/runbook.html#thinkspanreasoningdropped
          traces_url: http://localhost:16686/search?lookback=2h&service={{ $labels.service_name | urlquery }}&tags={{ printf "{\"thinkspan.reasoning.carried\":%q}" "dropped" | urlquery }}
      - uid: ThinkspanModelSwapped
        title: ThinkspanModelSwapped
        condition: B
        data:
          - refId: A
            datasourceUid: thinkspan-prometheus
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: A
              expr: sum by (service_name, team, asked_model, model, api, source) (max_over_time(thinkspan_turns_total{asked_model!=""}[10m]) - (max_over_time(thinkspan_turns_total{asked_model!=""}[1h] offset 10m) or last_over_time(thinkspan_turns_total:checkpoint{asked_model!=""}[30d] offset 10m)) or max_over_time(thinkspan_turns_total{asked_model!=""}[10m])) > 0
              instant: true
          - refId: B
            datasourceUid: __expr__
            model:
              refId: B
              type: threshold
              expression: A
              conditions:
                - evaluator:
                    type: gt
                    params:
                      - 0
        noDataState: OK
        execErrState: Error
        for: 0s
        labels:
          severity: warning
        annotations:
          summary: Another model answered than was asked for.
          description: "{{ $labels.service_name }}{{ if $labels.team }} of team {{ $labels.team }}{{ end }} asked for {{ $labels.asked_model }}, and {{ $labels.model }} answered."
          remedy: Check the request's fallbacks, the routes of any gateway, and whether the model was retired.
          runbook_url: http://localhost:9090/user/runbook.html#thinkspanmodelswapped
          traces_url: http://localhost:16686/search?lookback=2h&service={{ $labels.service_name | urlquery }}&tags={{ printf "{\"thinkspan.model.swapped\":%q,\"gen_ai.request.model\":%q}" "true" $labels.asked_model | urlquery }}
      - uid: ThinkspanHiddenTokensHigh
        title: ThinkspanHiddenTokensHigh
        condition: B
        data:
          - refId: A
            datasourceUid: thinkspan-prometheus
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: A
              expr: sum by (service_name, team, model, cause, api, source) (max_over_time(thinkspan_reasoning_tokens_total{visibility=~"encrypted|withheld"}[1h]) - (max_over_time(thinkspan_reasoning_tokens_total{visibility=~"encrypted|withheld"}[1h] offset 1h) or last_over_time(thinkspan_reasoning_tokens_total:checkpoint{visibility=~"encrypted|withheld"}[30d] offset 1h)) or max_over_time(thinkspan_reasoning_tokens_total{visibility=~"encrypted|withheld"}[1h])) > 200000
              instant: true
          - refId: B
            datasourceUid: __expr__
            model:
              refId: B
              type: threshold
              expression: A
              conditions:
                - evaluator:
                    type: gt
                    params:
                      - 0
        noDataState: OK
        execErrState: Error
        for: 0s
        labels:
          severity: warning
        annotations:
          summary: Many reasoning tokens are billed with no readable account.
          description: "Over 200000 hidden reasoning tokens were billed in 1h in {{ $labels.service_name }}{{ if $labels.team }} of team {{ $labels.team }}{{ end }} with {{ $labels.model }} (cause: {{ $labels.cause }})."
          remedy: "{{ if eq $labels.cause \"no_block\" }}Make the gateway or proxy in front of the API pass thinking blocks through unchanged.{{ else if eq $labels.cause \"not_returned\" }}{{ if eq $labels.api \"openai-responses\" }}Set THINKSPAN_SUMMARIES=ask, or set reasoning.summary to \"auto\" in the request. OpenAI still bills some turns, such as web searches, with no reasoning item, and no setting helps with those.{{ else if eq $labels.api \"openai-chat\" }}Chat Completions returns no reasoning from OpenAI: use the Responses API, with reasoning.summary set to \"auto\". On other servers, remove reasoning.exclude or reasoning_format \"hidden\".{{ else if eq $labels.api \"gemini\" }}Set THINKSPAN_SUMMARIES=always, or set thinkingConfig.includeThoughts to true in the request.{{ else if eq $labels.api \"gemini-interactions\" }}Set THINKSPAN_SUMMARIES=always, or set generation_config.thinking_summaries to \"auto\" in the request.{{ else if eq $labels.source \"codex\" }}The log holds nothing of this reasoning, not even its encrypted form. No setting is known to help.{{ else if eq $labels.source \"gemini-cli\" }}Gemini CLI already asks for summaries, and its log drops signatures. No setting helps.{{ else }}No setting is known to help. Review the prompt and the actions of that turn instead.{{ end }}{{ else if eq $labels.cause \"redacted\" }}No setting reveals a redacted block. Review the prompt and the actions of that turn instead.{{ else if eq $labels.cause \"partial\" }}{{ if eq $labels.api \"anthropic-messages\" }}Set THINKSPAN_SUMMARIES=always, or set thinking.display to \"summarized\" in the request. If it is set, the API gave no summary for some blocks: treat the rest as incomplete.{{ else if eq $labels.source \"claude-code\" }}Start it as thinkspan run --summaries always -- claude, or point an IDE extension at thinkspan proxy --summaries always. Or set \"showThinkingSummaries\": true in settings.json. If it is set, the API gave no summary for some blocks: treat the rest as incomplete.{{ else if eq $labels.source \"codex\" }}Codex has no further setting: with model_reasoning_summary at \"detailed\", current models often give nothing, or only headings.{{ else if eq $labels.source \"anthropic-sdk\" }}Set THINKSPAN_SUMMARIES=always, or set thinking.display to \"summarized\" in the request. If it is set, the API gave no summary for some blocks: treat the rest as incomplete.{{ else if eq $labels.source \"collector\" }}Set THINKSPAN_SUMMARIES=always, or set thinking.display to \"summarized\" in the request. If it is set, the API gave no summary for some blocks: treat the rest as incomplete.{{ else }}No setting makes the API summarise every block. Treat the readable part as incomplete.{{ end }}{{ else if eq $labels.cause \"display_omitted\" }}{{ if eq $labels.api \"anthropic-messages\" }}Set THINKSPAN_SUMMARIES=always, or set thinking.display to \"summarized\" in the request.{{ else if eq $labels.api \"openai-responses\" }}Set THINKSPAN_SUMMARIES=always, or set reasoning.summary to \"auto\" in the request. OpenAI allows that only for a verified organisation.{{ else if eq $labels.api \"openai-chat\" }}Ask the gateway for summaries: for Gemini, set include_thoughts in extra_body.google.thinking_config, and leave reasoning.exclude off. Or call the model's own API.{{ else if eq $labels.api \"gemini\" }}Set THINKSPAN_SUMMARIES=always, or set thinkingConfig.includeThoughts to true in the request.{{ else if eq $labels.api \"gemini-interactions\" }}Set THINKSPAN_SUMMARIES=always, or set generation_config.thinking_summaries to \"auto\" in the request.{{ else if eq $labels.api \"bedrock-converse\" }}Set THINKSPAN_SUMMARIES=always, or set thinking.display to \"summarized\" in additionalModelRequestFields. That works only for Claude.{{ else if eq $labels.source \"claude-code\" }}Start it as thinkspan run --summaries always -- claude, or point an IDE extension at thinkspan proxy --summaries always. With claude -p, add --thinking-display summarized. In the Agent SDK, set thinking.display to \"summarized\".{{ else if eq $labels.source \"codex\" }}Set model_reasoning_summary = \"detailed\" in config.toml. Current models may still give nothing, or only headings.{{ else if eq $labels.source \"copilot-cli\" }}Copilot CLI already asks for summaries, and no setting is known to get more.{{ else if eq $labels.source \"pi\" }}pi already asks for summaries, and no setting is known to get more.{{ else if eq $labels.source \"opencode\" }}For Claude, opencode asks for summaries only under a variant: use --variant high, or in 2.x -m PROVIDER/MODEL#high. For OpenAI it already asks.{{ else if eq $labels.source \"anthropic-sdk\" }}Set THINKSPAN_SUMMARIES=always, or set thinking.display to \"summarized\" in the request.{{ else if eq $labels.source \"collector\" }}Set THINKSPAN_SUMMARIES=always, or set thinking.display to \"summarized\" in the request.{{ else }}Ask for reasoning summaries in the request, if the API has a setting for that.{{ end }}{{ else if eq $labels.cause \"updates_only\" }}{{ if eq $labels.api \"anthropic-messages\" }}Set THINKSPAN_SUMMARIES=always, or set thinking.display to \"summarized\" in the request.{{ else if eq $labels.api \"openai-responses\" }}Set THINKSPAN_SUMMARIES=always, or set reasoning.summary to \"auto\" in the request. OpenAI allows that only for a verified organisation.{{ else if eq $labels.api \"openai-chat\" }}Ask the gateway for summaries: for Gemini, set include_thoughts in extra_body.google.thinking_config, and leave reasoning.exclude off. Or call the model's own API.{{ else if eq $labels.api \"gemini\" }}Set THINKSPAN_SUMMARIES=always, or set thinkingConfig.includeThoughts to true in the request.{{ else if eq $labels.api \"gemini-interactions\" }}Set THINKSPAN_SUMMARIES=always, or set generation_config.thinking_summaries to \"auto\" in the request.{{ else if eq $labels.api \"bedrock-converse\" }}Set THINKSPAN_SUMMARIES=always, or set thinking.display to \"summarized\" in additionalModelRequestFields. That works only for Claude.{{ else if eq $labels.source \"claude-code\" }}Start it as thinkspan run --summaries always -- claude, or point an IDE extension at thinkspan proxy --summaries always. Or set \"showThinkingSummaries\": true in settings.json. In the Agent SDK, set thinking.display to \"summarized\".{{ else if eq $labels.source \"codex\" }}Set model_reasoning_summary = \"detailed\" in config.toml. Current models may still give nothing, or only headings.{{ else if eq $labels.source \"copilot-cli\" }}Copilot CLI already asks for summaries, and no setting is known to get more.{{ else if eq $labels.source \"pi\" }}pi already asks for summaries, and no setting is known to get more.{{ else if eq $labels.source \"opencode\" }}For Claude, opencode asks for summaries only under a variant: use --variant high, or in 2.x -m PROVIDER/MODEL#high. For OpenAI it already asks.{{ else if eq $labels.source \"anthropic-sdk\" }}Set THINKSPAN_SUMMARIES=always, or set thinking.display to \"summarized\" in the request.{{ else if eq $labels.source \"collector\" }}Set THINKSPAN_SUMMARIES=always, or set thinking.display to \"summarized\" in the request.{{ else }}Ask for reasoning summaries in the request, if the API has a setting for that.{{ end }}{{ else if eq $labels.cause \"titles_only\" }}{{ if eq $labels.api \"anthropic-messages\" }}Set THINKSPAN_SUMMARIES=always, or set thinking.display to \"summarized\" in the request. Titles are status lines, not an account of the reasoning.{{ else if eq $labels.source \"claude-code\" }}Start it as thinkspan run --summaries always -- claude, or point an IDE extension at thinkspan proxy --summaries always. Or set \"showThinkingSummaries\": true in settings.json. With claude -p, add --thinking-display summarized. In the Agent SDK, set thinking.display to \"summarized\".{{ else if eq $labels.source \"codex\" }}Codex has no further setting: with model_reasoning_summary at \"detailed\", current models often give nothing, or only headings.{{ else if eq $labels.source \"anthropic-sdk\" }}Set THINKSPAN_SUMMARIES=always, or set thinking.display to \"summarized\" in the request. Titles are status lines, not an account of the reasoning.{{ else if eq $labels.source \"collector\" }}Set THINKSPAN_SUMMARIES=always, or set thinking.display to \"summarized\" in the request. Titles are status lines, not an account of the reasoning.{{ else }}No setting is known to turn headings into a summary. Treat them as status lines.{{ end }}{{ else if eq $labels.cause \"empty_summary\" }}{{ if eq $labels.api \"anthropic-messages\" }}The request is right. If this is frequent, check that no gateway drops thinking.display.{{ else if eq $labels.source \"claude-code\" }}The setting is right. If this is frequent, check that no gateway drops thinking.display.{{ else if eq $labels.source \"codex\" }}Codex has no further setting: with model_reasoning_summary at \"detailed\", current models often give nothing, or only headings.{{ else if eq $labels.source \"anthropic-sdk\" }}The request is right. If this is frequent, check that no gateway drops thinking.display.{{ else if eq $labels.source \"collector\" }}The request is right. If this is frequent, check that no gateway drops thinking.display.{{ else }}The request is right, and the API leaves some turns without a summary. No setting helps.{{ end }}{{ else if eq $labels.cause \"model_default\" }}{{ if eq $labels.api \"anthropic-messages\" }}Set THINKSPAN_SUMMARIES=ask, or set thinking.display to \"summarized\" in the request. Newer models omit the summary unless asked.{{ else if eq $labels.api \"openai-responses\" }}Set THINKSPAN_SUMMARIES=ask, or set reasoning.summary to \"auto\" in the request. OpenAI allows that only for a verified organisation.{{ else if eq $labels.api \"openai-chat\" }}Ask the gateway for summaries: for Gemini, set include_thoughts in extra_body.google.thinking_config, and leave reasoning.exclude off. Or call the model's own API.{{ else if eq $labels.api \"gemini\" }}Set THINKSPAN_SUMMARIES=ask, or set thinkingConfig.includeThoughts to true in the request.{{ else if eq $labels.api \"gemini-interactions\" }}Set THINKSPAN_SUMMARIES=ask, or set generation_config.thinking_summaries to \"auto\" in the request.{{ else if eq $labels.api \"bedrock-converse\" }}Set THINKSPAN_SUMMARIES=ask, or set thinking.display to \"summarized\" in additionalModelRequestFields. That works only for Claude.{{ else if eq $labels.source \"claude-code\" }}Start it as thinkspan run --summaries always -- claude, or point an IDE extension at thinkspan proxy --summaries always. Or set \"showThinkingSummaries\": true in settings.json. With claude -p, add --thinking-display summarized. In the Agent SDK, set thinking.display to \"summarized\".{{ else if eq $labels.source \"codex\" }}Set model_reasoning_summary = \"detailed\" in config.toml. Current models may still give nothing, or only headings.{{ else if eq $labels.source \"copilot-cli\" }}Copilot CLI already asks for summaries, and no setting is known to get more.{{ else if eq $labels.source \"pi\" }}pi already asks for summaries, and no setting is known to get more.{{ else if eq $labels.source \"opencode\" }}For Claude, opencode asks for summaries only under a variant: use --variant high, or in 2.x -m PROVIDER/MODEL#high. For OpenAI it already asks.{{ else if eq $labels.source \"anthropic-sdk\" }}Set THINKSPAN_SUMMARIES=ask, or set thinking.display to \"summarized\" in the request. Newer models omit the summary unless asked.{{ else if eq $labels.source \"collector\" }}Set THINKSPAN_SUMMARIES=ask, or set thinking.display to \"summarized\" in the request. Newer models omit the summary unless asked.{{ else }}Ask for reasoning summaries in the request, if the API has a setting for that.{{ end }}{{ else if eq $labels.cause \"unrecorded\" }}{{ if eq $labels.api \"anthropic-messages\" }}Set thinking.display to \"summarized\" in the request.{{ else if eq $labels.api \"openai-responses\" }}Set reasoning.summary to \"auto\" in the request. OpenAI allows that only for a verified organisation.{{ else if eq $labels.api \"openai-chat\" }}Ask the gateway for summaries: for Gemini, set include_thoughts in extra_body.google.thinking_config, and leave reasoning.exclude off. Or call the model's own API.{{ else if eq $labels.api \"gemini\" }}Set thinkingConfig.includeThoughts to true in the request.{{ else if eq $labels.api \"gemini-interactions\" }}Set generation_config.thinking_summaries to \"auto\" in the request.{{ else if eq $labels.api \"bedrock-converse\" }}Set thinking.display to \"summarized\" in additionalModelRequestFields. That works only for Claude.{{ else if eq $labels.source \"claude-code\" }}Start it as thinkspan run --summaries always -- claude, or point an IDE extension at thinkspan proxy --summaries always. Or set \"showThinkingSummaries\": true in settings.json. With claude -p, add --thinking-display summarized. In the Agent SDK, set thinking.display to \"summarized\". Also update Claude Code.{{ else if eq $labels.source \"codex\" }}Set model_reasoning_summary = \"detailed\" in config.toml. Current models may still give nothing, or only headings.{{ else if eq $labels.source \"copilot-cli\" }}Copilot CLI already asks for summaries, and no setting is known to get more.{{ else if eq $labels.source \"pi\" }}pi already asks for summaries, and no setting is known to get more.{{ else if eq $labels.source \"opencode\" }}For Claude, opencode asks for summaries only under a variant: use --variant high, or in 2.x -m PROVIDER/MODEL#high. For OpenAI it already asks.{{ else if eq $labels.source \"anthropic-sdk\" }}Set thinking.display to \"summarized\" in the request.{{ else if eq $labels.source \"collector\" }}Set thinking.display to \"summarized\" in the request.{{ else }}Ask for reasoning summaries in the request, if the API has a setting for that.{{ end }}{{ end }}"
          runbook_url: http://localhost:9090/user/runbook.html#thinkspanhiddentokenshigh
          traces_url: http://localhost:16686/search?lookback=2h&service={{ $labels.service_name | urlquery }}&tags={{ printf "{\"thinkspan.reasoning.cause\":%q,\"gen_ai.response.model\":%q}" $labels.cause $labels.model | urlquery }}
      - uid: ThinkspanHiddenReasoningHitLimit
        title: ThinkspanHiddenReasoningHitLimit
        condition: B
        data:
          - refId: A
            datasourceUid: thinkspan-prometheus
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: A
              expr: sum by (service_name, team, model, cause, api, source) (max_over_time(thinkspan_turns_total{visibility=~"encrypted|withheld", hit_max_tokens="true"}[10m]) - (max_over_time(thinkspan_turns_total{visibility=~"encrypted|withheld", hit_max_tokens="true"}[1h] offset 10m) or last_over_time(thinkspan_turns_total:checkpoint{visibility=~"encrypted|withheld", hit_max_tokens="true"}[30d] offset 10m)) or max_over_time(thinkspan_turns_total{visibility=~"encrypted|withheld", hit_max_tokens="true"}[10m])) > 0
              instant: true
          - refId: B
            datasourceUid: __expr__
            model:
              refId: B
              type: threshold
              expression: A
              conditions:
                - evaluator:
                    type: gt
                    params:
                      - 0
        noDataState: OK
        execErrState: Error
        for: 0s
        labels:
          severity: warning
        annotations:
          summary: A turn with hidden reasoning ran into its output limit.
          description: "A turn was cut off by its output limit in {{ $labels.service_name }}{{ if $labels.team }} of team {{ $labels.team }}{{ end }} with {{ $labels.model }} (cause: {{ $labels.cause }}). Raise the limit, or lower the effort."
          remedy: "{{ if eq $labels.cause \"no_block\" }}Make the gateway or proxy in front of the API pass thinking blocks through unchanged.{{ else if eq $labels.cause \"not_returned\" }}{{ if eq $labels.api \"openai-responses\" }}Set THINKSPAN_SUMMARIES=ask, or set reasoning.summary to \"auto\" in the request. OpenAI still bills some turns, such as web searches, with no reasoning item, and no setting helps with those.{{ else if eq $labels.api \"openai-chat\" }}Chat Completions returns no reasoning from OpenAI: use the Responses API, with reasoning.summary set to \"auto\". On other servers, remove reasoning.exclude or reasoning_format \"hidden\".{{ else if eq $labels.api \"gemini\" }}Set THINKSPAN_SUMMARIES=always, or set thinkingConfig.includeThoughts to true in the request.{{ else if eq $labels.api \"gemini-interactions\" }}Set THINKSPAN_SUMMARIES=always, or set generation_config.thinking_summaries to \"auto\" in the request.{{ else if eq $labels.source \"codex\" }}The log holds nothing of this reasoning, not even its encrypted form. No setting is known to help.{{ else if eq $labels.source \"gemini-cli\" }}Gemini CLI already asks for summaries, and its log drops signatures. No setting helps.{{ else }}No setting is known to help. Review the prompt and the actions of that turn instead.{{ end }}{{ else if eq $labels.cause \"redacted\" }}No setting reveals a redacted block. Review the prompt and the actions of that turn instead.{{ else if eq $labels.cause \"partial\" }}{{ if eq $labels.api \"anthropic-messages\" }}Set THINKSPAN_SUMMARIES=always, or set thinking.display to \"summarized\" in the request. If it is set, the API gave no summary for some blocks: treat the rest as incomplete.{{ else if eq $labels.source \"claude-code\" }}Start it as thinkspan run --summaries always -- claude, or point an IDE extension at thinkspan proxy --summaries always. Or set \"showThinkingSummaries\": true in settings.json. If it is set, the API gave no summary for some blocks: treat the rest as incomplete.{{ else if eq $labels.source \"codex\" }}Codex has no further setting: with model_reasoning_summary at \"detailed\", current models often give nothing, or only headings.{{ else if eq $labels.source \"anthropic-sdk\" }}Set THINKSPAN_SUMMARIES=always, or set thinking.display to \"summarized\" in the request. If it is set, the API gave no summary for some blocks: treat the rest as incomplete.{{ else if eq $labels.source \"collector\" }}Set THINKSPAN_SUMMARIES=always, or set thinking.display to \"summarized\" in the request. If it is set, the API gave no summary for some blocks: treat the rest as incomplete.{{ else }}No setting makes the API summarise every block. Treat the readable part as incomplete.{{ end }}{{ else if eq $labels.cause \"display_omitted\" }}{{ if eq $labels.api \"anthropic-messages\" }}Set THINKSPAN_SUMMARIES=always, or set thinking.display to \"summarized\" in the request.{{ else if eq $labels.api \"openai-responses\" }}Set THINKSPAN_SUMMARIES=always, or set reasoning.summary to \"auto\" in the request. OpenAI allows that only for a verified organisation.{{ else if eq $labels.api \"openai-chat\" }}Ask the gateway for summaries: for Gemini, set include_thoughts in extra_body.google.thinking_config, and leave reasoning.exclude off. Or call the model's own API.{{ else if eq $labels.api \"gemini\" }}Set THINKSPAN_SUMMARIES=always, or set thinkingConfig.includeThoughts to true in the request.{{ else if eq $labels.api \"gemini-interactions\" }}Set THINKSPAN_SUMMARIES=always, or set generation_config.thinking_summaries to \"auto\" in the request.{{ else if eq $labels.api \"bedrock-converse\" }}Set THINKSPAN_SUMMARIES=always, or set thinking.display to \"summarized\" in additionalModelRequestFields. That works only for Claude.{{ else if eq $labels.source \"claude-code\" }}Start it as thinkspan run --summaries always -- claude, or point an IDE extension at thinkspan proxy --summaries always. With claude -p, add --thinking-display summarized. In the Agent SDK, set thinking.display to \"summarized\".{{ else if eq $labels.source \"codex\" }}Set model_reasoning_summary = \"detailed\" in config.toml. Current models may still give nothing, or only headings.{{ else if eq $labels.source \"copilot-cli\" }}Copilot CLI already asks for summaries, and no setting is known to get more.{{ else if eq $labels.source \"pi\" }}pi already asks for summaries, and no setting is known to get more.{{ else if eq $labels.source \"opencode\" }}For Claude, opencode asks for summaries only under a variant: use --variant high, or in 2.x -m PROVIDER/MODEL#high. For OpenAI it already asks.{{ else if eq $labels.source \"anthropic-sdk\" }}Set THINKSPAN_SUMMARIES=always, or set thinking.display to \"summarized\" in the request.{{ else if eq $labels.source \"collector\" }}Set THINKSPAN_SUMMARIES=always, or set thinking.display to \"summarized\" in the request.{{ else }}Ask for reasoning summaries in the request, if the API has a setting for that.{{ end }}{{ else if eq $labels.cause \"updates_only\" }}{{ if eq $labels.api \"anthropic-messages\" }}Set THINKSPAN_SUMMARIES=always, or set thinking.display to \"summarized\" in the request.{{ else if eq $labels.api \"openai-responses\" }}Set THINKSPAN_SUMMARIES=always, or set reasoning.summary to \"auto\" in the request. OpenAI allows that only for a verified organisation.{{ else if eq $labels.api \"openai-chat\" }}Ask the gateway for summaries: for Gemini, set include_thoughts in extra_body.google.thinking_config, and leave reasoning.exclude off. Or call the model's own API.{{ else if eq $labels.api \"gemini\" }}Set THINKSPAN_SUMMARIES=always, or set thinkingConfig.includeThoughts to true in the request.{{ else if eq $labels.api \"gemini-interactions\" }}Set THINKSPAN_SUMMARIES=always, or set generation_config.thinking_summaries to \"auto\" in the request.{{ else if eq $labels.api \"bedrock-converse\" }}Set THINKSPAN_SUMMARIES=always, or set thinking.display to \"summarized\" in additionalModelRequestFields. That works only for Claude.{{ else if eq $labels.source \"claude-code\" }}Start it as thinkspan run --summaries always -- claude, or point an IDE extension at thinkspan proxy --summaries always. Or set \"showThinkingSummaries\": true in settings.json. In the Agent SDK, set thinking.display to \"summarized\".{{ else if eq $labels.source \"codex\" }}Set model_reasoning_summary = \"detailed\" in config.toml. Current models may still give nothing, or only headings.{{ else if eq $labels.source \"copilot-cli\" }}Copilot CLI already asks for summaries, and no setting is known to get more.{{ else if eq $labels.source \"pi\" }}pi already asks for summaries, and no setting is known to get more.{{ else if eq $labels.source \"opencode\" }}For Claude, opencode asks for summaries only under a variant: use --variant high, or in 2.x -m PROVIDER/MODEL#high. For OpenAI it already asks.{{ else if eq $labels.source \"anthropic-sdk\" }}Set THINKSPAN_SUMMARIES=always, or set thinking.display to \"summarized\" in the request.{{ else if eq $labels.source \"collector\" }}Set THINKSPAN_SUMMARIES=always, or set thinking.display to \"summarized\" in the request.{{ else }}Ask for reasoning summaries in the request, if the API has a setting for that.{{ end }}{{ else if eq $labels.cause \"titles_only\" }}{{ if eq $labels.api \"anthropic-messages\" }}Set THINKSPAN_SUMMARIES=always, or set thinking.display to \"summarized\" in the request. Titles are status lines, not an account of the reasoning.{{ else if eq $labels.source \"claude-code\" }}Start it as thinkspan run --summaries always -- claude, or point an IDE extension at thinkspan proxy --summaries always. Or set \"showThinkingSummaries\": true in settings.json. With claude -p, add --thinking-display summarized. In the Agent SDK, set thinking.display to \"summarized\".{{ else if eq $labels.source \"codex\" }}Codex has no further setting: with model_reasoning_summary at \"detailed\", current models often give nothing, or only headings.{{ else if eq $labels.source \"anthropic-sdk\" }}Set THINKSPAN_SUMMARIES=always, or set thinking.display to \"summarized\" in the request. Titles are status lines, not an account of the reasoning.{{ else if eq $labels.source \"collector\" }}Set THINKSPAN_SUMMARIES=always, or set thinking.display to \"summarized\" in the request. Titles are status lines, not an account of the reasoning.{{ else }}No setting is known to turn headings into a summary. Treat them as status lines.{{ end }}{{ else if eq $labels.cause \"empty_summary\" }}{{ if eq $labels.api \"anthropic-messages\" }}The request is right. If this is frequent, check that no gateway drops thinking.display.{{ else if eq $labels.source \"claude-code\" }}The setting is right. If this is frequent, check that no gateway drops thinking.display.{{ else if eq $labels.source \"codex\" }}Codex has no further setting: with model_reasoning_summary at \"detailed\", current models often give nothing, or only headings.{{ else if eq $labels.source \"anthropic-sdk\" }}The request is right. If this is frequent, check that no gateway drops thinking.display.{{ else if eq $labels.source \"collector\" }}The request is right. If this is frequent, check that no gateway drops thinking.display.{{ else }}The request is right, and the API leaves some turns without a summary. No setting helps.{{ end }}{{ else if eq $labels.cause \"model_default\" }}{{ if eq $labels.api \"anthropic-messages\" }}Set THINKSPAN_SUMMARIES=ask, or set thinking.display to \"summarized\" in the request. Newer models omit the summary unless asked.{{ else if eq $labels.api \"openai-responses\" }}Set THINKSPAN_SUMMARIES=ask, or set reasoning.summary to \"auto\" in the request. OpenAI allows that only for a verified organisation.{{ else if eq $labels.api \"openai-chat\" }}Ask the gateway for summaries: for Gemini, set include_thoughts in extra_body.google.thinking_config, and leave reasoning.exclude off. Or call the model's own API.{{ else if eq $labels.api \"gemini\" }}Set THINKSPAN_SUMMARIES=ask, or set thinkingConfig.includeThoughts to true in the request.{{ else if eq $labels.api \"gemini-interactions\" }}Set THINKSPAN_SUMMARIES=ask, or set generation_config.thinking_summaries to \"auto\" in the request.{{ else if eq $labels.api \"bedrock-converse\" }}Set THINKSPAN_SUMMARIES=ask, or set thinking.display to \"summarized\" in additionalModelRequestFields. That works only for Claude.{{ else if eq $labels.source \"claude-code\" }}Start it as thinkspan run --summaries always -- claude, or point an IDE extension at thinkspan proxy --summaries always. Or set \"showThinkingSummaries\": true in settings.json. With claude -p, add --thinking-display summarized. In the Agent SDK, set thinking.display to \"summarized\".{{ else if eq $labels.source \"codex\" }}Set model_reasoning_summary = \"detailed\" in config.toml. Current models may still give nothing, or only headings.{{ else if eq $labels.source \"copilot-cli\" }}Copilot CLI already asks for summaries, and no setting is known to get more.{{ else if eq $labels.source \"pi\" }}pi already asks for summaries, and no setting is known to get more.{{ else if eq $labels.source \"opencode\" }}For Claude, opencode asks for summaries only under a variant: use --variant high, or in 2.x -m PROVIDER/MODEL#high. For OpenAI it already asks.{{ else if eq $labels.source \"anthropic-sdk\" }}Set THINKSPAN_SUMMARIES=ask, or set thinking.display to \"summarized\" in the request. Newer models omit the summary unless asked.{{ else if eq $labels.source \"collector\" }}Set THINKSPAN_SUMMARIES=ask, or set thinking.display to \"summarized\" in the request. Newer models omit the summary unless asked.{{ else }}Ask for reasoning summaries in the request, if the API has a setting for that.{{ end }}{{ else if eq $labels.cause \"unrecorded\" }}{{ if eq $labels.api \"anthropic-messages\" }}Set thinking.display to \"summarized\" in the request.{{ else if eq $labels.api \"openai-responses\" }}Set reasoning.summary to \"auto\" in the request. OpenAI allows that only for a verified organisation.{{ else if eq $labels.api \"openai-chat\" }}Ask the gateway for summaries: for Gemini, set include_thoughts in extra_body.google.thinking_config, and leave reasoning.exclude off. Or call the model's own API.{{ else if eq $labels.api \"gemini\" }}Set thinkingConfig.includeThoughts to true in the request.{{ else if eq $labels.api \"gemini-interactions\" }}Set generation_config.thinking_summaries to \"auto\" in the request.{{ else if eq $labels.api \"bedrock-converse\" }}Set thinking.display to \"summarized\" in additionalModelRequestFields. That works only for Claude.{{ else if eq $labels.source \"claude-code\" }}Start it as thinkspan run --summaries always -- claude, or point an IDE extension at thinkspan proxy --summaries always. Or set \"showThinkingSummaries\": true in settings.json. With claude -p, add --thinking-display summarized. In the Agent SDK, set thinking.display to \"summarized\". Also update Claude Code.{{ else if eq $labels.source \"codex\" }}Set model_reasoning_summary = \"detailed\" in config.toml. Current models may still give nothing, or only headings.{{ else if eq $labels.source \"copilot-cli\" }}Copilot CLI already asks for summaries, and no setting is known to get more.{{ else if eq $labels.source \"pi\" }}pi already asks for summaries, and no setting is known to get more.{{ else if eq $labels.source \"opencode\" }}For Claude, opencode asks for summaries only under a variant: use --variant high, or in 2.x -m PROVIDER/MODEL#high. For OpenAI it already asks.{{ else if eq $labels.source \"anthropic-sdk\" }}Set thinking.display to \"summarized\" in the request.{{ else if eq $labels.source \"collector\" }}Set thinking.display to \"summarized\" in the request.{{ else }}Ask for reasoning summaries in the request, if the API has a setting for that.{{ end }}{{ end }}"
          runbook_url: http://localhost:9090/user/runbook.html#thinkspanhiddenreasoninghitlimit
          traces_url: http://localhost:16686/search?lookback=2h&service={{ $labels.service_name | urlquery }}&tags={{ printf "{\"thinkspan.reasoning.cause\":%q,\"gen_ai.response.model\":%q}" $labels.cause $labels.model | urlquery }}
      - uid: ThinkspanTooManyUnknown
        title: ThinkspanTooManyUnknown
        condition: B
        data:
          - refId: A
            datasourceUid: thinkspan-prometheus
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: A
              expr: |-
                (sum by (service_name, team, model, cause, api, source) (max_over_time(thinkspan_turns_total{visibility="unknown", cause!="request_failed"}[30m]) - (max_over_time(thinkspan_turns_total{visibility="unknown", cause!="request_failed"}[1h] offset 30m) or last_over_time(thinkspan_turns_total:checkpoint{visibility="unknown", cause!="request_failed"}[30d] offset 30m)) or max_over_time(thinkspan_turns_total{visibility="unknown", cause!="request_failed"}[30m])) > 0 unless (sum by (service_name, team, model, cause, api, source) (max_over_time(thinkspan_turns_total{visibility="unknown", cause!="request_failed", source="collector"}[30m]) - (max_over_time(thinkspan_turns_total{visibility="unknown", cause!="request_failed", source="collector"}[1h] offset 30m) or last_over_time(thinkspan_turns_total:checkpoint{visibility="unknown", cause!="request_failed", source="collector"}[30d] offset 30m)) or max_over_time(thinkspan_turns_total{visibility="unknown", cause!="request_failed", source="collector"}[30m])) and on (service_name) sum by (service_name) (max_over_time(thinkspan_turns_total{source=~"claude-code"}[30m]) - (max_over_time(thinkspan_turns_total{source=~"claude-code"}[1h] offset 30m) or last_over_time(thinkspan_turns_total:checkpoint{source=~"claude-code"}[30d] offset 30m)) or max_over_time(thinkspan_turns_total{source=~"claude-code"}[30m])) > 0))
                and on (service_name, team) sum by (service_name, team) (sum by (service_name, team, model, cause, api, source) (max_over_time(thinkspan_turns_total{visibility="unknown", cause!="request_failed"}[30m]) - (max_over_time(thinkspan_turns_total{visibility="unknown", cause!="request_failed"}[1h] offset 30m) or last_over_time(thinkspan_turns_total:checkpoint{visibility="unknown", cause!="request_failed"}[30d] offset 30m)) or max_over_time(thinkspan_turns_total{visibility="unknown", cause!="request_failed"}[30m])) > 0 unless (sum by (service_name, team, model, cause, api, source) (max_over_time(thinkspan_turns_total{visibility="unknown", cause!="request_failed", source="collector"}[30m]) - (max_over_time(thinkspan_turns_total{visibility="unknown", cause!="request_failed", source="collector"}[1h] offset 30m) or last_over_time(thinkspan_turns_total:checkpoint{visibility="unknown", cause!="request_failed", source="collector"}[30d] offset 30m)) or max_over_time(thinkspan_turns_total{visibility="unknown", cause!="request_failed", source="collector"}[30m])) and on (service_name) sum by (service_name) (max_over_time(thinkspan_turns_total{source=~"claude-code"}[30m]) - (max_over_time(thinkspan_turns_total{source=~"claude-code"}[1h] offset 30m) or last_over_time(thinkspan_turns_total:checkpoint{source=~"claude-code"}[30d] offset 30m)) or max_over_time(thinkspan_turns_total{source=~"claude-code"}[30m])) > 0)) >= 10
                and on (service_name, team) sum by (service_name, team) (sum by (service_name, team, model, cause, api, source) (max_over_time(thinkspan_turns_total{visibility="unknown", cause!="request_failed"}[30m]) - (max_over_time(thinkspan_turns_total{visibility="unknown", cause!="request_failed"}[1h] offset 30m) or last_over_time(thinkspan_turns_total:checkpoint{visibility="unknown", cause!="request_failed"}[30d] offset 30m)) or max_over_time(thinkspan_turns_total{visibility="unknown", cause!="request_failed"}[30m])) > 0 unless (sum by (service_name, team, model, cause, api, source) (max_over_time(thinkspan_turns_total{visibility="unknown", cause!="request_failed", source="collector"}[30m]) - (max_over_time(thinkspan_turns_total{visibility="unknown", cause!="request_failed", source="collector"}[1h] offset 30m) or last_over_time(thinkspan_turns_total:checkpoint{visibility="unknown", cause!="request_failed", source="collector"}[30d] offset 30m)) or max_over_time(thinkspan_turns_total{visibility="unknown", cause!="request_failed", source="collector"}[30m])) and on (service_name) sum by (service_name) (max_over_time(thinkspan_turns_total{source=~"claude-code"}[30m]) - (max_over_time(thinkspan_turns_total{source=~"claude-code"}[1h] offset 30m) or last_over_time(thinkspan_turns_total:checkpoint{source=~"claude-code"}[30d] offset 30m)) or max_over_time(thinkspan_turns_total{source=~"claude-code"}[30m])) > 0)) / sum by (service_name, team) (max_over_time(thinkspan_turns_total{cause!="request_failed"}[30m]) - (max_over_time(thinkspan_turns_total{cause!="request_failed"}[1h] offset 30m) or last_over_time(thinkspan_turns_total:checkpoint{cause!="request_failed"}[30d] offset 30m)) or max_over_time(thinkspan_turns_total{cause!="request_failed"}[30m])) > 0.2
              instant: true
          - refId: B
            datasourceUid: __expr__
            model:
              refId: B
              type: threshold
              expression: A
              conditions:
                - evaluator:
                    type: gt
                    params:
                      - 0
        noDataState: OK
        execErrState: Error
        for: 0s
        labels:
          severity: warning
        annotations:
          summary: For many turns, Thinkspan cannot tell what the record holds.
          description: "Turns are unknown in {{ $labels.service_name }}{{ if $labels.team }} of team {{ $labels.team }}{{ end }} with {{ $labels.model }} (cause: {{ $labels.cause }})."
          remedy: '{{ if eq $labels.cause "request_failed" }}Read error.type on the span, and fix or retry the request.{{ else if eq $labels.cause "interrupted" }}Let the response finish. Look for early aborts, short timeouts and a low output limit.{{ else if eq $labels.cause "not_observed" }}{{ if eq $labels.source "claude-code" }}The transcript holds only a part of this turn. No setting helps.{{ else }}Read every response to its end, and poll a background response until it is done.{{ end }}{{ else if eq $labels.cause "not_reported" }}{{ if eq $labels.api "openai-chat" }}Set stream_options.include_usage to true in the request.{{ else if eq $labels.source "gemini-cli" }}Gemini CLI recorded no usage for this response. No setting helps.{{ else if eq $labels.source "copilot-cli" }}Copilot CLI recorded no usage for this response. Version 1.0.102 records it, so update.{{ else if eq $labels.source "pi" }}pi recorded no count of reasoning tokens. Update pi, and make the provider report usage.{{ else if eq $labels.source "opencode" }}opencode recorded no usage for this response. Make the provider report it.{{ else }}Make the server or gateway report usage with each response.{{ end }}{{ else if eq $labels.cause "unreadable" }}Look for a gateway or tool that rewrites or cuts it. If it is sound, update Thinkspan.{{ else if eq $labels.cause "unlisted_model" }}If the model returns its own reasoning, add it to THINKSPAN_FULL_MODELS.{{ else if eq $labels.cause "unrecognized_display" }}Update Thinkspan, or set thinking.display to "summarized" in the request.{{ else if eq $labels.cause "not_instrumented" }}Import thinkspan/register in that service. For a coding agent, run thinkspan hook install.{{ end }}'
          runbook_url: http://localhost:9090/user/runbook.html#thinkspantoomanyunknown
          traces_url: http://localhost:16686/search?lookback=2h&service={{ $labels.service_name | urlquery }}&tags={{ printf "{\"thinkspan.reasoning.cause\":%q}" $labels.cause | urlquery }}
      - uid: ThinkspanMetricsOverflow
        title: ThinkspanMetricsOverflow
        condition: B
        data:
          - refId: A
            datasourceUid: thinkspan-prometheus
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: A
              expr: |-
                sum by (instance) (max_over_time(thinkspan_turns_total{otel_metric_overflow="true"}[10m]) - (max_over_time(thinkspan_turns_total{otel_metric_overflow="true"}[1h] offset 10m) or last_over_time(thinkspan_turns_total:checkpoint{otel_metric_overflow="true"}[30d] offset 10m)) or max_over_time(thinkspan_turns_total{otel_metric_overflow="true"}[10m])) > 0
                or sum by (instance) (max_over_time(thinkspan_tool_calls_total{otel_metric_overflow="true"}[10m]) - (max_over_time(thinkspan_tool_calls_total{otel_metric_overflow="true"}[1h] offset 10m) or last_over_time(thinkspan_tool_calls_total:checkpoint{otel_metric_overflow="true"}[30d] offset 10m)) or max_over_time(thinkspan_tool_calls_total{otel_metric_overflow="true"}[10m])) > 0
              instant: true
          - refId: B
            datasourceUid: __expr__
            model:
              refId: B
              type: threshold
              expression: A
              conditions:
                - evaluator:
                    type: gt
                    params:
                      - 0
        noDataState: OK
        execErrState: Error
        for: 0s
        labels:
          severity: warning
        annotations:
          summary: Spans are counted without their labels, so other alerts can miss them.
          description: The Collector at {{ $labels.instance }} reached its limit of series for a service.
          remedy: Take ids out of tool, model and team names, or raise aggregation_cardinality_limit, and restart the Collector.
          runbook_url: http://localhost:9090/user/runbook.html#thinkspanmetricsoverflow
      - uid: ThinkspanCollectorRefusing
        title: ThinkspanCollectorRefusing
        condition: B
        data:
          - refId: A
            datasourceUid: thinkspan-prometheus
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: A
              expr: sum by (instance, receiver) (increase({__name__=~"otelcol_receiver_refused_spans(_total)?"}[10m]) > 0 or ({__name__=~"otelcol_receiver_refused_spans(_total)?"} > 0 unless {__name__=~"otelcol_receiver_refused_spans(_total)?"} offset 10m unless ({__name__=~"otelcol_receiver_refused_spans(_total)?"} == last_over_time(otelcol_receiver_refused_spans:checkpoint[30d] offset 10m) unless on (instance) up offset 10m == 1)))
              instant: true
          - refId: B
            datasourceUid: __expr__
            model:
              refId: B
              type: threshold
              expression: A
              conditions:
                - evaluator:
                    type: gt
                    params:
                      - 0
        noDataState: OK
        execErrState: Error
        for: 0s
        labels:
          severity: critical
        annotations:
          summary: The Collector is refusing spans.
          description: The Collector at {{ $labels.instance }} refused spans on {{ $labels.receiver }}.
          remedy: Its memory or a queue is full. Restore the backend, raise the limit, or add a replica.
          runbook_url: http://localhost:9090/user/runbook.html#thinkspancollectorrefusing
      - uid: ThinkspanCollectorDropping
        title: ThinkspanCollectorDropping
        condition: B
        data:
          - refId: A
            datasourceUid: thinkspan-prometheus
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: A
              expr: sum by (instance, exporter) (increase({__name__=~"otelcol_exporter_send_failed_spans(_total)?"}[10m]) > 0 or ({__name__=~"otelcol_exporter_send_failed_spans(_total)?"} > 0 unless {__name__=~"otelcol_exporter_send_failed_spans(_total)?"} offset 10m unless ({__name__=~"otelcol_exporter_send_failed_spans(_total)?"} == last_over_time(otelcol_exporter_send_failed_spans:checkpoint[30d] offset 10m) unless on (instance) up offset 10m == 1)))
              instant: true
          - refId: B
            datasourceUid: __expr__
            model:
              refId: B
              type: threshold
              expression: A
              conditions:
                - evaluator:
                    type: gt
                    params:
                      - 0
        noDataState: OK
        execErrState: Error
        for: 0s
        labels:
          severity: critical
        annotations:
          summary: A backend refused spans for good, and they are lost to it.
          description: The Collector at {{ $labels.instance }} gave up on spans for {{ $labels.exporter }}.
          remedy: Read the backend's answer in the Collector's log, fix the cause, and send the spans again with thinkspan export --resend.
          runbook_url: http://localhost:9090/user/runbook.html#thinkspancollectordropping
      - uid: ThinkspanCollectorStalled
        title: ThinkspanCollectorStalled
        condition: B
        data:
          - refId: A
            datasourceUid: thinkspan-prometheus
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: A
              expr: |-
                sum by (instance, exporter) (otelcol_exporter_queue_size{data_type="traces"}) > 0
                unless sum by (instance, exporter) (increase({__name__=~"otelcol_exporter_sent_spans(_total)?"}[2m])) > 0
              instant: true
          - refId: B
            datasourceUid: __expr__
            model:
              refId: B
              type: threshold
              expression: A
              conditions:
                - evaluator:
                    type: gt
                    params:
                      - 0
        noDataState: OK
        execErrState: Error
        for: 5m
        labels:
          severity: critical
        annotations:
          summary: Spans wait in the Collector, and none are being sent.
          description: The Collector at {{ $labels.instance }} cannot send to {{ $labels.exporter }}.
          remedy: Restore the backend. The queue is on disk, and drains by itself.
          runbook_url: http://localhost:9090/user/runbook.html#thinkspancollectorstalled
      - uid: ThinkspanCollectorDown
        title: ThinkspanCollectorDown
        condition: B
        data:
          - refId: A
            datasourceUid: thinkspan-prometheus
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: A
              expr: 1 - up{job="thinkspan-collector"} > 0
              instant: true
          - refId: B
            datasourceUid: __expr__
            model:
              refId: B
              type: threshold
              expression: A
              conditions:
                - evaluator:
                    type: gt
                    params:
                      - 0
        noDataState: OK
        execErrState: Error
        for: 5m
        labels:
          severity: critical
        annotations:
          summary: Prometheus cannot reach the Collector, so every other alert is blind.
          description: The Collector at {{ $labels.instance }} does not answer.
          remedy: Start the Collector. Spans wait in each app's journal until then.
          runbook_url: http://localhost:9090/user/runbook.html#thinkspancollectordown
  - folder: Thinkspan
    name: thinkspan-trends
    interval: 1m
    rules:
      - uid: ThinkspanCoverageDropped
        title: ThinkspanCoverageDropped
        condition: B
        data:
          - refId: A
            datasourceUid: thinkspan-prometheus
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: A
              expr: |-
                sum by (service_name, team, model, cause, api, source) (max_over_time(thinkspan_turns_total{visibility=~"encrypted|withheld"}[30m]) - (max_over_time(thinkspan_turns_total{visibility=~"encrypted|withheld"}[1h] offset 30m) or last_over_time(thinkspan_turns_total:checkpoint{visibility=~"encrypted|withheld"}[30d] offset 30m)) or max_over_time(thinkspan_turns_total{visibility=~"encrypted|withheld"}[30m])) > 0
                and on (service_name, team) (sum by (service_name, team) (max_over_time(thinkspan_turns_total{visibility=~"full|summarized"}[1d] offset 30m) - (max_over_time(thinkspan_turns_total{visibility=~"full|summarized"}[1h] offset 1470m) or last_over_time(thinkspan_turns_total:checkpoint{visibility=~"full|summarized"}[30d] offset 1470m)) or max_over_time(thinkspan_turns_total{visibility=~"full|summarized"}[1d] offset 30m)) or 0 * sum by (service_name, team) (max_over_time(thinkspan_turns_total{visibility=~"full|summarized|encrypted|withheld"}[1d] offset 30m) - (max_over_time(thinkspan_turns_total{visibility=~"full|summarized|encrypted|withheld"}[1h] offset 1470m) or last_over_time(thinkspan_turns_total:checkpoint{visibility=~"full|summarized|encrypted|withheld"}[30d] offset 1470m)) or max_over_time(thinkspan_turns_total{visibility=~"full|summarized|encrypted|withheld"}[1d] offset 30m))) / (sum by (service_name, team) (max_over_time(thinkspan_turns_total{visibility=~"full|summarized|encrypted|withheld"}[1d] offset 30m) - (max_over_time(thinkspan_turns_total{visibility=~"full|summarized|encrypted|withheld"}[1h] offset 1470m) or last_over_time(thinkspan_turns_total:checkpoint{visibility=~"full|summarized|encrypted|withheld"}[30d] offset 1470m)) or max_over_time(thinkspan_turns_total{visibility=~"full|summarized|encrypted|withheld"}[1d] offset 30m)) > 0) - (sum by (service_name, team) (max_over_time(thinkspan_turns_total{visibility=~"full|summarized"}[30m]) - (max_over_time(thinkspan_turns_total{visibility=~"full|summarized"}[1h] offset 30m) or last_over_time(thinkspan_turns_total:checkpoint{visibility=~"full|summarized"}[30d] offset 30m)) or max_over_time(thinkspan_turns_total{visibility=~"full|summarized"}[30m])) or 0 * sum by (service_name, team) (max_over_time(thinkspan_turns_total{visibility=~"full|summarized|encrypted|withheld"}[30m]) - (max_over_time(thinkspan_turns_total{visibility=~"full|summarized|encrypted|withheld"}[1h] offset 30m) or last_over_time(thinkspan_turns_total:checkpoint{visibility=~"full|summarized|encrypted|withheld"}[30d] offset 30m)) or max_over_time(thinkspan_turns_total{visibility=~"full|summarized|encrypted|withheld"}[30m]))) / (sum by (service_name, team) (max_over_time(thinkspan_turns_total{visibility=~"full|summarized|encrypted|withheld"}[30m]) - (max_over_time(thinkspan_turns_total{visibility=~"full|summarized|encrypted|withheld"}[1h] offset 30m) or last_over_time(thinkspan_turns_total:checkpoint{visibility=~"full|summarized|encrypted|withheld"}[30d] offset 30m)) or max_over_time(thinkspan_turns_total{visibility=~"full|summarized|encrypted|withheld"}[30m])) > 0) > 0.2
                and on (service_name, team) sum by (service_name, team) (max_over_time(thinkspan_turns_total{visibility=~"full|summarized|encrypted|withheld"}[30m]) - (max_over_time(thinkspan_turns_total{visibility=~"full|summarized|encrypted|withheld"}[1h] offset 30m) or last_over_time(thinkspan_turns_total:checkpoint{visibility=~"full|summarized|encrypted|withheld"}[30d] offset 30m)) or max_over_time(thinkspan_turns_total{visibility=~"full|summarized|encrypted|withheld"}[30m])) >= 10
                and on (service_name, team) sum by (service_name, team) (max_over_time(thinkspan_turns_total{visibility=~"full|summarized|encrypted|withheld"}[1d] offset 30m) - (max_over_time(thinkspan_turns_total{visibility=~"full|summarized|encrypted|withheld"}[1h] offset 1470m) or last_over_time(thinkspan_turns_total:checkpoint{visibility=~"full|summarized|encrypted|withheld"}[30d] offset 1470m)) or max_over_time(thinkspan_turns_total{visibility=~"full|summarized|encrypted|withheld"}[1d] offset 30m)) >= 10
              instant: true
          - refId: B
            datasourceUid: __expr__
            model:
              refId: B
              type: threshold
              expression: A
              conditions:
                - evaluator:
                    type: gt
                    params:
                      - 0
        noDataState: OK
        execErrState: Error
        for: 0s
        labels:
          severity: critical
        annotations:
          summary: Much less reasoning is readable than in the recent past.
          description: "Coverage fell, and reasoning is now missing in {{ $labels.service_name }}{{ if $labels.team }} of team {{ $labels.team }}{{ end }} with {{ $labels.model }} (cause: {{ $labels.cause }}). Look for a new model or client version."
          remedy: "{{ if eq $labels.cause \"no_block\" }}Make the gateway or proxy in front of the API pass thinking blocks through unchanged.{{ else if eq $labels.cause \"not_returned\" }}{{ if eq $labels.api \"openai-responses\" }}Set THINKSPAN_SUMMARIES=ask, or set reasoning.summary to \"auto\" in the request. OpenAI still bills some turns, such as web searches, with no reasoning item, and no setting helps with those.{{ else if eq $labels.api \"openai-chat\" }}Chat Completions returns no reasoning from OpenAI: use the Responses API, with reasoning.summary set to \"auto\". On other servers, remove reasoning.exclude or reasoning_format \"hidden\".{{ else if eq $labels.api \"gemini\" }}Set THINKSPAN_SUMMARIES=always, or set thinkingConfig.includeThoughts to true in the request.{{ else if eq $labels.api \"gemini-interactions\" }}Set THINKSPAN_SUMMARIES=always, or set generation_config.thinking_summaries to \"auto\" in the request.{{ else if eq $labels.source \"codex\" }}The log holds nothing of this reasoning, not even its encrypted form. No setting is known to help.{{ else if eq $labels.source \"gemini-cli\" }}Gemini CLI already asks for summaries, and its log drops signatures. No setting helps.{{ else }}No setting is known to help. Review the prompt and the actions of that turn instead.{{ end }}{{ else if eq $labels.cause \"redacted\" }}No setting reveals a redacted block. Review the prompt and the actions of that turn instead.{{ else if eq $labels.cause \"partial\" }}{{ if eq $labels.api \"anthropic-messages\" }}Set THINKSPAN_SUMMARIES=always, or set thinking.display to \"summarized\" in the request. If it is set, the API gave no summary for some blocks: treat the rest as incomplete.{{ else if eq $labels.source \"claude-code\" }}Start it as thinkspan run --summaries always -- claude, or point an IDE extension at thinkspan proxy --summaries always. Or set \"showThinkingSummaries\": true in settings.json. If it is set, the API gave no summary for some blocks: treat the rest as incomplete.{{ else if eq $labels.source \"codex\" }}Codex has no further setting: with model_reasoning_summary at \"detailed\", current models often give nothing, or only headings.{{ else if eq $labels.source \"anthropic-sdk\" }}Set THINKSPAN_SUMMARIES=always, or set thinking.display to \"summarized\" in the request. If it is set, the API gave no summary for some blocks: treat the rest as incomplete.{{ else if eq $labels.source \"collector\" }}Set THINKSPAN_SUMMARIES=always, or set thinking.display to \"summarized\" in the request. If it is set, the API gave no summary for some blocks: treat the rest as incomplete.{{ else }}No setting makes the API summarise every block. Treat the readable part as incomplete.{{ end }}{{ else if eq $labels.cause \"display_omitted\" }}{{ if eq $labels.api \"anthropic-messages\" }}Set THINKSPAN_SUMMARIES=always, or set thinking.display to \"summarized\" in the request.{{ else if eq $labels.api \"openai-responses\" }}Set THINKSPAN_SUMMARIES=always, or set reasoning.summary to \"auto\" in the request. OpenAI allows that only for a verified organisation.{{ else if eq $labels.api \"openai-chat\" }}Ask the gateway for summaries: for Gemini, set include_thoughts in extra_body.google.thinking_config, and leave reasoning.exclude off. Or call the model's own API.{{ else if eq $labels.api \"gemini\" }}Set THINKSPAN_SUMMARIES=always, or set thinkingConfig.includeThoughts to true in the request.{{ else if eq $labels.api \"gemini-interactions\" }}Set THINKSPAN_SUMMARIES=always, or set generation_config.thinking_summaries to \"auto\" in the request.{{ else if eq $labels.api \"bedrock-converse\" }}Set THINKSPAN_SUMMARIES=always, or set thinking.display to \"summarized\" in additionalModelRequestFields. That works only for Claude.{{ else if eq $labels.source \"claude-code\" }}Start it as thinkspan run --summaries always -- claude, or point an IDE extension at thinkspan proxy --summaries always. With claude -p, add --thinking-display summarized. In the Agent SDK, set thinking.display to \"summarized\".{{ else if eq $labels.source \"codex\" }}Set model_reasoning_summary = \"detailed\" in config.toml. Current models may still give nothing, or only headings.{{ else if eq $labels.source \"copilot-cli\" }}Copilot CLI already asks for summaries, and no setting is known to get more.{{ else if eq $labels.source \"pi\" }}pi already asks for summaries, and no setting is known to get more.{{ else if eq $labels.source \"opencode\" }}For Claude, opencode asks for summaries only under a variant: use --variant high, or in 2.x -m PROVIDER/MODEL#high. For OpenAI it already asks.{{ else if eq $labels.source \"anthropic-sdk\" }}Set THINKSPAN_SUMMARIES=always, or set thinking.display to \"summarized\" in the request.{{ else if eq $labels.source \"collector\" }}Set THINKSPAN_SUMMARIES=always, or set thinking.display to \"summarized\" in the request.{{ else }}Ask for reasoning summaries in the request, if the API has a setting for that.{{ end }}{{ else if eq $labels.cause \"updates_only\" }}{{ if eq $labels.api \"anthropic-messages\" }}Set THINKSPAN_SUMMARIES=always, or set thinking.display to \"summarized\" in the request.{{ else if eq $labels.api \"openai-responses\" }}Set THINKSPAN_SUMMARIES=always, or set reasoning.summary to \"auto\" in the request. OpenAI allows that only for a verified organisation.{{ else if eq $labels.api \"openai-chat\" }}Ask the gateway for summaries: for Gemini, set include_thoughts in extra_body.google.thinking_config, and leave reasoning.exclude off. Or call the model's own API.{{ else if eq $labels.api \"gemini\" }}Set THINKSPAN_SUMMARIES=always, or set thinkingConfig.includeThoughts to true in the request.{{ else if eq $labels.api \"gemini-interactions\" }}Set THINKSPAN_SUMMARIES=always, or set generation_config.thinking_summaries to \"auto\" in the request.{{ else if eq $labels.api \"bedrock-converse\" }}Set THINKSPAN_SUMMARIES=always, or set thinking.display to \"summarized\" in additionalModelRequestFields. That works only for Claude.{{ else if eq $labels.source \"claude-code\" }}Start it as thinkspan run --summaries always -- claude, or point an IDE extension at thinkspan proxy --summaries always. Or set \"showThinkingSummaries\": true in settings.json. In the Agent SDK, set thinking.display to \"summarized\".{{ else if eq $labels.source \"codex\" }}Set model_reasoning_summary = \"detailed\" in config.toml. Current models may still give nothing, or only headings.{{ else if eq $labels.source \"copilot-cli\" }}Copilot CLI already asks for summaries, and no setting is known to get more.{{ else if eq $labels.source \"pi\" }}pi already asks for summaries, and no setting is known to get more.{{ else if eq $labels.source \"opencode\" }}For Claude, opencode asks for summaries only under a variant: use --variant high, or in 2.x -m PROVIDER/MODEL#high. For OpenAI it already asks.{{ else if eq $labels.source \"anthropic-sdk\" }}Set THINKSPAN_SUMMARIES=always, or set thinking.display to \"summarized\" in the request.{{ else if eq $labels.source \"collector\" }}Set THINKSPAN_SUMMARIES=always, or set thinking.display to \"summarized\" in the request.{{ else }}Ask for reasoning summaries in the request, if the API has a setting for that.{{ end }}{{ else if eq $labels.cause \"titles_only\" }}{{ if eq $labels.api \"anthropic-messages\" }}Set THINKSPAN_SUMMARIES=always, or set thinking.display to \"summarized\" in the request. Titles are status lines, not an account of the reasoning.{{ else if eq $labels.source \"claude-code\" }}Start it as thinkspan run --summaries always -- claude, or point an IDE extension at thinkspan proxy --summaries always. Or set \"showThinkingSummaries\": true in settings.json. With claude -p, add --thinking-display summarized. In the Agent SDK, set thinking.display to \"summarized\".{{ else if eq $labels.source \"codex\" }}Codex has no further setting: with model_reasoning_summary at \"detailed\", current models often give nothing, or only headings.{{ else if eq $labels.source \"anthropic-sdk\" }}Set THINKSPAN_SUMMARIES=always, or set thinking.display to \"summarized\" in the request. Titles are status lines, not an account of the reasoning.{{ else if eq $labels.source \"collector\" }}Set THINKSPAN_SUMMARIES=always, or set thinking.display to \"summarized\" in the request. Titles are status lines, not an account of the reasoning.{{ else }}No setting is known to turn headings into a summary. Treat them as status lines.{{ end }}{{ else if eq $labels.cause \"empty_summary\" }}{{ if eq $labels.api \"anthropic-messages\" }}The request is right. If this is frequent, check that no gateway drops thinking.display.{{ else if eq $labels.source \"claude-code\" }}The setting is right. If this is frequent, check that no gateway drops thinking.display.{{ else if eq $labels.source \"codex\" }}Codex has no further setting: with model_reasoning_summary at \"detailed\", current models often give nothing, or only headings.{{ else if eq $labels.source \"anthropic-sdk\" }}The request is right. If this is frequent, check that no gateway drops thinking.display.{{ else if eq $labels.source \"collector\" }}The request is right. If this is frequent, check that no gateway drops thinking.display.{{ else }}The request is right, and the API leaves some turns without a summary. No setting helps.{{ end }}{{ else if eq $labels.cause \"model_default\" }}{{ if eq $labels.api \"anthropic-messages\" }}Set THINKSPAN_SUMMARIES=ask, or set thinking.display to \"summarized\" in the request. Newer models omit the summary unless asked.{{ else if eq $labels.api \"openai-responses\" }}Set THINKSPAN_SUMMARIES=ask, or set reasoning.summary to \"auto\" in the request. OpenAI allows that only for a verified organisation.{{ else if eq $labels.api \"openai-chat\" }}Ask the gateway for summaries: for Gemini, set include_thoughts in extra_body.google.thinking_config, and leave reasoning.exclude off. Or call the model's own API.{{ else if eq $labels.api \"gemini\" }}Set THINKSPAN_SUMMARIES=ask, or set thinkingConfig.includeThoughts to true in the request.{{ else if eq $labels.api \"gemini-interactions\" }}Set THINKSPAN_SUMMARIES=ask, or set generation_config.thinking_summaries to \"auto\" in the request.{{ else if eq $labels.api \"bedrock-converse\" }}Set THINKSPAN_SUMMARIES=ask, or set thinking.display to \"summarized\" in additionalModelRequestFields. That works only for Claude.{{ else if eq $labels.source \"claude-code\" }}Start it as thinkspan run --summaries always -- claude, or point an IDE extension at thinkspan proxy --summaries always. Or set \"showThinkingSummaries\": true in settings.json. With claude -p, add --thinking-display summarized. In the Agent SDK, set thinking.display to \"summarized\".{{ else if eq $labels.source \"codex\" }}Set model_reasoning_summary = \"detailed\" in config.toml. Current models may still give nothing, or only headings.{{ else if eq $labels.source \"copilot-cli\" }}Copilot CLI already asks for summaries, and no setting is known to get more.{{ else if eq $labels.source \"pi\" }}pi already asks for summaries, and no setting is known to get more.{{ else if eq $labels.source \"opencode\" }}For Claude, opencode asks for summaries only under a variant: use --variant high, or in 2.x -m PROVIDER/MODEL#high. For OpenAI it already asks.{{ else if eq $labels.source \"anthropic-sdk\" }}Set THINKSPAN_SUMMARIES=ask, or set thinking.display to \"summarized\" in the request. Newer models omit the summary unless asked.{{ else if eq $labels.source \"collector\" }}Set THINKSPAN_SUMMARIES=ask, or set thinking.display to \"summarized\" in the request. Newer models omit the summary unless asked.{{ else }}Ask for reasoning summaries in the request, if the API has a setting for that.{{ end }}{{ else if eq $labels.cause \"unrecorded\" }}{{ if eq $labels.api \"anthropic-messages\" }}Set thinking.display to \"summarized\" in the request.{{ else if eq $labels.api \"openai-responses\" }}Set reasoning.summary to \"auto\" in the request. OpenAI allows that only for a verified organisation.{{ else if eq $labels.api \"openai-chat\" }}Ask the gateway for summaries: for Gemini, set include_thoughts in extra_body.google.thinking_config, and leave reasoning.exclude off. Or call the model's own API.{{ else if eq $labels.api \"gemini\" }}Set thinkingConfig.includeThoughts to true in the request.{{ else if eq $labels.api \"gemini-interactions\" }}Set generation_config.thinking_summaries to \"auto\" in the request.{{ else if eq $labels.api \"bedrock-converse\" }}Set thinking.display to \"summarized\" in additionalModelRequestFields. That works only for Claude.{{ else if eq $labels.source \"claude-code\" }}Start it as thinkspan run --summaries always -- claude, or point an IDE extension at thinkspan proxy --summaries always. Or set \"showThinkingSummaries\": true in settings.json. With claude -p, add --thinking-display summarized. In the Agent SDK, set thinking.display to \"summarized\". Also update Claude Code.{{ else if eq $labels.source \"codex\" }}Set model_reasoning_summary = \"detailed\" in config.toml. Current models may still give nothing, or only headings.{{ else if eq $labels.source \"copilot-cli\" }}Copilot CLI already asks for summaries, and no setting is known to get more.{{ else if eq $labels.source \"pi\" }}pi already asks for summaries, and no setting is known to get more.{{ else if eq $labels.source \"opencode\" }}For Claude, opencode asks for summaries only under a variant: use --variant high, or in 2.x -m PROVIDER/MODEL#high. For OpenAI it already asks.{{ else if eq $labels.source \"anthropic-sdk\" }}Set thinking.display to \"summarized\" in the request.{{ else if eq $labels.source \"collector\" }}Set thinking.display to \"summarized\" in the request.{{ else }}Ask for reasoning summaries in the request, if the API has a setting for that.{{ end }}{{ end }}"
          runbook_url: http://localhost:9090/user/runbook.html#thinkspancoveragedropped
          traces_url: http://localhost:16686/search?lookback=2h&service={{ $labels.service_name | urlquery }}&tags={{ printf "{\"thinkspan.reasoning.cause\":%q,\"gen_ai.response.model\":%q}" $labels.cause $labels.model | urlquery }}
      - uid: ThinkspanEffectMissing
        title: ThinkspanEffectMissing
        condition: B
        data:
          - refId: A
            datasourceUid: thinkspan-prometheus
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: A
              expr: sum by (service_name, team, source) (max_over_time(thinkspan_tool_calls_total{effect="", otel_metric_overflow=""}[1d]) - (max_over_time(thinkspan_tool_calls_total{effect="", otel_metric_overflow=""}[1h] offset 1d) or last_over_time(thinkspan_tool_calls_total:checkpoint{effect="", otel_metric_overflow=""}[30d] offset 1d)) or max_over_time(thinkspan_tool_calls_total{effect="", otel_metric_overflow=""}[1d])) > 0
              instant: true
          - refId: B
            datasourceUid: __expr__
            model:
              refId: B
              type: threshold
              expression: A
              conditions:
                - evaluator:
                    type: gt
                    params:
                      - 0
        noDataState: OK
        execErrState: Error
        for: 0s
        labels:
          severity: warning
        annotations:
          summary: Tool calls arrive with no effect, so the alerts on actions cannot see them.
          description: Tool calls from {{ $labels.source }} in {{ $labels.service_name }}{{ if $labels.team }} of team {{ $labels.team }}{{ end }} have no thinkspan.tool.effect.
          remedy: Upgrade Thinkspan where these spans are made, and the Collector's thinkspan.yaml.
          runbook_url: http://localhost:9090/user/runbook.html#thinkspaneffectmissing
