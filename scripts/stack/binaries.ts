import { execFileSync } from 'node:child_process';
import { hash } from 'node:crypto';
import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync } from 'node:fs';
import { join, resolve } from 'node:path';

export const ROOT = resolve(import.meta.dirname, '../..');
export const CACHE = join(ROOT, '.cache');

/** Builds a folder of tools/ once. The name holds a digest of the folder, so a change builds again. */
function built(tool: string, build: (go: (...args: string[]) => void, output: string) => void): string {
  const cwd = join(ROOT, 'tools', tool);
  const sources = readdirSync(cwd).map((name) => readFileSync(join(cwd, name), 'utf8'));
  const output = join(CACHE, 'bin', `${tool}-${hash('sha256', sources.join()).slice(0, 8)}`);
  if (existsSync(output)) return output;
  console.error(`Building ${tool} with Go. This takes some minutes, once.`);
  mkdirSync(join(CACHE, 'bin'), { recursive: true });
  build((...args) => execFileSync('go', args, { cwd, stdio: ['ignore', 'inherit', 'inherit'] }), output);
  return output;
}

export function jaegerBinary(): string {
  return built('jaeger', (go, output) => {
    go('build', '-o', output, 'github.com/jaegertracing/jaeger/cmd/jaeger');
  });
}

export function collectorBinary(): string {
  return built('collector', (go, output) => {
    go('tool', 'builder', '--config', 'builder.yaml');
    renameSync(join(CACHE, 'collector-build', 'otelcol'), output);
  });
}

/** A program that `.ci/run` unpacked, or else its bare name, to be found on the PATH. */
export function installedBinary(name: string): string {
  const unpacked = join(CACHE, 'bin', name);
  return existsSync(unpacked) ? unpacked : name;
}
