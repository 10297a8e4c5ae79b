import type { Agent } from '../agent.js';
import { hook } from './hook.js';
import { remedies } from './remedies.js';
import { store } from './sessions.js';
import { ClaudeSessionParser } from './transcripts-parser.js';
import { tools } from './tools.js';

export const claudeCode: Agent = {
  name: 'claude-code',
  title: 'Claude Code',
  provider: 'anthropic',
  tools,
  sdk: {
    name: '@anthropic-ai/claude-agent-sdk',
    advice: "Give each query the hooks of exportHooks() from 'thinkspan/claude-code'.",
  },
  checks: () => import('./checks.js'),
  ownTelemetry: {
    content:
      '^(user_prompt|full_command|file_path|tool_input|new_context|system_prompt_preview|user_system_prompt|system_reminders|hook_definitions|response\\.(model|thinking)_output)$',
  },
  remedies,
  store,
  open: (context) => new ClaudeSessionParser(context),
  hook,
};
