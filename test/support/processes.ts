import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, mkdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import manifest from '../../package.json';
import { ROOT, scratch, writeFiles } from './files.js';

/** Starts a program, which is killed when the test ends. `done` gives its status and output. A `null` input stays open. */
export function start(command, args, { env = {}, cwd = ROOT, input = undefined } = {}) {
  const child = spawn(command, args, { cwd, env: { ...process.env, ...env } });
  const output = { stdout: '', stderr: '' };
  child.stdout.setEncoding('utf8').on('data', (text) => (output.stdout += text));
  child.stderr.setEncoding('utf8').on('data', (text) => (output.stderr += text));
  child.stdin.on('error', () => undefined);
  if (input !== null) child.stdin.end(input);
  onTestFinished(() => void child.kill('SIGKILL'));
  const done = once(child, 'close').then(([code, signal]) => ({ code, signal, ...output }));
  return { child, output, done };
}

/** Polls until the assertion holds. The limit only ends a test that would hang. */
export const eventually = (read) => expect.poll(read, { timeout: 75_000, interval: 200 });

export const run = (command, args, options) => start(command, args, options).done;
export const node = (args, options) => run(process.execPath, args, options);

/** Runs a hook's entry as an agent does: in a shell, unless it has arguments. */
export const runHook = ({ command, args }, options) =>
  args ? run(command, args, options) : run('sh', ['-c', command], options);

export const CLI = join(ROOT, 'dist/cli.mjs');
export const thinkspan = (args, options) => node([CLI, ...args], options);

/** A folder with `files` in it, where the built package and the given packages can be imported. */
export function createApp(files, packages = { '@anthropic-ai/sdk': '@anthropic-ai/sdk' }) {
  const app = writeFiles(scratch(), files);
  const modules = join(app, 'node_modules');
  // A copy and not a link, so that Thinkspan resolves the app's packages and not this checkout's.
  for (const name of ['dist', 'package.json']) {
    cpSync(join(ROOT, name), join(modules, 'thinkspan', name), { recursive: true });
  }
  mkdirSync(join(modules, '@anthropic-ai'));
  const dependencies = Object.keys(manifest.dependencies).map((name) => name.split('/')[0]);
  const links = { ...Object.fromEntries(dependencies.map((name) => [name, name])), ...packages };
  for (const [name, target] of Object.entries(links)) {
    symlinkSync(join(ROOT, 'node_modules', target), join(modules, name), 'junction');
  }
  return app;
}
