export { anthropic } from './anthropic/index.js';
export { readAnyToolCall, sourceOfShape } from './any-tool-call.js';
export type * from './dialect.js';
export { requestContent, responseContent, toolContent } from './shared/content.js';
export type { Message, Part, ToolResult } from './shared/message.js';
export { providerAt } from './shared/providers.js';
export { ReasoningText } from './shared/reasoning-text.js';
export { END_MARK, type ResponseReader, type Tokens } from './shared/response-reader.js';
export * from './table.js';
