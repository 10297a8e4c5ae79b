# Generated. To change it, edit thinkspan.json and run `thinkspan stack` again.
processors:
  transform/thinkspan_content:
    trace_statements:
      - context: span
        statements:
          - delete_matching_keys(span.attributes, "^gen_ai\\.(input\\.messages|output\\.messages|system_instructions|prompt|completion|request\\.stop_sequences|tool\\.(call\\.arguments|call\\.result|definitions|description))")
          - delete_matching_keys(span.attributes, "^thinkspan\\.tool\\.targets$")
          - delete_matching_keys(span.attributes, "^anthropic\\.tool_result\\.content$")
          - delete_matching_keys(span.attributes, "^ai\\.(prompt|schema|values?$|embeddings?$|documents|ranking$|decision\\.|extraction\\.|settings\\.(context|stopSequences)|request\\.(text|headers)|(response|result)\\.(text|object|reasoning|toolCalls|files|providerMetadata)|toolCall\\.(args|result|input|output))")
          - delete_matching_keys(span.attributes, "^((input|output)\\.value$|llm\\.((input|output)_messages|prompts|prompt_template|tools|invocation_parameters))")
          - delete_matching_keys(span.attributes, "^traceloop\\.entity\\.(input|output)$")
          - delete_matching_keys(span.attributes, "^(user_prompt|full_command|file_path|tool_input|new_context|system_prompt_preview|user_system_prompt|system_reminders|hook_definitions|response\\.(model|thinking)_output)$")
          - delete_key(span.attributes, "error") where IsMatch(scope.name, "^(com\\.anthropic\\.|(gen_)?ai$)")
          - set(span.status.message, "") where IsMatch(scope.name, "^(com\\.anthropic\\.|(gen_)?ai$)")
      - context: spanevent
        statements:
          - set(spanevent.attributes, {}) where IsMatch(scope.name, "^(com\\.anthropic\\.|(gen_)?ai$)") or IsMatch(spanevent.name, "^gen_ai\\.")
