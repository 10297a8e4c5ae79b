import type { Environment } from '@thinkspan/core';
import { asString } from '@thinkspan/helpers';
import { resolve } from 'node:path';
import type { JsonHookForm } from './json-settings.js';
import type { HookProtocol } from './protocol.js';

/** The protocol of agents that list their hooks under "hooks" in a JSON file, and give them `transcript_path`. */
export function jsonHooks(
  form: JsonHookForm & { path: (env: Environment) => string; pidVariable?: string },
): Pick<HookProtocol, 'events' | 'guardEvent' | 'readInput' | 'openSettings'> {
  return {
    events: form.events,
    guardEvent: form.guardEvent,
    readInput({ transcript_path: path, hook_event_name: event }, env) {
      if (typeof path !== 'string') return undefined;
      const pid = Number(form.pidVariable && env[form.pidVariable]) || undefined;
      return { session: resolve(path), event: asString(event) ?? '', pid };
    },
    // Loaded late, since reading logs needs none of the libraries that edit settings.
    openSettings: async (env) =>
      new (await import('./json-settings.js')).JsonHookSettings(form.path(env), form),
  };
}
