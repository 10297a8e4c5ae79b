import type { Agent } from '../agent.js';
import { hook } from './hook.js';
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
  hook,
};
