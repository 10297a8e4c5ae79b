import { rmSync } from 'node:fs';
import { asArray, asObject, asString } from '@thinkspan/helpers';
import {
  HOOK_PROGRAMS,
  placesOf,
  type HookCommands,
  type HookEvents,
  type HookSettings,
  type InstalledHook,
} from '../hooks/protocol.js';
import { shellCommand, wordsOfCommand } from '../hooks/json-settings.js';
import { SettingsFile } from '../settings/settings-file.js';

/** Copilot CLI runs the hooks of every file in a folder, so Thinkspan's have a file to themselves. */
export class HooksFile implements HookSettings {
  readonly #places: ReturnType<typeof placesOf>;

  constructor(
    readonly path: string,
    events: HookEvents,
  ) {
    this.#places = placesOf(events);
  }

  find(): InstalledHook[] {
    const hooks = asObject(new SettingsFile(this.path).values.hooks);
    return this.#places.flatMap(({ role, event }) =>
      asArray(hooks[event])
        .map((entry) => ({ role, event, words: wordsOfCommand(asString(asObject(entry).bash) ?? '') }))
        .filter(({ words }) => words[1]?.endsWith(HOOK_PROGRAMS[role])),
    );
  }

  requireLoadable(): void {
    new SettingsFile(this.path).requireStrict();
  }

  write(commands: HookCommands): void {
    const file = new SettingsFile(this.path);
    const hooks = this.#places.flatMap(({ role, event }) => {
      const words = commands[role];
      return words ? [[event, [entryFor(words)]] as const] : [];
    });
    file.set(['version'], 1);
    file.set(['hooks'], Object.fromEntries(hooks));
    file.save();
  }

  remove(): boolean {
    const isInstalled = this.find().length > 0;
    if (isInstalled) rmSync(this.path);
    return isInstalled;
  }
}

/** Any exit status but 0 denies the call, so neither command may fail, even if Node.js has moved. */
function entryFor(words: string[]): object {
  const quoted = words.map((word) => `'${word.replace(/['‘-‛]/g, '$&$&')}'`);
  return {
    type: 'command',
    bash: shellCommand(words),
    powershell: `try { & ${quoted.join(' ')} } catch {}; exit 0`,
  };
}
