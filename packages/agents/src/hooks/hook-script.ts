import { existsSync, mkdirSync, readFileSync, rmSync } from 'node:fs';
import { dirname } from 'node:path';
import { asArray, isObject, parseJson, UsageError } from '@thinkspan/helpers';
import writeFileAtomic from 'write-file-atomic';
import {
  placesOf,
  type HookCommands,
  type HookEvents,
  type HookSettings,
  type InstalledHook,
} from './protocol.js';

const HEADING = '// Written by `thinkspan hook install`, which replaces any edit.';
const COMMANDS_LINE = /^const COMMANDS = (.*);$/m;

/**
 * In such an agent a throw blocks the call, so `run` never throws or rejects, even if Node.js has moved.
 * An agent can stop its whole process group just after its last answer, so the export gets a group of its own.
 */
const RUN = `function run(role, input) {
  return new Promise((resolve) => {
    const [program, ...args] = COMMANDS[role];
    const text = JSON.stringify(input);
    // The timer of the timeout option would keep the agent from exiting if the program cannot start.
    const options = { env: { ...process.env, NODE_OPTIONS: '' }, signal: AbortSignal.timeout(30_000), windowsHide: true };
    const child = spawn(program, args, { ...options, detached: role === 'export', stdio: ['pipe', 'pipe', 'ignore'] });
    let output = '';
    child.on('error', () => resolve('')).on('close', () => resolve(output));
    child.stdout.setEncoding('utf8').on('data', (chunk) => (output += chunk));
    child.stdin.on('error', () => {}).end(text);
  })
    .then((output) => JSON.parse(output))
    .catch(() => undefined);
}`;

/**
 * The hook of an agent that loads JavaScript files into its own process. `body` is the agent's part of
 * the module. It can use `COMMANDS.guard`, which is set if the guard is on, and `run('export' | 'guard', input)`,
 * which gives `input` to that program and resolves to its answer, if there is one.
 */
export class HookScript implements HookSettings {
  readonly #events: HookEvents;
  readonly #body: string;

  constructor(
    readonly path: string,
    events: HookEvents,
    body: string,
  ) {
    this.#events = events;
    this.#body = body;
  }

  find(): InstalledHook[] {
    const commands = parseJson(COMMANDS_LINE.exec(this.#ownText() ?? '')?.[1] ?? '');
    if (!isObject(commands)) return [];
    return placesOf(this.#events)
      .map(({ role, event }) => ({ role, event, words: asArray(commands[role]).map(String) }))
      .filter(({ words }) => words.length > 0);
  }

  requireLoadable(): void {
    if (existsSync(this.path) && this.#ownText() === undefined)
      throw new UsageError(`Thinkspan did not write ${this.path}. Rename it. Nothing was changed.`);
  }

  write(commands: HookCommands): void {
    this.requireLoadable();
    const parts = [
      `${HEADING}\nimport { spawn } from 'node:child_process';`,
      `const COMMANDS = ${JSON.stringify(commands)};`,
      RUN,
      this.#body.trim(),
    ];
    mkdirSync(dirname(this.path), { recursive: true });
    writeFileAtomic.sync(this.path, `${parts.join('\n\n')}\n`);
  }

  remove(): boolean {
    const isOwn = this.#ownText() !== undefined;
    if (isOwn) rmSync(this.path);
    return isOwn;
  }

  #ownText(): string | undefined {
    const text = existsSync(this.path) ? readFileSync(this.path, 'utf8') : '';
    return text.includes(HEADING) ? text : undefined;
  }
}
