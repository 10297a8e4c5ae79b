import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, sep } from 'node:path';
import { journalRoot, thinkspanHome } from '@thinkspan/exporter/home';
import { UsageError } from '@thinkspan/helpers';
import { agentsOf, type AgentName, type Agent } from '@thinkspan/agents';
import { warn } from './terminal.js';

export interface AgentFlag {
  agent?: AgentName | 'all';
}

export interface InputFlags extends AgentFlag {
  journal?: boolean;
}

const rootsOf = ({ store }: Agent) => store.roots(process.env);
const foldersOf = (agent: Agent) => rootsOf(agent).filter(existsSync);
const titles = (agents: Agent[]) => new Intl.ListFormat('en-GB').format(agents.map(({ title }) => title));

/** The agents whose own folders are to be read. */
const agentsToRead = (named: string[], { agent, journal }: InputFlags) =>
  named.length > 0 || (journal && !agent) ? [] : agentsOf(agent);

/** The agent's folders that it has yet to make, such as that for archived sessions. */
export function futurePaths(named: string[], flags: InputFlags): string[] {
  return agentsToRead(named, flags)
    .flatMap(rootsOf)
    .filter((root) => !existsSync(root) && existsSync(dirname(root)));
}

/** The paths to read: those that were named, the journal if asked for, or else the agent's own folders. */
export function choosePaths(named: string[], flags: InputFlags): string[] {
  const journal = flags.journal ? [journalRoot(thinkspanHome(process.env))] : [];
  if (journal[0] !== undefined && !existsSync(journal[0]))
    throw new UsageError(
      `There is no journal in ${journal[0]}. Run an app that imports thinkspan/register, or set THINKSPAN_HOME as it does.`,
    );
  const agents = agentsToRead(named, flags);
  const others =
    flags.agent || agents.length === 0
      ? []
      : agentsOf('all').filter((agent) => !agents.includes(agent) && foldersOf(agent).length > 0);
  if (others.length > 0)
    warn(`There are logs of ${titles(others)} too, which are left out. To include them, add --agent all.`);
  const paths = [...named, ...agents.flatMap(foldersOf), ...journal];
  if (paths.length > 0) return paths;
  const looked = agents.map((agent) => `${rootsOf(agent)[0] ?? ''} does not exist`).join(', ');
  throw new UsageError(
    `Found no logs of ${titles(agents)}: ${looked}. Name a path, or use --journal for your own apps' spans.`,
  );
}

/** A report is passed on, and need not name its author's home. */
export function shortPath(path: string): string {
  return path.startsWith(homedir() + sep) ? `~${path.slice(homedir().length)}` : path;
}
