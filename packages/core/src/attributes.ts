/** Thinkspan's own attribute names. They are a public contract: add to them, but never rename one. */
export const ATTR = {
  VISIBILITY: 'thinkspan.reasoning.visibility',
  MISSING: 'thinkspan.reasoning.missing',
  CAUSE: 'thinkspan.reasoning.cause',
  DISPLAY: 'thinkspan.reasoning.display',
  ASKED: 'thinkspan.reasoning.asked',
  CARRIED: 'thinkspan.reasoning.carried',
  MODEL_SWAPPED: 'thinkspan.model.swapped',
  BLOCKS_READABLE: 'thinkspan.reasoning.blocks.readable',
  BLOCKS_ENCRYPTED: 'thinkspan.reasoning.blocks.encrypted',
  BLOCKS_REDACTED: 'thinkspan.reasoning.blocks.redacted',
  BLOCKS_NOTES: 'thinkspan.reasoning.blocks.notes',
  BLOCKS_DROPPED: 'thinkspan.reasoning.blocks.dropped',
  READABLE_CHARS: 'thinkspan.reasoning.readable_chars',
  SIGNATURE_LENGTHS: 'thinkspan.reasoning.signature.lengths',
  SIGNATURE_DIGESTS: 'thinkspan.reasoning.signature.digests',
  TURN_INCOMPLETE: 'thinkspan.turn.incomplete',
  TURN_PARTIAL_OUTPUT_TOKENS: 'thinkspan.turn.partial_output_tokens',
  TURN_HIT_LIMIT: 'thinkspan.turn.hit_limit',
  TURN_ID: 'thinkspan.turn.id',
  TOOL_OUTCOME: 'thinkspan.tool.outcome',
  TOOL_SENSITIVE: 'thinkspan.tool.sensitive',
  TOOL_NESTED: 'thinkspan.tool.nested',
  TOOL_NESTED_CALLS: 'thinkspan.tool.nested_calls',
  TOOL_EFFECT: 'thinkspan.tool.effect',
  TOOL_PROGRAMS: 'thinkspan.tool.programs',
  TOOL_TARGETS: 'thinkspan.tool.targets',
  TOOL_AFTER_FETCH: 'thinkspan.tool.after_fetch',
  TOOL_APPROVAL: 'thinkspan.tool.approval',
  REASON_STATED: 'thinkspan.reason.stated',
  REASON_CHARS: 'thinkspan.reason.chars',
  CONTENT_TRUNCATED: 'thinkspan.content.truncated',
  BACKFILL: 'thinkspan.backfill',
  TIMING: 'thinkspan.timing',
  SOURCE: 'thinkspan.source',
  API: 'thinkspan.api',
  PROJECT: 'thinkspan.project',
  CLIENT_VERSION: 'thinkspan.client.version',
  COMPACTION_TRIGGER: 'thinkspan.compaction.trigger',
  COMPACTION_TOKENS_BEFORE: 'thinkspan.compaction.tokens_before',
  LOG_BYTES: 'thinkspan.log.bytes',
  LOG_DIGEST: 'thinkspan.log.digest',
} as const;

/** Names from the semantic conventions. The GenAI constants on npm lag behind the specification. */
export const SEMCONV = {
  OPERATION: 'gen_ai.operation.name',
  PROVIDER: 'gen_ai.provider.name',
  AGENT_ID: 'gen_ai.agent.id',
  AGENT_NAME: 'gen_ai.agent.name',
  CONVERSATION_ID: 'gen_ai.conversation.id',
  REQUEST_MODEL: 'gen_ai.request.model',
  REQUEST_MAX_TOKENS: 'gen_ai.request.max_tokens',
  REQUEST_REASONING_LEVEL: 'gen_ai.request.reasoning.level',
  REQUEST_STREAM: 'gen_ai.request.stream',
  RESPONSE_ID: 'gen_ai.response.id',
  RESPONSE_MODEL: 'gen_ai.response.model',
  FINISH_REASONS: 'gen_ai.response.finish_reasons',
  INPUT_TOKENS: 'gen_ai.usage.input_tokens',
  OUTPUT_TOKENS: 'gen_ai.usage.output_tokens',
  CACHE_READ_TOKENS: 'gen_ai.usage.cache_read.input_tokens',
  CACHE_WRITE_TOKENS: 'gen_ai.usage.cache_write.input_tokens',
  REASONING_TOKENS: 'gen_ai.usage.reasoning.output_tokens',
  SYSTEM_INSTRUCTIONS: 'gen_ai.system_instructions',
  INPUT_MESSAGES: 'gen_ai.input.messages',
  OUTPUT_MESSAGES: 'gen_ai.output.messages',
  TOOL_NAME: 'gen_ai.tool.name',
  TOOL_TYPE: 'gen_ai.tool.type',
  TOOL_CALL_ID: 'gen_ai.tool.call.id',
  TOOL_ARGUMENTS: 'gen_ai.tool.call.arguments',
  TOOL_RESULT: 'gen_ai.tool.call.result',
  ERROR_TYPE: 'error.type',
  RESEND_COUNT: 'http.request.resend_count',
  SERVER_ADDRESS: 'server.address',
  SERVER_PORT: 'server.port',
  SERVICE_NAME: 'service.name',
  SESSION_ID: 'session.id',
  USER_NAME: 'user.name',
  HOST_NAME: 'host.name',
  VCS_BRANCH: 'vcs.ref.head.name',
  VCS_REPOSITORY: 'vcs.repository.url.full',
} as const;

export type Attributes = Record<string, string | number | boolean | string[] | number[] | undefined>;

/** The attributes that have a value, of which a later set's win. A loop is several times faster than a spread. */
export function definedAttributes(...sets: (Attributes | undefined)[]): Attributes {
  const defined: Attributes = {};
  for (const set of sets) for (const name in set) if (set[name] !== undefined) defined[name] = set[name];
  return defined;
}
/** How a live call was seen. A span from a log has its agent's name instead. */
export type Source = 'anthropic-sdk' | 'fetch' | 'aws-sdk' | 'proxy';
/** What became of the reasoning behind the tool calls that a request answers. */
export type Carried = 'kept' | 'dropped' | 'cleared';
export type Timing = 'measured' | 'inferred';
export type ToolOutcome = 'ok' | 'error' | 'denied' | 'unanswered';
