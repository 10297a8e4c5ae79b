import { claudeCode } from './claude-code/index.js';
import { codex } from './codex/index.js';
import { copilotCli } from './copilot-cli/index.js';
import { geminiCli } from './gemini-cli/index.js';
import { opencode } from './opencode/index.js';
import { pi } from './pi/index.js';
import type { Agent } from './agent.js';
import { DEFAULT_AGENT } from './default-agent.js';
import type { Session } from './store.js';

export const AGENTS = {
  'claude-code': claudeCode,
  codex,
  'gemini-cli': geminiCli,
  'copilot-cli': copilotCli,
  pi,
  opencode,
} satisfies Record<string, Agent>;

export type AgentName = keyof typeof AGENTS;
export const AGENT_NAMES = Object.keys(AGENTS) as AgentName[];

/** The formats that `--agent` picks. */
export function agentsOf(agent: AgentName | 'all' = DEFAULT_AGENT): Agent[] {
  return agent === 'all' ? Object.values(AGENTS) : [AGENTS[agent]];
}

export function agentNamed(name: string): Agent {
  return AGENTS[name as AgentName];
}

export const storeOf = ({ agent }: Session) => agentNamed(agent).store;
export const filesOf = (session: Session) => storeOf(session).filesOf(session);
