// The formats that the scripted API speaks only in tests.

import { EventStreamCodec } from '@smithy/eventstream-codec';
import { ifAsked, message, newId, text, thinking, toolUse } from '../../examples/scripted-api.js';
import {
  send,
  toCompletion,
  toCompletionEvents,
  toResponse,
  toResponseEvents,
} from '../../examples/scripted-openai.js';

export function toGemini({ model, reasoning, text: words, calls = [] }) {
  const parts = [
    ...calls.map(({ name, input = {} }) => ({ functionCall: { name, args: input } })),
    ...(calls.length ? [] : [{ text: words ?? '' }]),
  ];
  if (reasoning !== undefined) parts[0].thoughtSignature = btoa(newId('blob'));
  if (reasoning) parts.unshift({ thought: true, text: reasoning });
  return {
    responseId: newId('gemini'),
    modelVersion: model,
    candidates: [{ content: { role: 'model', parts }, finishReason: 'STOP' }],
    usageMetadata: {
      promptTokenCount: 123,
      candidatesTokenCount: 20,
      thoughtsTokenCount: reasoning === undefined ? undefined : 40,
    },
  };
}

/** Bedrock's binary frames, from events such as `{ messageStart: {} }`. */
export function awsEvents(...events) {
  const codec = new EventStreamCodec(String, (value) => Buffer.from(value));
  const header = (value) => ({ type: 'string', value });
  return Buffer.concat(
    events.flatMap(Object.entries).map(([type, payload]) =>
      codec.encode({
        headers: {
          ':message-type': header('event'),
          ':event-type': header(type),
          ':content-type': header('application/json'),
        },
        body: Buffer.from(JSON.stringify(payload)),
      }),
    ),
  );
}

/** Answers in the format of the request's path. `replyTo` gives a reply without its model. */
export const anyVendor =
  (replyTo) =>
  (request, response, { url }) => {
    const reply = { model: request.model ?? /models\/(.*):/.exec(url)?.[1], ...replyTo(request) };
    if (url.includes('/responses'))
      return send(response, request.stream ? toResponseEvents(reply) : toResponse(reply));
    if (url.includes('/completions'))
      return send(response, request.stream ? toCompletionEvents(reply) : toCompletion(reply));
    if (url.includes('enerateContent'))
      return send(response, url.includes('alt=sse') ? [toGemini(reply)] : toGemini(reply));
    return message([
      ...(reply.reasoning === undefined ? [] : [thinking(reply.reasoning)]),
      ...(reply.calls?.map(({ name, input }) => toolUse(name, input)) ?? [text(reply.text)]),
    ]);
  };

/** Reasons on every turn, and gives a summary only when asked. */
export const summaryIfAsked = anyVendor((request) => ({
  reasoning: ifAsked(request, 'I add them up.'),
  text: 'Done.',
}));

/** Calls `lookup` with its reasoning hidden, and once it has the result, answers with a summary. */
export const lookupLoop = anyVendor((request) =>
  JSON.stringify(request).includes('RESULT')
    ? { reasoning: 'Hm.', text: 'Done.' }
    : { reasoning: '', calls: [{ name: 'lookup' }] },
);
