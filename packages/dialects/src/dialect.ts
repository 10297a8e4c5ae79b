import type { ReasoningRequest, Remedies } from '@thinkspan/core';
import type { JsonObject } from '@thinkspan/helpers';
import type { Message } from './shared/message.js';
import type { ReadOptions, ResponseReader } from './shared/response-reader.js';
import type { SummaryPlan } from './summaries/plan.js';

/** One wire format. It is given parsed JSON, and knows nothing of how that travelled. */
export interface Dialect {
  /** The value of `thinkspan.api`. */
  api: string;
  /** The format's name for a reader. */
  title: string;
  /** The `gen_ai.provider.name` of a host that is not a known vendor's. */
  provider: string;
  /** Matches the path of a call, on any host. */
  path: RegExp;
  /** Matches the path from which a response that runs in the background is fetched later. */
  pollPath?: RegExp;
  /** The id of the response whose stream a poll takes up where it broke off, if it does. */
  resumedBy?(url: URL): string | undefined;
  /** Matches those of its paths that are everyday words, which other APIs use too. */
  commonPath?: RegExp;
  /** A stream is lines of JSON, whatever type the server gives it. */
  streamsLines?: boolean;
  /** Whether a body that is sent to `path` has the shape of a model's request. */
  isRequest(body: JsonObject, path: string): boolean;
  /** Where apps' own routes take the very same requests, whether a response of this type is from one of those. */
  isLookalike?(contentType: string): boolean;
  readRequest(body: JsonObject, path: string): RequestFacts;
  /** Reads one entry of `RequestFacts.history`. */
  readMessage(entry: JsonObject): Message;
  reader(options: ReadOptions): ResponseReader;
  /** How to ask for a summary without starting reasoning, or changing its amount. Left out if no field is safe. */
  askForSummary?(body: JsonObject, model: string | undefined): SummaryPlan;
  remedies: Remedies;
  /** What to do when a request leaves out the reasoning behind the calls that it answers. */
  dropRemedy: string;
}

export interface RequestFacts {
  model?: string;
  /** `model` is the name of a deployment. */
  isDeployment?: boolean;
  /** Left out when the request's body was not seen. */
  reasoning?: ReasoningRequest;
  maxTokens?: number;
  effort?: string;
  stream?: boolean;
  /** The response that this request continues, where the server keeps the history. */
  previousResponseId?: string;
  /** The server keeps the history, under an id that is no response's. */
  inConversation?: boolean;
  /** False when the server is to keep nothing. */
  store?: boolean;
  /** The token with which an earlier response stopped in the middle, and from which this one goes on. */
  continuationToken?: string;
  /** The response is to go on running if its connection ends. */
  background?: boolean;
  /** The entries as they are, so that a long history costs nothing until it is read. */
  history: readonly unknown[];
  /** An entry that holds the instructions, where they are not part of the history. */
  system?: JsonObject;
}
