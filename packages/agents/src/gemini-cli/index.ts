import { join } from 'node:path';
import type { Environment } from '@thinkspan/core';
import { asArray, asObject } from '@thinkspan/helpers';
import type { Agent } from '../agent.js';
import { ChatsParser } from './chat-parser.js';
import { geminiFolder, store } from './sessions.js';

const settingsPath = (env: Environment) => join(geminiFolder(env), 'settings.json');

export const geminiCli: Agent = {
  name: 'gemini-cli',
  title: 'Gemini CLI',
  provider: 'gcp.gemini',
  remedies: {
    not_returned: 'Gemini CLI already asks for summaries, and its log drops signatures. No setting helps.',
    not_reported: 'Gemini CLI recorded no usage for this response. No setting helps.',
  },
  store,
  open: (context) => new ChatsParser(context),
  hook: {
    settingsPath,
    events: ['AfterAgent'],
    async obstacle(env, cwd, hooks) {
      const { SettingsFile } = await import('../settings/settings-file.js');
      const path = [join(cwd, '.gemini/settings.json'), settingsPath(env)].find((each) => {
        const { enabled, disabled } = asObject(new SettingsFile(each).values.hooksConfig);
        return enabled === false || hooks.some(({ command }) => asArray(disabled).includes(command));
      });
      return path === undefined
        ? undefined
        : { finding: 'it is turned off', advice: `Turn it on under "hooksConfig" in ${path}.` };
    },
  },
};
