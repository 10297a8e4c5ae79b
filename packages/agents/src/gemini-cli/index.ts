import { homedir } from 'node:os';
import { basename, join } from 'node:path';
import type { Environment } from '@thinkspan/core';
import { asArray, asObject } from '@thinkspan/helpers';
import type { Agent } from '../agent.js';
import { ChatsParser } from './chat-parser.js';
import { groupSessions, sessionOf } from './sessions.js';

function geminiFolder(env: Environment): string {
  return join(env.GEMINI_CLI_HOME?.trim() ? env.GEMINI_CLI_HOME : homedir(), '.gemini');
}

const settingsPath = (env: Environment) => join(geminiFolder(env), 'settings.json');

export const geminiCli: Agent = {
  name: 'gemini-cli',
  title: 'Gemini CLI',
  provider: 'gcp.gemini',
  remedies: {
    not_returned: 'Gemini CLI already asks for summaries, and its log drops signatures. No setting helps.',
    not_reported: 'Gemini CLI recorded no usage for this response. No setting helps.',
  },
  roots: (env) => [join(geminiFolder(env), 'tmp')],
  hasDocuments: true,
  recognizes: ({ type, sessionId, startTime }) =>
    type === 'gemini' ||
    (type === undefined && typeof sessionId === 'string' && typeof startTime === 'string'),
  isBookkeeping: (path) => basename(path) === 'logs.json',
  group: groupSessions,
  sessionOf,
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
