import { join } from 'node:path';
import type { Environment } from '@thinkspan/core';
import { asArray, asObject } from '@thinkspan/helpers';
import { jsonHooks } from '../hooks/json-protocol.js';
import type { JsonHook } from '../hooks/json-settings.js';
import type { HookProtocol } from '../hooks/protocol.js';
import { geminiFolder } from './sessions.js';

const settingsPath = (env: Environment) => join(geminiFolder(env), 'settings.json');

export const hook: HookProtocol = {
  ...jsonHooks({
    path: settingsPath,
    events: { AfterAgent: 'answer', SessionEnd: 'end' },
    guardEvent: 'BeforeTool',
  }),
  async obstacle(env, cwd, hooks: JsonHook[]) {
    const { SettingsFile } = await import('../settings/settings-file.js');
    const path = [join(cwd, '.gemini/settings.json'), settingsPath(env)].find((each) => {
      const { enabled, disabled } = asObject(new SettingsFile(each).values.hooksConfig);
      return enabled === false || hooks.some(({ command }) => asArray(disabled).includes(command));
    });
    return path === undefined
      ? undefined
      : { finding: 'it is turned off', advice: `Turn it on under "hooksConfig" in ${path}.` };
  },
};
