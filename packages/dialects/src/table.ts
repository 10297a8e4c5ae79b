import { namesLanguageModel } from '@thinkspan/core';
import { anthropic } from './anthropic/index.js';
import { bedrockConverse } from './bedrock-converse/index.js';
import type { Dialect, RequestFacts } from './dialect.js';
import { geminiInteractions } from './gemini-interactions/index.js';
import { gemini } from './gemini/index.js';
import { ollama } from './ollama/index.js';
import { openaiChat } from './openai-chat/index.js';
import { openaiResponses } from './openai-responses/index.js';
import { providerAt } from './shared/providers.js';

export const DIALECTS: readonly Dialect[] = [
  anthropic,
  openaiResponses,
  openaiChat,
  gemini,
  geminiInteractions,
  bedrockConverse,
  ollama,
];

export interface Route {
  dialect: Dialect;
  /** The request only fetches a response that an earlier one began. */
  isPoll: boolean;
}

/** The dialect that a request may be in, as far as its method and path tell. */
export function routeOf(method: string, path: string): Route | undefined {
  const isPoll = method === 'GET' || path.endsWith('/cancel');
  if (!isPoll && method !== 'POST') return undefined;
  const dialect = DIALECTS.find((each) =>
    (isPoll ? each.pollPath : each.path)?.test(path.replace(/\/$/, '')),
  );
  return dialect && { dialect, isPoll };
}

/** Whether a request of the right shape is surely for a model. If it is not, only its response can tell. */
export function isSurelyForModel(dialect: Dialect, url: URL, { model, maxTokens }: RequestFacts): boolean {
  return (
    !dialect.commonPath?.test(url.pathname.replace(/\/$/, '')) ||
    providerAt(url.hostname) !== undefined ||
    maxTokens !== undefined ||
    namesLanguageModel(model)
  );
}

/** Model calls in formats that no dialect reads, so that a tap can say that it missed one. */
const UNREAD_FORMATS: [path: RegExp, name: string][] = [
  [/\/ai\/language-model$/, "the Vercel AI Gateway's own format"],
  [
    /\/model\/(?!.*(embed|rerank|image|canvas|stability)).+\/invoke(-with-response-stream)?$/,
    "Bedrock's InvokeModel for models other than Claude",
  ],
  [/\/v2\/chat$/, "Cohere's own format"],
  [
    /(?<!count-tokens):(streamR|r)awPredict$/,
    "Vertex AI's rawPredict for models other than Claude and Mistral",
  ],
  [/\/v1\/completions$/, 'the legacy Completions API'],
  [/\/v1\/(messages\/)?batches$/, 'batches'],
  [/\/responses\/compact$/, "OpenAI's compaction"],
  [/\/agents\/sessions(\/|$)/, "OpenAI's hosted agents"],
  [/\/v1\/sessions\/sesn_\w+\/events$/, "Anthropic's Managed Agents"],
];

export function unreadFormatAt(method: string, path: string): string | undefined {
  return method === 'POST' ? UNREAD_FORMATS.find(([pattern]) => pattern.test(path))?.[1] : undefined;
}
