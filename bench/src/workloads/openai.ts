// Streams Chat Completions over HTTP with the real `openai` package under one tracer, and reports the CPU microseconds of a call.

import { trace } from '@opentelemetry/api';
import type * as Package from 'openai';
import { peer, requireFromPeers, serveCalls, tracer, WITHOUT_CONTENT, work } from '../traced-calls.js';

const WORK = {
  small: { calls: 40, history: 1, deltas: 20 },
  stream: { calls: 1, history: 1, deltas: 2000 },
  history: { calls: 8, history: 500, deltas: 20 },
};
const { calls, history, deltas } = WORK[work as keyof typeof WORK];

// Every contender uses the CommonJS build, which is the one whose classes OpenInference knows.
const openai = requireFromPeers('openai') as typeof Package;
if (tracer === 'openinference') {
  const Instrumentation = peer('@arizeai/openinference-instrumentation-openai', 'OpenAIInstrumentation');
  new Instrumentation(WITHOUT_CONTENT).manuallyInstrument(openai);
}

// The server reads the length of its answer from the path.
const client = new openai.OpenAI({
  apiKey: 'dummy',
  baseURL: `${process.argv[5] ?? ''}/${String(deltas)}/v1`,
});
const messages = Array.from({ length: history }, (_, index) => ({
  role: index % 2 ? ('assistant' as const) : ('user' as const),
  content: 'word '.repeat(200),
}));

async function call(): Promise<number> {
  const stream = await client.chat.completions.create({
    model: 'deepseek-reasoner',
    messages,
    stream: true,
    stream_options: { include_usage: true },
  });
  let read = 0;
  for await (const { choices } of stream) read += Number(choices[0]?.finish_reason === null);
  return read;
}

/** The least that a tracer can do. With an active span, Node.js runs a hook for every promise. */
const callInEmptySpan = () =>
  trace.getTracer('app').startActiveSpan('chat', (span) =>
    call().finally(() => {
      span.end();
    }),
  );

serveCalls(calls, deltas, tracer === 'empty-span' ? callInEmptySpan : call);
