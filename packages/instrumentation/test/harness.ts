import { createRequire } from 'node:module';
import Anthropic from '@anthropic-ai/sdk';
import { readSettings } from '@thinkspan/core';
import { NodeSDK } from '@opentelemetry/sdk-node';
import OldestAnthropic from 'anthropic-sdk-oldest';
import { afterEach } from 'vitest';
import { ofOperation } from '../../../test/support/servers.js';
import { instrument } from '../src/index.js';
import { runtime } from '../src/runtime.js';

const require = createRequire(import.meta.url);

export const recorder = { spans: [], started: 0, failure: undefined };

new NodeSDK({
  autoDetectResources: false,
  metricReaders: [],
  logRecordProcessors: [],
  spanProcessors: [
    {
      onStart: () => recorder.started++,
      onEnd(span) {
        recorder.spans.push(span);
        if (recorder.failure) throw recorder.failure;
      },
      forceFlush: async () => undefined,
      shutdown: async () => undefined,
    },
  ],
}).start();

export function reset() {
  recorder.failure = undefined;
  runtime().recorder.abandonAll();
  Object.assign(recorder, { spans: [], started: 0 });
}

afterEach(() => {
  reset();
  captureContent(false);
});

export function captureContent(on) {
  runtime().recorder.settings = { ...readSettings({}), captureContent: on };
}

export const chats = () => ofOperation(recorder.spans, 'chat');
export const tools = () => ofOperation(recorder.spans, 'execute_tool');

export { marksOf } from '../../../test/support/marks.js';

// Only the ESM builds are instrumented, so the CommonJS builds show what happens without Thinkspan.
function variant(name, Esm, packageName, options = {}) {
  const build = (Client, url, extra) =>
    new Client({ baseURL: url, apiKey: 'dummy', maxRetries: 0, ...options, ...extra });
  return {
    name,
    current: Esm === Anthropic,
    client: (url, extra) => instrument(build(Esm, url, extra)),
    bareClient: (url, extra) => build(require(packageName).Anthropic, url, extra),
  };
}

export const TRACING = variant('the SDK with its own tracing', Anthropic, '@anthropic-ai/sdk');
export const NOT_TRACING = variant('the SDK with its tracing off', Anthropic, '@anthropic-ai/sdk', {
  openTelemetry: false,
});
export const VARIANTS = [
  TRACING,
  NOT_TRACING,
  variant('the oldest SDK', OldestAnthropic, 'anthropic-sdk-oldest'),
];

export const PARAMS = {
  model: 'claude-opus-5-6',
  max_tokens: 100,
  messages: [{ role: 'user', content: 'Hello' }],
};
export const STREAMED = { ...PARAMS, stream: true };

export async function collect(stream, seen = []) {
  for await (const event of stream) seen.push(structuredClone(event));
  return seen;
}
