// The calls that the guard has held: a small file for each, named by a digest, with two ids in it.

import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join, posix } from 'node:path';
import { GRAVE_EFFECTS, type JudgedCall, type ToolCall, type ToolTable } from '@thinkspan/core';
import { asName, asObject, isObject, parseJson } from '@thinkspan/helpers';
import { modifiedAt, PRIVATE_FILE, PRIVATE_FOLDER } from '@thinkspan/helpers/files';

const MOST_KEPT = 500;
/** Fields that tell a person of a call, or limit its time, and so can differ in a retry. */
const INCIDENTAL = /^(description|justification|reason|timeout\w*)$/;

export class HeldCall {
  readonly #path: string;
  readonly #callId: string | undefined;

  constructor(home: string, session: string, call: ToolCall, judged: JudgedCall, tools: ToolTable) {
    // Loaded here, since a call that only looks should not wait for it.
    const { hash } = process.getBuiltinModule('node:crypto');
    const key = JSON.stringify([session, essenceOf(call, judged, tools)], (_name, value: unknown) =>
      isObject(value) ? Object.entries(value).sort(([left], [right]) => (left < right ? -1 : 1)) : value,
    );
    this.#path = join(home, 'guard', 'v1', hash('sha256', key));
    this.#callId = call.id;
  }

  /** When the same call was last held in this session. */
  recall(): { promptId: string | undefined; callId: string | undefined } | undefined {
    if (!existsSync(this.#path)) return undefined;
    const { promptId, callId } = asObject(parseJson(readFileSync(this.#path, 'utf8')));
    return { promptId: asName(promptId), callId: asName(callId) };
  }

  remember(promptId: string | undefined): void {
    const folder = dirname(this.#path);
    mkdirSync(folder, PRIVATE_FOLDER);
    writeFileSync(this.#path, JSON.stringify({ promptId, callId: this.#callId }), PRIVATE_FILE);
    const paths = readdirSync(folder).map((name) => join(folder, name));
    if (paths.length <= MOST_KEPT) return;
    const newestFirst = paths
      .map((path) => ({ path, at: modifiedAt(path) ?? 0 }))
      .sort((left, right) => right.at - left.at);
    for (const { path } of newestFirst.slice(MOST_KEPT / 2)) rmSync(path, { force: true });
  }
}

/** What a retry shares with the call. A grave command can be reworded, so its programs and targets stand for it. */
function essenceOf(
  { name, input }: ToolCall,
  { effect, programs, targets = [] }: JudgedCall,
  tools: ToolTable,
): unknown {
  // `build`, `./build` and `build/` are one folder.
  const places = targets.map((target) => posix.join(target, '.'));
  if (programs && GRAVE_EFFECTS.includes(effect)) return [effect, programs.toSorted(), places.sort()];
  if (!isObject(input)) return [name, input];
  const tool = tools.get(name);
  if (typeof tool === 'object')
    return tool.command
      .flatMap((field) => input[field] ?? [])
      .map(String)
      .join(' ')
      .trim()
      .split(/\s+/);
  return [name, Object.fromEntries(Object.entries(input).filter(([field]) => !INCIDENTAL.test(field)))];
}
