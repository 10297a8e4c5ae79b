import { existsSync, mkdirSync, readFileSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import type { Environment } from '@thinkspan/core';
import { readDestination, thinkspanHome, type Destination } from '@thinkspan/exporter';
import {
  asArray,
  asObject,
  asString,
  isObject,
  parseJson,
  UsageError,
  type JsonObject,
} from '@thinkspan/helpers';
import { PRIVATE_FILE, PRIVATE_FOLDER } from '@thinkspan/helpers/files';
import writeFileAtomic from 'write-file-atomic';
import type { InstalledHook, Agent } from '@thinkspan/agents';
import { SettingsFile } from '@thinkspan/agents/settings';
import { hookSettingsPath } from './settings-path.js';

export const hookEvents = ({ hook }: Agent) => [...hook.events, 'SessionEnd'];

/** This name in a command is what marks the hook as Thinkspan's. */
export const PROGRAM = 'thinkspan-hook.cjs';
export const GUARD = { program: 'thinkspan-guard.cjs', event: 'PreToolUse' };
const STORED =
  /^(OTEL_(EXPORTER_OTLP_|SERVICE_NAME$|RESOURCE_ATTRIBUTES$|INSTRUMENTATION_GENAI_)|THINKSPAN_(FULL_MODELS|SENSITIVE_TOOLS|REASON_FIELDS)$|NODE_EXTRA_CA_CERTS$)/;

const quote = (word: string) => `'${word.replaceAll("'", String.raw`'\''`)}'`;

/** The words that `quote` made of a command: Node.js, the program and the state folder. */
function hookWords(command: string): string[] {
  return [...command.matchAll(/(?:'[^']*'|\\')+/g)].map(([word]) =>
    word.slice(1, -1).replaceAll(String.raw`'\''`, "'"),
  );
}

const wordsOf = ({ command, args }: JsonObject): string[] =>
  Array.isArray(args) ? [command, ...asArray(args)].map(String) : hookWords(asString(command) ?? '');

export const findHooks = (format: Agent, settings: SettingsFile) =>
  findProgram(PROGRAM, hookEvents(format), settings);
export const findGuards = (settings: SettingsFile) => findProgram(GUARD.program, [GUARD.event], settings);

function findProgram(program: string, events: string[], settings: SettingsFile): InstalledHook[] {
  return events.flatMap((event) =>
    asArray(asObject(settings.values.hooks)[event]).flatMap((matcher, group) =>
      asArray(asObject(matcher).hooks)
        .map((hook, index) => ({
          event,
          group,
          index,
          command: asString(asObject(hook).command) ?? '',
          words: wordsOf(asObject(hook)),
          entry: asObject(hook),
        }))
        .filter(({ command, words }) => [command, ...words].some((word) => word.includes(program))),
    ),
  );
}

/** The rest of an entry that is there, such as its timeout, stays. */
function put(
  settings: SettingsFile,
  event: string,
  found: InstalledHook | undefined,
  call: { command: string; args?: string[] },
): void {
  if (!found) settings.set(['hooks', event, -1], { hooks: [{ type: 'command', ...call }] });
  else
    for (const [key, value] of Object.entries(call))
      if (!isDeepStrictEqual(found.entry[key], value))
        settings.set(['hooks', event, found.group, 'hooks', found.index, key], value);
}

/** `folder` holds the built package. A guard that is installed stays, in its mode unless another is given. */
export function installHook(
  format: Agent,
  env: Environment,
  folder: string,
  { endpoint, guard }: { endpoint?: string; guard?: string },
): {
  settingsPath: string;
  destination: Destination;
  hooks: InstalledHook[];
  guard: string | undefined;
  sensitiveTools: string | undefined;
} {
  const destination = readDestination(env, endpoint);
  const home = thinkspanHome(env);
  const settings = new SettingsFile(format.hook.settingsPath(env));
  const { hooks = {} } = format.hook.needsStrictJson ? settings.requireStrict() : settings.values;
  if (
    !isObject(hooks) ||
    [...hookEvents(format), ...(guard ? [GUARD.event] : [])].some(
      (event) => !Array.isArray(hooks[event] ?? []),
    )
  ) {
    throw new UsageError(`"hooks" in ${settings.path} is not an object of lists. Nothing was changed.`);
  }

  const args = [join(folder, PROGRAM), home];
  // In a shell, the session need not see an error should Node.js or the package move.
  const call = format.hook.hasExecForm
    ? { command: process.execPath, args }
    : { command: `${[process.execPath, ...args, format.name].map(quote).join(' ')} || true` };
  for (const event of hookEvents(format)) {
    const found = findHooks(format, settings).find((hook) => hook.event === event);
    put(settings, event, found, call);
  }
  const [oldGuard] = findGuards(settings);
  const mode = guard ?? oldGuard?.words[3];
  if (mode)
    put(settings, GUARD.event, oldGuard, {
      command: process.execPath,
      args: [join(folder, GUARD.program), home, mode],
    });

  const stored = Object.fromEntries(Object.entries(env).filter(([name]) => STORED.test(name)));
  stored.OTEL_EXPORTER_OTLP_TRACES_ENDPOINT = destination.url;
  // Installing again from another shell must not narrow what the guard holds.
  stored.THINKSPAN_SENSITIVE_TOOLS ??= readHookSettings(format, home)?.THINKSPAN_SENSITIVE_TOOLS;
  mkdirSync(dirname(hookSettingsPath(home, format.name)), PRIVATE_FOLDER);
  writeFileAtomic.sync(hookSettingsPath(home, format.name), JSON.stringify(stored), PRIVATE_FILE);
  settings.save();
  return {
    settingsPath: settings.path,
    destination,
    hooks: findHooks(format, settings),
    guard: mode,
    sensitiveTools: stored.THINKSPAN_SENSITIVE_TOOLS,
  };
}

export function uninstallHook(format: Agent, env: Environment): { settingsPath: string; removed: boolean } {
  const settings = new SettingsFile(format.hook.settingsPath(env));
  // From the last, so that the indexes of the others hold.
  for (const { event, group, index, words } of [
    ...findHooks(format, settings),
    ...findGuards(settings),
  ].reverse()) {
    const hooks = asObject(settings.values.hooks);
    const groups = asArray(hooks[event]);
    const sizes = [Object.keys(hooks).length, groups.length, asArray(asObject(groups[group]).hooks).length];
    // Whatever held nothing but this hook goes with it.
    const outermost = [
      ['hooks'],
      ['hooks', event],
      ['hooks', event, group],
      ['hooks', event, group, 'hooks', index],
    ];
    settings.set(outermost[sizes.findLastIndex((size) => size > 1) + 1] ?? [], undefined);
    const home = words[2];
    if (home) rmSync(hookSettingsPath(home, format.name), { force: true });
  }
  return { settingsPath: settings.path, removed: settings.save() };
}

/** The variables that the hook runs with, or `undefined` if they are gone. */
export function readHookSettings(format: Agent, home: string): Environment | undefined {
  const path = hookSettingsPath(home, format.name);
  const stored = existsSync(path) ? parseJson(readFileSync(path, 'utf8')) : undefined;
  return isObject(stored) ? (stored as Environment) : undefined;
}
