// `npm start`: runs the example agent in a temporary home, and shows what its spans say.

import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { ATTR, SEMCONV } from '@thinkspan/core';
import { publicUrl, readDestination } from '@thinkspan/exporter';
import { readSpanFile, toRecord } from '@thinkspan/exporter/stored';
import Table from 'cli-table3';
import { program } from 'commander';
import { agentScript } from './agent-script.js';
import { cleanEnvironment } from './clean-environment.js';
import { startScriptedApi } from './scripted-api.js';

const CLI = join(import.meta.dirname, '../dist/cli.mjs');
const REPORT = join(import.meta.dirname, '../.cache/example-report.html');

const { live } = program
  .name('npm start --')
  .option('--live', 'run only the agent, on the real API, with ANTHROPIC_API_KEY')
  .parse()
  .opts<{ live?: boolean }>();
if (live && !process.env.ANTHROPIC_API_KEY) program.error('--live needs ANTHROPIC_API_KEY.', { exitCode: 2 });

const passOn = (names: RegExp) =>
  Object.fromEntries(Object.entries(process.env).filter(([name]) => names.test(name)));
const otlp = passOn(/^OTEL_EXPORTER_OTLP_/);
const sends = Boolean(otlp.OTEL_EXPORTER_OTLP_ENDPOINT ?? otlp.OTEL_EXPORTER_OTLP_TRACES_ENDPOINT);
const home = mkdtempSync(join(tmpdir(), 'thinkspan-example-'));
const api = live ? undefined : await startScriptedApi(agentScript);
const env = {
  ...cleanEnvironment(home),
  ...(api
    ? { ANTHROPIC_BASE_URL: api.url, OPENAI_BASE_URL: api.url, DEEPSEEK_BASE_URL: api.url }
    : passOn(/^ANTHROPIC_(API_KEY|BASE_URL)$/)),
  ...(sends ? otlp : { OTEL_TRACES_EXPORTER: 'none' }),
  OTEL_SERVICE_NAME: 'example-agent',
};

async function node(...args: string[]): Promise<void> {
  const [status] = (await once(spawn(process.execPath, args, { env, stdio: 'inherit' }), 'close')) as [
    number | null,
  ];
  if (status !== 0) throw new Error(`node ${args.join(' ')} failed.`);
}

function describeSpans(journal: string): string {
  const spans = readdirSync(journal, { recursive: true, encoding: 'utf8' })
    .filter((name) => name.endsWith('.jsonl'))
    .flatMap((name) => [...readSpanFile(join(journal, name), console.error)].map(toRecord))
    .sort((left, right) => left.start - right.start);
  const table = new Table({
    head: ['Span', 'Reasoning on record', 'Cause'],
    style: { head: [], border: [], compact: true },
  });
  for (const { name, attributes } of spans) {
    const label =
      attributes[SEMCONV.OPERATION] === 'chat'
        ? `chat ${String(attributes[SEMCONV.REQUEST_MODEL])}`
        : `  ${name}`;
    table.push([label, String(attributes[ATTR.VISIBILITY]), String(attributes[ATTR.CAUSE] ?? '')]);
  }
  return `${table.toString()}\nTrace ${spans[0]?.traceId ?? ''}`;
}

try {
  console.log(
    `Running the examples on the real SDKs, against ${live ? 'the real API' : 'a scripted local API'}.`,
  );
  console.log(
    sends
      ? `Spans go to ${publicUrl(readDestination(otlp))}.\n`
      : 'Set OTEL_EXPORTER_OTLP_ENDPOINT to send its spans to a backend too.\n',
  );
  await node('--import', 'tsx', join(import.meta.dirname, 'agent.ts'));
  if (!live) await node('--import', 'tsx', join(import.meta.dirname, 'other-vendors.ts'));
  console.log(`${describeSpans(join(home, 'thinkspan'))}\n\n$ thinkspan audit --journal`);
  await node(CLI, 'audit', '--journal');
  mkdirSync(dirname(REPORT), { recursive: true });
  await node(CLI, 'audit', '--journal', '--format', 'html', '--out', REPORT);
} finally {
  await api?.close();
  rmSync(home, { recursive: true, force: true });
}
