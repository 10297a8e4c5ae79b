import { SpanKind, type Span } from '@opentelemetry/api';
import { SEMCONV } from '@thinkspan/core';
import type { CallOptions, PreparedRequest } from './recorder.js';

/** Starts the span of a call that no other tracer covers, as the GenAI conventions describe it. */
export function startChatSpan(
  request: PreparedRequest,
  { server, attributes: shared, startTime }: CallOptions,
): Span {
  const { model, maxTokens, effort, stream, tracer, parent } = request;
  const attributes = {
    [SEMCONV.OPERATION]: 'chat',
    [SEMCONV.REQUEST_MODEL]: model,
    [SEMCONV.REQUEST_MAX_TOKENS]: maxTokens,
    [SEMCONV.REQUEST_REASONING_LEVEL]: effort,
    [SEMCONV.REQUEST_STREAM]: stream ? true : undefined,
    [SEMCONV.SERVER_ADDRESS]: server?.hostname,
    [SEMCONV.SERVER_PORT]: server && Number(server.port || (server.protocol === 'http:' ? 80 : 443)),
    // Last, since an object spread followed by more fields is slow on Node.js 20.
    ...shared,
  };
  return tracer.startSpan(
    model ? `chat ${model}` : 'chat',
    { kind: SpanKind.CLIENT, attributes, startTime },
    parent,
  );
}
