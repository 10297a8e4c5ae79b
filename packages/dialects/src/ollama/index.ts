import { asArray, asCount, asName, asObject } from '@thinkspan/helpers';
import type { Dialect } from '../dialect.js';
import { readMessage } from '../openai-chat/messages.js';
import { OllamaReader } from './reader.js';

export const ollama: Dialect = {
  api: 'ollama',
  title: 'Ollama',
  provider: 'ollama',
  path: /\/api\/(chat|generate)$/,
  commonPath: /\/api\/(chat|generate)$/,
  streamsLines: true,
  // With nothing to answer, a request only loads the model.
  isRequest: ({ model, messages, prompt }) =>
    typeof model === 'string' && Boolean(asArray(messages).length || prompt),
  isLookalike: (contentType) => /^text\//i.test(contentType),
  readRequest: (body) => ({
    model: asName(body.model),
    reasoning: {},
    maxTokens: asCount(asObject(body.options).num_predict),
    effort: asName(body.think),
    stream: body.stream !== false,
    history: body.prompt ? [{ role: 'user', content: body.prompt }] : asArray(body.messages),
    system: body.system ? { content: body.system } : undefined,
  }),
  readMessage,
  reader: (options) => new OllamaReader(options),
  remedies: {},
  dropRemedy: 'Send the assistant message back with its thinking field.',
};
