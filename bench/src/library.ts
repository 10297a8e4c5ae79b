import { createServer } from 'node:http';
import { join, resolve } from 'node:path';
import { listen } from '../../examples/scripted-api.js';
import { startCompletionsServer } from './completions-server.js';
import { compare, print } from './measure.js';
import { BENCH, node, workload } from './setting.js';
import { compareWarm, type Workload } from './warm.js';

const PEERS = join(BENCH, 'package.json');
const WORKS = {
  small: 'a small call',
  stream: 'a stream of 2,000 deltas',
  history: 'a call with a 500 kB history',
};

type Work = keyof typeof WORKS;

/** `against` is a built checkout of another version. */
export async function anthropic(work: Work, against?: string): Promise<void> {
  const under = (tracer: string): Workload => ['calls', tracer, work, PEERS];
  // npm runs a script in the package's folder, and not in the user's.
  const other = against && resolve(process.env.INIT_CWD ?? '', against, 'dist/register.cjs');
  await compareWarm(`CPU µs for Anthropic: ${WORKS[work]}`, {
    ...(other && { 'the other version': under(other) }),
    "the SDK's own tracing": under('sdk'),
    Thinkspan: under('thinkspan'),
    OpenInference: under('openinference'),
    OpenLIT: under('openlit'),
  });
}

export async function openai(work: Work): Promise<void> {
  const server = await startCompletionsServer();
  try {
    const under = (tracer: string): Workload => ['openai', tracer, work, PEERS, server.url];
    await compareWarm(`CPU µs for OpenAI, streamed over HTTP: ${WORKS[work]}`, {
      OpenInference: under('openinference'),
      Thinkspan: under('thinkspan'),
      untraced: under('bare'),
      'an empty span around the call': under('empty-span'),
    });
  } finally {
    await server.close();
  }
}

export async function startUp(): Promise<void> {
  const extents = {
    alone: 'for the import alone',
    'first-span': 'to import the SDK too, and end a first span',
  };
  for (const [extent, what] of Object.entries(extents)) {
    const by = (how: string) => async () => (await node([workload('start-up'), how, extent])).wallMs;
    await compare({
      title: `Start-up ms ${what}`,
      rounds: 15,
      contenders: { 'sdk-node': by('sdk-node'), 'thinkspan/register': by('thinkspan') },
    });
  }
}

export async function journal(): Promise<void> {
  const figures = {
    cpu: 'CPU µs a span, delivery included',
    blocked: 'µs from startSpan() until end() returns',
  };
  for (const [figure, title] of Object.entries(figures)) {
    await compareWarm(title, {
      BatchSpanProcessor: ['spans', 'batch', figure],
      JournalSpanProcessor: ['spans', 'journal', figure],
    });
  }

  const hanging = await listen(createServer());
  const app = `require('@opentelemetry/api').trace.getTracer('app').startSpan('last').end();
    const ended = performance.now(); process.on('exit', () => console.log(performance.now() - ended));`;
  const exitWith = (env?: NodeJS.ProcessEnv) => async () =>
    Number((await node(['--require', 'thinkspan/register', '-e', app], env)).stdout);
  await compare({
    title: 'ms from the last span until exit',
    rounds: 5,
    contenders: {
      'the backend is up': exitWith(),
      'it is down': exitWith({ OTEL_EXPORTER_OTLP_ENDPOINT: 'http://127.0.0.1:1' }),
      'it hangs': exitWith({ OTEL_EXPORTER_OTLP_ENDPOINT: hanging.url }),
    },
  });
  await hanging.close();
}

export async function liveMemory(): Promise<void> {
  const { stdout } = await node(['--expose-gc', workload('many-calls')]);
  print(
    'Memory over a million live calls',
    ['calls', 'heap MB', 'resident MB'],
    stdout
      .trim()
      .split('\n')
      .map((line) => line.split(' ')),
  );
}
