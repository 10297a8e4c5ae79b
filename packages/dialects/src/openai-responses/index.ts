import { asArray, asCount, asName, asObject } from '@thinkspan/helpers';
import type { Dialect } from '../dialect.js';
import { switchOr, switchRemedies } from '../summaries/remedies.js';
import { askForSummary } from './ask.js';
import { readMessage, readReasoningRequest } from './items.js';
import { ResponsesReader } from './reader.js';

const ASK = 'reasoning.summary to "auto" in the request.';

export const openaiResponses: Dialect = {
  api: 'openai-responses',
  title: 'OpenAI Responses',
  provider: 'openai',
  path: /\/responses$/,
  pollPath: /\/responses\/[^/]+(\/cancel)?$/,
  commonPath: /\/responses$/,
  isRequest: (body) =>
    ['model', 'prompt', 'input', 'previous_response_id', 'conversation'].filter((name) => name in body)
      .length >= 2 || 'id' in asObject(body.prompt),
  readRequest: (body) => ({
    model: asName(body.model),
    reasoning: readReasoningRequest(body.reasoning),
    maxTokens: asCount(body.max_output_tokens),
    effort: asName(asObject(body.reasoning).effort),
    stream: Boolean(body.stream),
    previousResponseId: asName(body.previous_response_id),
    inConversation: Boolean(body.conversation),
    store: body.store !== false,
    history: typeof body.input === 'string' ? [{ role: 'user', content: body.input }] : asArray(body.input),
    system: body.instructions ? { content: body.instructions } : undefined,
  }),
  readMessage,
  reader: (options) => new ResponsesReader(options),
  askForSummary,
  remedies: {
    ...switchRemedies(`${ASK} OpenAI allows that only for a verified organisation.`),
    not_returned: `${switchOr('ask', ASK)} OpenAI still bills some turns, such as web searches, with no reasoning item, and no setting helps with those.`,
  },
  dropRemedy: 'Send every reasoning item of the output back in input, or set previous_response_id.',
};
