import { execFileSync } from 'node:child_process';
import { hash } from 'node:crypto';
import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync } from 'node:fs';
import { join, resolve } from 'node:path';

export const ROOT = resolve(import.meta.dirname, '../..');
export const CACHE = join(ROOT, '.cache');

type Build = (go: (...args: string[]) => void, output: string) => void;

/** Builds a folder of tools/ once. The name holds a digest of the folder, so a change builds again. */
function built(tool: string, build: Build, program = tool): string {
  const cwd = join(ROOT, 'tools', tool);
  const sources = readdirSync(cwd).map((name) => readFileSync(join(cwd, name), 'utf8'));
  const output = join(CACHE, 'bin', `${program}-${hash('sha256', sources.join()).slice(0, 8)}`);
  if (existsSync(output)) return output;
  console.error(`Building ${program} with Go. This takes some minutes, once.`);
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

/** `name` is `prometheus` or `promtool`. The tag leaves out the clouds' service discovery, most of the build. */
export function prometheusBinary(name = 'prometheus'): string {
  const build: Build = (go, output) => {
    go('build', '-tags', 'remove_all_sd', '-o', output, `github.com/prometheus/prometheus/cmd/${name}`);
  };
  return built('prometheus', build, name);
}

/** A program that `.ci/run` installed, or else its bare name, to be found on the PATH. */
export function installedBinary(name: string): string {
  const unpacked = join(CACHE, 'bin', name);
  return existsSync(unpacked) ? unpacked : name;
}
