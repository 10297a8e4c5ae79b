import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, sep } from 'node:path';
import { journalRoot, thinkspanHome } from '@thinkspan/exporter/home';
import { UsageError } from '@thinkspan/helpers';
import { agentsOf, type AgentName, type Agent } from '@thinkspan/agents';
import { type Inputs } from '@thinkspan/records';
import { warn } from './terminal.js';

export interface AgentFlag {
  agent?: AgentName | 'all';
}

const foldersOf = (format: Agent) => format.store.roots(process.env).filter(existsSync);
const titles = (formats: Agent[]) => new Intl.ListFormat('en-GB').format(formats.map(({ title }) => title));

/** With no `--agent`, the sentence that tells of other agents' logs, if there are any. */
export function otherAgents({ agent }: AgentFlag): string | undefined {
  const others = agent
    ? []
    : agentsOf('all').filter((format) => !agentsOf().includes(format) && foldersOf(format).length > 0);
  return others.length > 0
    ? `There are logs of ${titles(others)} too, which are left out. To include them, add --agent all.`
    : undefined;
}

/** The agent's folders that it has yet to make, such as that for archived sessions. */
export function futurePaths(
  named: string[],
  { agent, journal }: AgentFlag & { journal?: boolean },
): string[] {
  if (named.length > 0 || (journal && !agent)) return [];
  return agentsOf(agent)
    .flatMap((format) => format.store.roots(process.env))
    .filter((root) => !existsSync(root) && existsSync(dirname(root)));
}

/** The paths to read: those that were named, the journal if asked for, or else the agent's own folders. */
export function choosePaths(named: string[], flags: AgentFlag & { journal?: boolean }): string[] {
  const journal = flags.journal ? [journalRoot(thinkspanHome(process.env))] : [];
  if (journal[0] !== undefined && !existsSync(journal[0]))
    throw new UsageError(
      `There is no journal in ${journal[0]}. Run an app that imports thinkspan/register, or set THINKSPAN_HOME as it does.`,
    );
  if (named.length > 0 || (flags.journal && !flags.agent)) return [...named, ...journal];
  const formats = agentsOf(flags.agent);
  const [folders, others] = [formats.flatMap(foldersOf), otherAgents(flags)];
  if (others) warn(others);
  if (folders.length + journal.length > 0) return [...folders, ...journal];
  const looked = formats
    .map((format) => `${format.store.roots(process.env)[0] ?? ''} does not exist`)
    .join(', ');
  throw new UsageError(
    `Found no logs of ${titles(formats)}: ${looked}. Name a path, or use --journal for your own apps' spans.`,
  );
}

export function warnOfBags({ bags }: Inputs): void {
  for (const bag of bags) warn(`the bag ${bag} is read as it is. To check its seal, run thinkspan verify.`);
}

/** A report is passed on, and need not name its author's home. */
export function shortPath(path: string): string {
  return path.startsWith(homedir() + sep) ? `~${path.slice(homedir().length)}` : path;
}
