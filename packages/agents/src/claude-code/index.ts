import type { Agent } from '../agent.js';
import { userSettingsPath } from './folders.js';
import { remedies } from './remedies.js';
import { store } from './sessions.js';
import { TranscriptsParser } from './transcripts-parser.js';

export const claudeCode: Agent = {
  name: 'claude-code',
  title: 'Claude Code',
  provider: 'anthropic',
  remedies,
  store,
  open: (context) => new TranscriptsParser(context),
  hook: {
    settingsPath: userSettingsPath,
    events: ['SessionStart', 'UserPromptSubmit', 'Stop', 'StopFailure', 'Interrupt'],
    hasExecForm: true,
    needsStrictJson: true,
    obstacle: async (env, cwd) => (await import('./settings.js')).whyUserHooksAreSkipped(env, cwd),
  },
};
