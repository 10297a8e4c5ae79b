# Optional. Removes content from spans after they are marked, and before any backend gets them.
processors:
  transform/thinkspan_content:
    trace_statements:
      - context: span
        statements:
          # The GenAI conventions, present and past, and the Anthropic SDK's additions.
          - delete_matching_keys(span.attributes, "^gen_ai\\.(input\\.messages|output\\.messages|system_instructions|prompt|completion|request\\.stop_sequences|tool\\.(call\\.arguments|call\\.result|definitions|description))")
          - delete_key(span.attributes, "anthropic.tool_result.content")
          # Claude Code's own telemetry.
          - delete_matching_keys(span.attributes, "^(user_prompt|full_command|file_path|tool_input|new_context|system_prompt_preview|user_system_prompt|system_reminders|hook_definitions|response\\.(model|thinking)_output)$")
          # An error's text can quote the request or a tool's output.
          - delete_key(span.attributes, "error") where IsMatch(scope.name, "^com\\.anthropic\\.")
          - set(span.status.message, "") where IsMatch(scope.name, "^com\\.anthropic\\.")
      - context: spanevent
        statements:
          - set(spanevent.attributes, {}) where IsMatch(scope.name, "^com\\.anthropic\\.") or IsMatch(spanevent.name, "^gen_ai\\.")
