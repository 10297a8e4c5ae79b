import type { Context, SpanContext, TracerProvider } from '@opentelemetry/api';
import { SEMCONV, type AskingTurn, type Attributes, type Settings, type Source } from '@thinkspan/core';
import type { Asking, Dialect, Opening, RequestFacts, RequestOutline } from '@thinkspan/dialects';
import type { SpanStart } from './held-span.js';
import type { Client } from './turn-trail.js';

/** What a tap knows of a call, beside its body. */
export interface CallOptions {
  source: Source;
  /** The provider and conversation, which the turn's tool spans carry too. */
  attributes?: Attributes;
  /** The context in which the app made the call. The default is the active one. */
  context?: Context;
  /** The provider for this call alone. */
  provider?: TracerProvider;
  client?: Client;
  server?: Pick<URL, 'host' | 'hostname' | 'port' | 'protocol'>;
  /** When the call began, if that was before its request was known. */
  startTime?: number;
  /** Another tap may see the same call further on, so there is no span until the response has come. */
  isOuter?: boolean;
  /** Only the response can show that this is a model's call, so there is no span until it does. */
  unconfirmed?: boolean;
  /** The request only fetches a response that an earlier one began. */
  isPoll?: boolean;
  /** The id of the response whose stream this takes up where it broke off. */
  resumes?: string;
  asking?: Asking;
}

/** All that a call keeps of its request. It holds none of the app's objects, which can be large. */
export interface KeptRequest extends Pick<
  RequestFacts,
  'model' | 'isDeployment' | 'reasoning' | 'background'
> {
  dialect: Dialect;
  settings: Settings;
  span: SpanStart;
  /** The root of the loop that the request continues. */
  loop: SpanContext | undefined;
  /** A call of that loop has brought content in. */
  afterFetch: boolean;
  opening: Opening | undefined;
  historyLength: number;
  outline: RequestOutline;
  content: Attributes | undefined;
  /** The turn that stopped in the middle, if this request asks for the rest. */
  unfinished: AskingTurn | undefined;
}

/** A call's first attributes, as the GenAI conventions describe them. */
export function requestAttributes(facts: RequestFacts, { server, attributes }: CallOptions): Attributes {
  return {
    [SEMCONV.OPERATION]: 'chat',
    [SEMCONV.REQUEST_MODEL]: facts.model,
    [SEMCONV.REQUEST_MAX_TOKENS]: facts.maxTokens,
    [SEMCONV.REQUEST_REASONING_LEVEL]: facts.effort,
    [SEMCONV.REQUEST_STREAM]: facts.stream ? true : undefined,
    [SEMCONV.SERVER_ADDRESS]: server?.hostname,
    [SEMCONV.SERVER_PORT]: server && Number(server.port || (server.protocol === 'http:' ? 80 : 443)),
    // Last, since an object spread followed by more fields is slow on Node.js 20.
    ...attributes,
  };
}
