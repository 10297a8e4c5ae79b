import { basename, join, sep } from 'node:path';
import type { Agent } from '../agent.js';
import { configFolder, userSettingsPath } from './folders.js';
import { remedies } from './remedies.js';
import { groupSessions, mainPathOf, sessionAt } from './sessions.js';
import { TranscriptsParser } from './transcripts-parser.js';

export const claudeCode: Agent = {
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
    events: ['SessionStart', 'UserPromptSubmit', 'Stop', 'StopFailure', 'Interrupt'],
    hasExecForm: true,
    needsStrictJson: true,
    obstacle: async (env, cwd) => (await import('./settings.js')).whyUserHooksAreSkipped(env, cwd),
  },
};
