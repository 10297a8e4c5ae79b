import { agentNamed, filesOf } from '@thinkspan/agents';
import { findInputs, requireAny, type Inputs } from '@thinkspan/records';
import { choosePaths, warnOfBags, type AgentFlag } from './paths.js';
import { Problems, warn } from './terminal.js';

/** What a command is to read, of which there must be something. */
export function chooseInputs(named: string[], flags: AgentFlag & { journal?: boolean }) {
  const paths = choosePaths(named, flags);
  const problems = new Problems();
  const inputs = findInputs(paths, problems.report);
  requireAny(inputs, paths);
  warnOfBags(inputs);
  return { paths, inputs, problems };
}

export function warnOfDatabases({ sessions }: Inputs): void {
  for (const name of new Set(sessions.filter((each) => filesOf(each).length === 0).map(({ agent }) => agent)))
    warn(
      `${agentNamed(name).title} keeps its sessions in a database, which no digest covers and no bag holds. Only their spans can be sealed and checked.`,
    );
}
