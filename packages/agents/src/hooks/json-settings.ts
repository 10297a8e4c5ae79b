import { isDeepStrictEqual } from 'node:util';
import { asArray, asObject, asString, isObject, UsageError, type JsonObject } from '@thinkspan/helpers';
import { SettingsFile } from '../settings/settings-file.js';
import {
  HOOK_PROGRAMS,
  placesOf,
  type HookCommands,
  type HookEvents,
  type HookSettings,
  type InstalledHook,
} from './protocol.js';

export interface JsonHookForm extends HookEvents {
  /** A hook can be a program and its arguments, which needs no shell. */
  hasExecForm?: boolean;
}

export interface JsonHook extends InstalledHook {
  group: number;
  index: number;
  command: string;
  /** The hook's whole entry in the settings. */
  entry: JsonObject;
}

const quote = (word: string) => `'${word.replaceAll("'", String.raw`'\''`)}'`;

/** The session need not see an error should Node.js or the package move. */
export const shellCommand = (words: string[]) => `${words.map(quote).join(' ')} || true`;

export const wordsOfCommand = (command: string) =>
  [...command.matchAll(/(?:'[^']*'|\\')+/g)].map(([word]) =>
    word.slice(1, -1).replaceAll(String.raw`'\''`, "'"),
  );

function wordsOf({ command, args }: JsonObject): string[] {
  return Array.isArray(args)
    ? [command, ...asArray(args)].map(String)
    : wordsOfCommand(asString(command) ?? '');
}

/** Settings of the shape `{"hooks": {EVENT: [{"hooks": [{"type": "command", …}]}]}}`. */
export class JsonHookSettings implements HookSettings {
  readonly #file: SettingsFile;
  readonly #form: JsonHookForm;

  constructor(
    readonly path: string,
    form: JsonHookForm,
  ) {
    this.#file = new SettingsFile(path);
    this.#form = form;
  }

  find(): JsonHook[] {
    const hooks = asObject(this.#file.values.hooks);
    return placesOf(this.#form).flatMap(({ role, event }) =>
      asArray(hooks[event]).flatMap((matcher, group) =>
        asArray(asObject(matcher).hooks)
          .map(asObject)
          .map((entry, index) => {
            const command = asString(entry.command) ?? '';
            return { role, event, group, index, command, words: wordsOf(entry), entry };
          })
          .filter(({ command, words }) =>
            [command, ...words].some((word) => word.includes(HOOK_PROGRAMS[role])),
          ),
      ),
    );
  }

  requireLoadable(): void {
    if (!isObject(this.#file.values.hooks ?? {})) throw this.#notLists();
  }

  write(commands: HookCommands): void {
    this.requireLoadable();
    if (!commands.guard) this.#removeAll(this.find().filter(({ role }) => role === 'guard'));
    for (const { role, event } of placesOf(this.#form)) {
      const words = commands[role];
      if (!words) continue;
      if (!Array.isArray(asObject(this.#file.values.hooks)[event] ?? [])) throw this.#notLists();
      const call = this.#form.hasExecForm
        ? { command: words[0], args: words.slice(1) }
        : { command: shellCommand(words) };
      const found = this.find().find((hook) => hook.event === event);
      if (!found) this.#file.set(['hooks', event, -1], { hooks: [{ type: 'command', ...call }] });
      // The rest of an entry that is there, such as its timeout, stays.
      else
        for (const [key, value] of Object.entries(call))
          if (!isDeepStrictEqual(found.entry[key], value))
            this.#file.set(['hooks', event, found.group, 'hooks', found.index, key], value);
    }
    this.#file.save();
  }

  remove(): boolean {
    this.#removeAll(this.find());
    return this.#file.save();
  }

  #removeAll(found: JsonHook[]): void {
    // From the last, so that the indexes of the others hold.
    for (const { event, group, index } of found.reverse()) {
      const hooks = asObject(this.#file.values.hooks);
      const groups = asArray(hooks[event]);
      const sizes = [Object.keys(hooks).length, groups.length, asArray(asObject(groups[group]).hooks).length];
      // Whatever held nothing but this hook goes with it.
      const outermost = [
        ['hooks'],
        ['hooks', event],
        ['hooks', event, group],
        ['hooks', event, group, 'hooks', index],
      ];
      this.#file.set(outermost[sizes.findLastIndex((size) => size > 1) + 1] ?? [], undefined);
    }
  }

  #notLists(): UsageError {
    return new UsageError(`"hooks" in ${this.path} is not an object of lists. Nothing was changed.`);
  }
}
