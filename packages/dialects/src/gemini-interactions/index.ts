import { asCount, asName, asObject } from '@thinkspan/helpers';
import type { Dialect } from '../dialect.js';
import { switchOr, switchRemedies } from '../summaries/remedies.js';
import { askForSummary } from './ask.js';
import { InteractionsReader } from './reader.js';
import { readMessage } from './steps.js';

const ASK = 'generation_config.thinking_summaries to "auto" in the request.';

export const geminiInteractions: Dialect = {
  api: 'gemini-interactions',
  title: 'Gemini Interactions',
  provider: 'gcp.gemini',
  path: /\/interactions$/,
  pollPath: /\/interactions\/[^/]+(\/cancel)?$/,
  resumedBy: ({ pathname, searchParams }) =>
    searchParams.get('last_event_id') ? asName(/([^/]+)\/?$/.exec(pathname)?.[1]) : undefined,
  commonPath: /\/interactions$/,
  isRequest: (body) =>
    ('input' in body || 'previous_interaction_id' in body) && ('model' in body || 'agent' in body),
  readRequest(body) {
    const config = asObject(body.generation_config ?? body.agent_config);
    const summaries = asName(config.thinking_summaries);
    const input = body.input ?? [];
    return {
      model: asName(body.model ?? body.agent),
      reasoning: { display: summaries && (summaries === 'none' ? 'omitted' : 'summarized') },
      maxTokens: asCount(config.max_output_tokens),
      effort: asName(config.thinking_level),
      stream: Boolean(body.stream),
      previousResponseId: asName(body.previous_interaction_id),
      continuationToken: asName(body.continuation_token),
      background: body.background === true,
      history: Array.isArray(input) ? input : [typeof input === 'string' ? { content: input } : input],
      system: body.system_instruction ? { content: body.system_instruction } : undefined,
    };
  },
  readMessage,
  reader: (options) => new InteractionsReader(options),
  askForSummary,
  remedies: { ...switchRemedies(ASK), not_returned: switchOr('always', ASK) },
  dropRemedy: 'Send every thought step back in input, or set previous_interaction_id.',
};
