import type { ReadableSpan, SpanProcessor } from '@opentelemetry/sdk-trace';
import { CONTENT_ATTRIBUTES, QUOTING_SCOPES } from '@thinkspan/core';

const CONTENT = new RegExp(
  CONTENT_ATTRIBUTES.flatMap(({ pattern, inApps }) => (inApps ? pattern : [])).join('|'),
);
const QUOTES = new RegExp(QUOTING_SCOPES);
/** A blob, as a field of the JSON that the AI SDK and OpenInference record. */
const BLOB =
  /("(?:signature|thought_?[sS]ignature|reasoningEncryptedContent|encrypted_content|redacted(?:Data|Content))":\s*")[^"]*/g;

/** Keeps what other libraries record out of the pipeline that Thinkspan started, which nobody asked to carry content. */
export function contentFilter(capturesContent: () => boolean): SpanProcessor {
  return {
    onStart: () => undefined,
    onEnd(span) {
      // Anthropic's SDK records content only when its own switch is on, and Thinkspan only when its own is.
      if (/^(com\.anthropic\.sdk|thinkspan$)/.test(span.instrumentationScope.name)) return;
      if (capturesContent()) removeBlobs(span);
      else removeContent(span);
    },
    forceFlush: () => Promise.resolve(),
    shutdown: () => Promise.resolve(),
  };
}

function removeContent({ attributes, events, status, instrumentationScope }: ReadableSpan): void {
  for (const name in attributes) if (CONTENT.test(name)) Reflect.deleteProperty(attributes, name);
  const quotes = QUOTES.test(instrumentationScope.name);
  for (const event of events) if (quotes || event.name.startsWith('gen_ai.')) event.attributes = {};
  if (quotes) delete status.message;
}

function removeBlobs({ attributes }: ReadableSpan): void {
  for (const [name, value] of Object.entries(attributes)) {
    // In a tool's own data, a field of such a name is no model's.
    if (typeof value === 'string' && CONTENT.test(name) && !/\.tool(\.c|C)all\./.test(name))
      attributes[name] = value.replace(BLOB, '$1');
  }
}
