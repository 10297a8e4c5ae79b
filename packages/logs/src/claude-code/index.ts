import { homedir } from 'node:os';
import { basename, join, sep } from 'node:path';
import type { Environment } from '@thinkspan/core';
import type { LogFormat } from '../shared/log-format.js';
import { remedies } from './remedies.js';
import { groupSessions, mainPathOf, sessionAt } from './sessions.js';
import { TranscriptsParser } from './transcripts-parser.js';

function configFolder(env: Environment): string {
  return env.CLAUDE_CONFIG_DIR?.trim() ? env.CLAUDE_CONFIG_DIR : join(homedir(), '.claude');
}

const userSettingsPath = (env: Environment) => join(configFolder(env), 'settings.json');

/** A setting as Claude Code would find it in this folder, where the nearer file wins. */
export async function claudeSetting(
  name: string,
  env: Environment,
  cwd: string,
): Promise<{ value: unknown; path: string }> {
  const { SettingsFile } = await import('../shared/hook/settings-file.js');
  const user = userSettingsPath(env);
  const paths = [join(cwd, '.claude/settings.local.json'), join(cwd, '.claude/settings.json'), user];
  const found = paths.map((path) => ({ value: new SettingsFile(path).values[name], path }));
  return found.find(({ value }) => value !== undefined) ?? { value: undefined, path: user };
}

export const claudeCode: LogFormat = {
  name: 'claude-code',
  title: 'Claude Code',
  provider: 'anthropic',
  remedies,
  roots: (env) => [join(configFolder(env), 'projects')],
  recognizes: ({ type, sessionId, session_id: streamId, leafUuid, messageId, message, timestamp }) =>
    typeof type === 'string' &&
    Boolean(sessionId ?? streamId ?? leafUuid ?? messageId ?? (message && timestamp)),
  isBookkeeping: (path) => basename(path) === 'journal.jsonl' && path.includes(`${sep}workflows${sep}`),
  group: groupSessions,
  sessionOf: (file) => sessionAt(mainPathOf(file)),
  open: (context) => new TranscriptsParser(context),
  hook: {
    settingsPath: userSettingsPath,
    answerEvent: 'Stop',
    async obstacle(env, cwd) {
      const { value, path } = await claudeSetting('disableAllHooks', env, cwd);
      return value === true
        ? { finding: 'all hooks are turned off', advice: `Remove "disableAllHooks" from ${path}.` }
        : undefined;
    },
  },
};
