import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { formatCount } from '@thinkspan/helpers';
import type { Finished } from './measure.js';
import { writeRollouts } from './rollouts.js';
import { CLI, newFolder, node } from './setting.js';
import { writeTranscripts } from './transcripts.js';

const AGENTS = {
  'claude-code': { write: writeTranscripts, variable: 'CLAUDE_CONFIG_DIR' },
  codex: { write: writeRollouts, variable: 'CODEX_HOME' },
};
export type Agent = keyof typeof AGENTS;

export const makeLogs = (agent: Agent, megabytes: number, sessionMegabytes?: number) =>
  logsOf(agent, (config) => AGENTS[agent].write(config, megabytes, sessionMegabytes));

export function logsOf(agent: Agent, write: (config: string) => number) {
  const config = newFolder();
  const turns = write(config);
  const files = readdirSync(config, { recursive: true, encoding: 'utf8' })
    .filter((name) => name.endsWith('.jsonl'))
    .map((name) => join(config, name));
  const env = { [AGENTS[agent].variable]: config };
  // A prompt has nine turns, eight tool calls and one span of its own.
  const audit = (...flags: string[]) =>
    expecting(
      `"turns": ${String(turns)},`,
      node([...flags, CLI, 'audit', '--agent', agent, '--format', 'json'], env),
    );
  const exportAll = (...flags: string[]) =>
    expecting(
      `Exported ${formatCount(turns * 2)} spans`,
      node([...flags, CLI, 'export', '--agent', agent], env),
    );
  return { agent, config, turns, files, env, audit, exportAll };
}

/** A fast run that skipped its work is no result. */
export async function expecting(text: string, running: Promise<Finished>): Promise<Finished> {
  const finished = await running;
  if (!(finished.stdout + finished.stderr).includes(text))
    throw new Error(`Expected ${text} in:\n${finished.stdout}${finished.stderr}`);
  return finished;
}
