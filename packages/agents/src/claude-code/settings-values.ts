// Claude Code ignores the whole of a settings file for one value of the wrong type. These are the common ones.

import { asArray, asObject, isObject, UsageError, type JsonObject } from '@thinkspan/helpers';
import { SettingsFile } from '../settings/settings-file.js';

type Kind = [name: string, fits: (value: unknown) => boolean];

const BOOLEAN: Kind = ['true or false', (value) => typeof value === 'boolean'];
const LIST: Kind = ['a list', Array.isArray];
const OBJECT: Kind = ['an object', isObject];

const isHookGroup = (group: unknown) => {
  const { hooks } = asObject(group);
  return Array.isArray(hooks) && asArray(hooks).every((hook) => typeof asObject(hook).type === 'string');
};

const KINDS: Record<string, Kind> = {
  cleanupPeriodDays: ['a whole number above 0', (value) => Number.isInteger(value) && Number(value) > 0],
  showThinkingSummaries: BOOLEAN,
  disableAllHooks: BOOLEAN,
  model: ['a string', (value) => typeof value === 'string'],
  env: OBJECT,
  enabledPlugins: [
    'an object of names with true or false',
    (value) => isObject(value) && Object.values(value).every((each) => typeof each !== 'string'),
  ],
  permissions: OBJECT,
  'permissions.allow': LIST,
  'permissions.ask': LIST,
  'permissions.deny': LIST,
  // A broken entry of an event such as Stop is only skipped.
  'hooks.PreToolUse': [
    'a list of { "hooks": [{ "type": ... }] }',
    (value) => Array.isArray(value) && value.every(isHookGroup),
  ],
};

/** Returns a file's values, or throws with the reason why Claude Code would ignore it. */
export function requireLoadable(path: string): JsonObject {
  const values = new SettingsFile(path).requireStrict();
  for (const [name, [kind, fits]] of Object.entries(KINDS)) {
    const value = name.split('.').reduce<unknown>((parent, key) => asObject(parent)[key], values);
    if (value !== undefined && !fits(value))
      throw new UsageError(
        `"${name}" in ${path} is not ${kind}, so Claude Code ignores the whole file, hooks included. Correct it.`,
      );
  }
  return values;
}
