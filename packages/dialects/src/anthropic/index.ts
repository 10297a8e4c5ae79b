import { asArray, asCount, asName, asObject } from '@thinkspan/helpers';
import type { Dialect } from '../dialect.js';
import { modelInPath } from '../shared/model-in-path.js';
import { switchOr, switchRemedies } from '../summaries/remedies.js';
import { askForSummary } from './ask.js';
import { readMessage, readReasoningRequest } from './blocks.js';
import { MessagesReader } from './reader.js';

const ASK = 'thinking.display to "summarized" in the request.';

export const anthropic: Dialect = {
  api: 'anthropic-messages',
  title: 'Anthropic Messages',
  provider: 'anthropic',
  // Anthropic's own path, Vertex AI's and Bedrock's.
  path: /\/messages$|\/anthropic\/models\/[^/]+:(streamR|r)awPredict$(?<!count-tokens:rawPredict)|\/model\/.*(anthropic|claude|arn).*\/invoke(-with-response-stream)?$/,
  commonPath: /\/messages$/,
  isRequest: (body) => Array.isArray(body.messages) && ('model' in body || 'anthropic_version' in body),
  readRequest: (body, path) => ({
    model: asName(body.model) ?? modelInPath(path),
    reasoning: readReasoningRequest(body.thinking),
    maxTokens: asCount(body.max_tokens),
    effort: asName(asObject(body.output_config).effort),
    stream: Boolean(body.stream) || path.endsWith('-stream'),
    previousResponseId: asName(asObject(body.thread).previous_message_id),
    history: asArray(body.messages),
    system: body.system === undefined ? undefined : { content: body.system },
  }),
  readMessage,
  reader: (options) => new MessagesReader(options),
  askForSummary,
  remedies: {
    ...switchRemedies(ASK),
    model_default: `${switchOr('ask', ASK)} Newer models omit the summary unless asked.`,
    titles_only: `${switchOr('always', ASK)} Titles are status lines, not an account of the reasoning.`,
    partial: `${switchOr('always', ASK)} If it is set, the API gave no summary for some blocks: treat the rest as incomplete.`,
    empty_summary: 'The request is right. If this is frequent, check that no gateway drops thinking.display.',
  },
  dropRemedy: 'Send the assistant message back as it came, with every thinking and redacted_thinking block.',
};
