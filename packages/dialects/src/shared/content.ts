// Content in the form of the GenAI conventions. A part is built from named fields only, so no
// signature, encrypted payload or file data can ride along.

import { ATTR, SEMCONV, type Attributes } from '@thinkspan/core';
import { asObject, type JsonObject } from '@thinkspan/helpers';
import type { Dialect, RequestFacts } from '../dialect.js';
import { contentAttributes, MAX_ATTRIBUTE_BYTES } from './content-limit.js';
import type { Part } from './message.js';
import { ReasoningText } from './reasoning-text.js';
import { Scrubber } from './scrubber.js';

export function requestContent(
  dialect: Pick<Dialect, 'readMessage'>,
  { system, history }: Pick<RequestFacts, 'system' | 'history'>,
): Attributes {
  const scrubber = new Scrubber();
  const recent = [];
  // Reading from the end and stopping at the limit keeps the work the same for any length of history.
  let room = MAX_ATTRIBUTE_BYTES;
  for (let index = history.length - 1; index >= 0 && room > 0; index--) {
    const { role, parts } = dialect.readMessage(asObject(history[index]));
    const message = { role, parts: toConventional(parts, scrubber) };
    room -= JSON.stringify(message).length;
    recent.push(message);
  }
  const values = {
    [SEMCONV.SYSTEM_INSTRUCTIONS]: system && toConventional(dialect.readMessage(system).parts, scrubber),
    [SEMCONV.INPUT_MESSAGES]: recent.reverse(),
  };
  return toAttributes(values, scrubber.cut || recent.length < history.length);
}

export function responseContent(
  parts: readonly (Part | ReasoningText)[],
  finishReason = 'unknown',
): Attributes {
  const scrubber = new Scrubber();
  const message = { role: 'assistant', parts: toConventional(parts, scrubber), finish_reason: finishReason };
  return toAttributes({ [SEMCONV.OUTPUT_MESSAGES]: [message] }, scrubber.cut);
}

export function toolContent(input: unknown, result: unknown): Attributes {
  const scrubber = new Scrubber();
  const values = {
    [SEMCONV.TOOL_ARGUMENTS]: scrubber.scrub(input),
    [SEMCONV.TOOL_RESULT]: scrubber.scrub(result),
  };
  return toAttributes(values, scrubber.cut);
}

function toAttributes(values: Record<string, unknown>, cut: boolean): Attributes {
  const attributes = contentAttributes(values);
  if (cut) attributes[ATTR.CONTENT_TRUNCATED] = true;
  return attributes;
}

function toConventional(parts: readonly (Part | ReasoningText)[], scrubber: Scrubber): JsonObject[] {
  return parts.map((part) => {
    if (part instanceof ReasoningText)
      return part.redacted ? { type: 'redacted_thinking' } : { type: 'reasoning', content: part.text };
    switch (part.type) {
      case 'text':
      case 'reasoning':
        return { type: part.type, content: part.text };
      case 'call':
        return {
          type: 'tool_call',
          id: part.call.id,
          name: part.call.name,
          arguments: scrubber.scrub(part.call.input),
        };
      case 'result':
        return {
          type: 'tool_call_response',
          id: part.result.callId,
          response: scrubber.scrub(part.result.content),
        };
      case 'plan':
      case 'other':
        return { type: part.kind };
    }
  });
}
