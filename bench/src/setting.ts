import { execFileSync } from 'node:child_process';
import { chmodSync, existsSync, mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { build } from 'esbuild';
import { cleanEnvironment } from '../../examples/clean-environment.js';
import { listen } from '../../examples/scripted-api.js';
import peers from '../package.json';
import { run } from './measure.js';

export const BENCH = resolve(import.meta.dirname, '..');
export const CLI = resolve(BENCH, '../dist/cli.mjs');
const BUILT = resolve(BENCH, '../.cache/bench');

if (Object.keys(peers.dependencies).some((name) => !existsSync(join(BENCH, 'node_modules', name)))) {
  execFileSync('npm', ['install', '--no-save', '--no-audit', '--no-fund'], {
    cwd: BENCH,
    stdio: 'inherit',
  });
}
/** The native program itself, without the Node.js script that would start it. */
export const CCUSAGE = join(
  BENCH,
  `node_modules/@ccusage/ccusage-${process.platform}-${process.arch}/bin/ccusage`,
);
chmodSync(CCUSAGE, 0o755);

// Built ahead, so that no loader runs in a measured process.
const sources = join(import.meta.dirname, 'workloads');
await build({
  entryPoints: readdirSync(sources).map((name) => join(sources, name)),
  external: ['thinkspan', 'httpxy', '@opentelemetry/*', '@anthropic-ai/*'],
  bundle: true,
  platform: 'node',
  format: 'esm',
  outdir: BUILT,
});
export const workload = (name: string) => join(BUILT, `${name}.js`);

const home = mkdtempSync(join(tmpdir(), 'thinkspan-bench-'));
export const newFolder = () => mkdtempSync(join(home, 'run-'));

/** Takes every request and reads none, so that it costs the measured process as little as it can. */
const receiver = await listen(
  createServer((request, response) => request.resume().on('end', () => response.end())),
);

export function environment(more: NodeJS.ProcessEnv = {}): NodeJS.ProcessEnv {
  // Extra certificates slow the start of every Node.js process alike, which would flatter the ratios.
  return {
    ...cleanEnvironment(newFolder()),
    NODE_EXTRA_CA_CERTS: undefined,
    ANTHROPIC_BASE_URL: 'http://127.0.0.1:1',
    OTEL_EXPORTER_OTLP_ENDPOINT: receiver.url,
    ...more,
  };
}

export const node = (args: string[], more?: NodeJS.ProcessEnv) =>
  run(process.execPath, args, environment(more));

export async function cleanUp(): Promise<void> {
  await receiver.close();
  rmSync(home, { recursive: true, force: true, maxRetries: 5 });
}
