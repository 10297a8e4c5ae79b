import { hash } from 'node:crypto';
import { realpathSync } from 'node:fs';
import { join } from 'node:path';
import type { Environment } from '@thinkspan/core';
import { asObject } from '@thinkspan/helpers';
import type { JsonHook } from '../hooks/json-settings.js';
import type { Obstacle } from '../hooks/protocol.js';
import { readCodexConfig } from './config.js';
import { codexHome } from './sessions.js';

/** Codex skips a hook without a word until the user has trusted it, and again once its command changes. */
export function whyHooksAreSkipped(env: Environment, hooks: JsonHook[]): Obstacle | undefined {
  const home = codexHome(env);
  const { path, values: config } = readCodexConfig(env);
  const { hooks: feature, codex_hooks: olderFeature } = asObject(config.features);
  if ((feature ?? olderFeature) === false)
    return { finding: 'hooks are turned off', advice: `Remove hooks = false from the features in ${path}.` };

  const states = asObject(asObject(config.hooks).state);
  const runs = (hook: JsonHook) =>
    [home, realpathSync(home)].some((folder) => {
      const state = asObject(
        states[[join(folder, 'hooks.json'), snakeCase(hook.event), hook.group, hook.index].join(':')],
      );
      return state.trusted_hash === trustHash(hook) && state.enabled !== false;
    });
  return hooks.every(runs)
    ? undefined
    : {
        finding: 'Codex skips it until you trust it',
        advice: "Start codex, open /hooks, and trust and enable each of Thinkspan's hooks.",
      };
}

const snakeCase = (event: string) => event.replace(/\B[A-Z]/g, '_$&').toLowerCase();

/** The digest that Codex keeps: of the hook with its defaults filled in, as JSON with sorted keys. */
function trustHash({ event, command, entry }: JsonHook): string {
  const { async = false, statusMessage, timeout = event === 'SessionEnd' ? 1 : 600 } = entry;
  const identity = {
    event_name: snakeCase(event),
    hooks: [{ async, command, statusMessage, timeout, type: 'command' }],
  };
  return `sha256:${hash('sha256', JSON.stringify(identity))}`;
}
