// Where other tracers put content. The patterns keep to the syntax that JavaScript and the Collector share.

/** Attributes that hold prompts, answers, reasoning or tools' data, by the tracer that sets them. */
export const CONTENT_ATTRIBUTES = [
  {
    of: 'The GenAI conventions, present and past',
    pattern:
      '^gen_ai\\.(input\\.messages|output\\.messages|system_instructions|prompt|completion|request\\.stop_sequences|tool\\.(call\\.arguments|call\\.result|definitions|description))',
  },
  {
    of: "Thinkspan's targets, which are words of a tool's arguments",
    pattern: '^thinkspan\\.tool\\.targets$',
  },
  { of: "Anthropic's SDK", pattern: '^anthropic\\.tool_result\\.content$' },
  {
    of: "Vercel's AI SDK, whose provider metadata holds signatures",
    pattern:
      '^ai\\.(prompt|schema|values?$|embeddings?$|documents|ranking$|decision\\.|extraction\\.|settings\\.(context|stopSequences)|request\\.(text|headers)|(response|result)\\.(text|object|reasoning|toolCalls|files|providerMetadata)|toolCall\\.(args|result|input|output))',
  },
  {
    of: 'OpenInference',
    pattern:
      '^((input|output)\\.value$|llm\\.((input|output)_messages|prompts|prompt_template|tools|invocation_parameters))',
  },
  { of: 'Traceloop', pattern: '^traceloop\\.entity\\.(input|output)$' },
];

/** The scopes whose error texts and events can quote a request or a tool's output. */
export const QUOTING_SCOPES = '^(com\\.anthropic\\.|(gen_)?ai$)';
