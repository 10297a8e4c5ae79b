// `npm start`: runs the examples in a temporary home, without and with summaries, and shows what their spans say.

import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { ATTR, SEMCONV } from '@thinkspan/core';
import { publicUrl, readDestination } from '@thinkspan/exporter';
import { readSpanFile, toRecord } from '@thinkspan/records/span-file';
import Table from 'cli-table3';
import { program } from 'commander';
import { agentScript } from './agent-script.js';
import { cleanEnvironment } from './clean-environment.js';
import { startScriptedApi } from './scripted-api.js';

const CLI = join(import.meta.dirname, '../dist/cli.mjs');
const REPORT = join(import.meta.dirname, '../.cache/example-report.html');

const { live } = program
  .name('npm start --')
  .option('--live', 'run only the agent, twice, on the real API, with ANTHROPIC_API_KEY')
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
const asItIs = { ...env, THINKSPAN_HOME: join(home, 'as-it-is') };
const asking = { ...env, THINKSPAN_HOME: join(home, 'asking'), THINKSPAN_SUMMARIES: 'ask' };

async function node(env: NodeJS.ProcessEnv, ...args: string[]): Promise<void> {
  const [status] = (await once(spawn(process.execPath, args, { env, stdio: 'inherit' }), 'close')) as [
    number | null,
  ];
  if (status !== 0) throw new Error(`node ${args.join(' ')} failed.`);
}

function readSpans(journal: string) {
  return readdirSync(journal, { recursive: true, encoding: 'utf8' })
    .filter((name) => name.endsWith('.jsonl'))
    .flatMap((name) => [...readSpanFile(join(journal, name), console.error)].map(toRecord))
    .sort((left, right) => left.start - right.start);
}

function compareRuns(): string {
  const runs = [asItIs, asking].map((run) => readSpans(run.THINKSPAN_HOME));
  const rows: string[][] = [];
  // A real model need not take the same steps twice, so spans are paired by name.
  for (const [run, spans] of runs.entries()) {
    for (const { name, attributes } of spans) {
      const isChat = attributes[SEMCONV.OPERATION] === 'chat';
      const label = isChat ? `chat ${String(attributes[SEMCONV.REQUEST_MODEL])}` : `  ${name}`;
      const row = rows.find((cells) => cells[0] === label && !cells[run + 1]) ?? [label, '', ''];
      if (!rows.includes(row)) rows.push(row);
      row[run + 1] = String(attributes[ATTR.VISIBILITY]);
    }
  }
  const table = new Table({
    head: ['Span', 'Reasoning on record', 'With THINKSPAN_SUMMARIES=ask'],
    style: { head: [], border: [], compact: true },
  });
  table.push(...rows);
  return `${table.toString()}\nTraces ${runs.map((spans) => spans[0]?.traceId).join(' and ')}`;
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
  for (const run of [asItIs, asking])
    for (const example of live ? ['agent.ts'] : ['agent.ts', 'other-vendors.ts'])
      await node(run, '--import', 'tsx', join(import.meta.dirname, example));
  console.log(`${compareRuns()}\n\n$ thinkspan audit --journal`);
  await node(asItIs, CLI, 'audit', '--journal');
  console.log('\n$ thinkspan audit --journal   # after the run with THINKSPAN_SUMMARIES=ask');
  await node(asking, CLI, 'audit', '--journal');
  mkdirSync(dirname(REPORT), { recursive: true });
  await node(asItIs, CLI, 'audit', '--journal', '--format', 'html', '--out', REPORT);
} finally {
  await api?.close();
  rmSync(home, { recursive: true, force: true });
}
