import { claudeCode } from './claude-code/index.js';
import { codex } from './codex/index.js';
import { geminiCli } from './gemini-cli/index.js';
import type { LogFormat } from './shared/log-format.js';

export const LOG_FORMATS = { 'claude-code': claudeCode, codex, 'gemini-cli': geminiCli } satisfies Record<
  string,
  LogFormat
>;

export type AgentName = keyof typeof LOG_FORMATS;
export const AGENT_NAMES = Object.keys(LOG_FORMATS) as AgentName[];

/** The formats that `--agent` picks. */
export function formatsOf(agent: AgentName | 'all' = 'claude-code'): LogFormat[] {
  return agent === 'all' ? Object.values(LOG_FORMATS) : [LOG_FORMATS[agent]];
}

export function formatNamed(name: string): LogFormat {
  return LOG_FORMATS[name as AgentName];
}
