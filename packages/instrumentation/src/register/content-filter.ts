import type { Attributes, Tracer, TracerProvider } from '@opentelemetry/api';
import type { ReadableSpan } from '@opentelemetry/sdk-trace';
import { CONTENT_ATTRIBUTES, QUOTING_SCOPES, SCOPE } from '@thinkspan/core';
import { asString } from '@thinkspan/helpers';
import { guard } from '../guard.js';

const CONTENT = new RegExp(CONTENT_ATTRIBUTES.map(({ pattern }) => pattern).join('|'));
const QUOTES = new RegExp(QUOTING_SCOPES);
/** A blob, as a field of the JSON that the AI SDK and OpenInference record. */
const BLOB =
  /("(?:signature|thought_?[sS]ignature|reasoningEncryptedContent|encrypted_content|redacted(?:Data|Content))":\s*")[^"]*/g;
const URL_PARTS =
  /^(url\.(path|query|fragment|original)|http\.target|db\.(elasticsearch\.path_parts|operation\.parameter)\..*)$/;
const WHOLE_URLS = ['url.full', 'http.url'];
const URL_IN_TEXT = /(:\/\/)(?:[^\s/@]*@)?([^\s/?#]*)\S*/g;

/**
 * Keeps what other libraries record out of the pipeline that Thinkspan started, which nobody asked to carry content.
 * It acts as a span ends, because no processor can be put before those that the SDK builds from its variables.
 */
export function filterContent(provider: TracerProvider, capturesContent: () => boolean): void {
  const getTracer = provider.getTracer.bind(provider);
  const filtered = new WeakSet<Tracer>();
  provider.getTracer = (...scope) => {
    const tracer = getTracer(...scope);
    if (scope[0] === SCOPE.name || filtered.has(tracer)) return tracer;
    filtered.add(tracer);
    const startSpan = tracer.startSpan.bind(tracer);
    tracer.startSpan = (...args) => {
      const span = startSpan(...args);
      const end = span.end.bind(span);
      span.end = (time) => {
        if (span.isRecording())
          guard(filter.bind(undefined, span as unknown as ReadableSpan, capturesContent()));
        end(time);
      };
      return span;
    };
    return tracer;
  };
}

function filter(span: ReadableSpan, capturesContent: boolean): void {
  if (!capturesContent) removeUrls(span);
  // Anthropic's SDK records content only when its own switch is on.
  if (span.instrumentationScope.name.startsWith('com.anthropic.sdk')) return;
  if (capturesContent) removeBlobs(span);
  else removeContent(span);
}

/** A relative URL has none. */
const originOf = (url: string) => /^\w+:\/\/[^/?#]*/.exec(url)?.[0] ?? '';

/** A path or a query can hold a key, an id or a search. What stays of a URL is its origin. */
function removeUrls(span: ReadableSpan): void {
  const { attributes, status } = span;
  const [target = ''] = ['url.path', 'http.target', ...WHOLE_URLS].flatMap(
    (name) => asString(attributes[name]) ?? [],
  );
  const path = target.replace(/^\w+:\/\/[^/?#]*|[?#].*/gs, '');
  const inName = /^\/./.test(path) && path !== attributes['http.route'] ? path : undefined;
  const clean = (text: string) => {
    const withoutUrls = text.replace(URL_IN_TEXT, '$1$2');
    const at = inName ? withoutUrls.indexOf(inName) : -1;
    return at === -1 ? withoutUrls : withoutUrls.slice(0, at).trim();
  };
  const cleanAll = (all: Attributes = {}) => {
    for (const [name, value] of Object.entries(all)) {
      if (URL_PARTS.test(name)) Reflect.deleteProperty(all, name);
      else if (CONTENT.test(name)) continue;
      else if (typeof value === 'string')
        all[name] = clean(WHOLE_URLS.includes(name) ? originOf(value) : value);
      else if (Array.isArray(value) && value.every((each) => typeof each === 'string'))
        all[name] = value.map(clean);
    }
  };
  for (const part of [span, ...span.events, ...span.links]) cleanAll(part.attributes);
  for (const part of [span, ...span.events]) Object.assign(part, { name: clean(part.name) });
  status.message &&= clean(status.message);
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
