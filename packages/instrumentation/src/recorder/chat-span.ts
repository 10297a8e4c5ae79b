import { SEMCONV } from '@thinkspan/core';
import type { SpanStart } from './held-span.js';
import type { CallOptions, PreparedRequest } from './recorder.js';

/** The start of a call's span, as the GenAI conventions describe it. */
export function chatSpanStart(request: PreparedRequest, options: CallOptions, startedAt: number): SpanStart {
  const { model, maxTokens, effort, stream, output, parent } = request;
  const { server, startTime } = options;
  const attributes = {
    [SEMCONV.OPERATION]: 'chat',
    [SEMCONV.REQUEST_MODEL]: model,
    [SEMCONV.REQUEST_MAX_TOKENS]: maxTokens,
    [SEMCONV.REQUEST_REASONING_LEVEL]: effort,
    [SEMCONV.REQUEST_STREAM]: stream ? true : undefined,
    [SEMCONV.SERVER_ADDRESS]: server?.hostname,
    [SEMCONV.SERVER_PORT]: server && Number(server.port || (server.protocol === 'http:' ? 80 : 443)),
    // Last, since an object spread followed by more fields is slow on Node.js 20.
    ...options.attributes,
  };
  return { output, name: model ? `chat ${model}` : 'chat', attributes, parent, time: startTime ?? startedAt };
}
