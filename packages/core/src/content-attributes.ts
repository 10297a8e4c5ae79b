// Where other tracers put content. The patterns keep to the syntax that JavaScript and the Collector share.

/**
 * Attributes that hold prompts, answers, reasoning or tools' data, by the tracer that sets them.
 * `inApps` is false for one that never runs in an app, where its plain names could be the app's own.
 */
export const CONTENT_ATTRIBUTES = [
  {
    of: 'The GenAI conventions, present and past',
    inApps: true,
    pattern:
      '^gen_ai\\.(input\\.messages|output\\.messages|system_instructions|prompt|completion|request\\.stop_sequences|tool\\.(call\\.arguments|call\\.result|definitions|description))',
  },
  { of: "Anthropic's SDK", inApps: true, pattern: '^anthropic\\.tool_result\\.content$' },
  {
    of: "Claude Code's own telemetry",
    inApps: false,
    pattern:
      '^(user_prompt|full_command|file_path|tool_input|new_context|system_prompt_preview|user_system_prompt|system_reminders|hook_definitions|response\\.(model|thinking)_output)$',
  },
  {
    of: "Vercel's AI SDK, whose provider metadata holds signatures",
    inApps: true,
    pattern:
      '^ai\\.(prompt|schema|values?$|embeddings?$|documents|ranking$|decision\\.|extraction\\.|settings\\.(context|stopSequences)|request\\.(text|headers)|(response|result)\\.(text|object|reasoning|toolCalls|files|providerMetadata)|toolCall\\.(args|result|input|output))',
  },
  {
    of: 'OpenInference',
    inApps: true,
    pattern:
      '^((input|output)\\.value$|llm\\.((input|output)_messages|prompts|prompt_template|tools|invocation_parameters))',
  },
  { of: 'Traceloop', inApps: true, pattern: '^traceloop\\.entity\\.(input|output)$' },
];

/** The scopes whose error texts and events can quote a request or a tool's output. */
export const QUOTING_SCOPES = '^(com\\.anthropic\\.|(gen_)?ai$)';
