import { askForSummaries, type ReasoningRequest } from '@thinkspan/core';
import { asArray, asCount, asName, asObject, type JsonObject } from '@thinkspan/helpers';
import type { Dialect } from '../dialect.js';
import { readMessage } from './messages.js';
import { ChatReader } from './reader.js';

/** Each gateway has a switch of its own. */
function readReasoningRequest(body: JsonObject): ReasoningRequest {
  const { exclude, summary } = asObject(body.reasoning);
  const { include_thoughts: thoughts } = asObject(asObject(asObject(body.extra_body).google).thinking_config);
  if (
    exclude === true ||
    body.include_reasoning === false ||
    body.reasoning_format === 'hidden' ||
    thoughts === false
  )
    return { display: 'omitted' };
  return {
    display: asName(summary) || thoughts === true ? 'summarized' : asName(asObject(body.thinking).display),
  };
}

export const openaiChat: Dialect = {
  api: 'openai-chat',
  title: 'Chat Completions',
  provider: 'openai',
  // OpenAI's path, and those of Databricks and of Mistral on Vertex AI.
  path: /\/chat\/completions$|\/serving-endpoints\/[^/]+\/invocations$|\/mistralai\/models\/[^/]+:(streamR|r)awPredict$/,
  isRequest: (body, path) => Array.isArray(body.messages) || path.includes('/chat/completions'),
  readRequest: (body, path) => ({
    // Azure names a deployment in the path instead.
    model: asName(body.model) ?? asName(/\/deployments\/([^/]+)\//.exec(path)?.[1]),
    reasoning: readReasoningRequest(body),
    maxTokens: asCount(body.max_completion_tokens ?? body.max_tokens),
    effort: asName(body.reasoning_effort ?? asObject(body.reasoning).effort),
    stream: Boolean(body.stream),
    history: asArray(body.messages),
  }),
  readMessage,
  reader: (options) => new ChatReader(options),
  remedies: {
    ...askForSummaries(
      "Ask the gateway for summaries: for Gemini, set include_thoughts in extra_body.google.thinking_config, and leave reasoning.exclude off. Or call the model's own API.",
    ),
    not_returned:
      'Chat Completions returns no reasoning from OpenAI: use the Responses API, with reasoning.summary set to "auto". On other servers, remove reasoning.exclude or reasoning_format "hidden".',
    not_reported: 'Set stream_options.include_usage to true in the request.',
  },
  dropRemedy:
    'Send the assistant message back as it came, with its reasoning_content, reasoning_details and signatures. In a framework, use the adapter for that vendor, not the generic one for OpenAI.',
};
