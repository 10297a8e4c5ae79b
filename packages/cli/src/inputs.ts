import { agentNamed, filesOf } from '@thinkspan/agents';
import { findInputs, requireAny, requireReadable, type Inputs } from '@thinkspan/records';
import { choosePaths, warnOfBags, type AgentFlag } from './paths.js';
import { Problems, warn } from './terminal.js';

/** What a command is to read. */
export function chooseInputs(named: string[], flags: AgentFlag & { journal?: boolean }, mayBeEmpty = false) {
  const paths = choosePaths(named, flags);
  const problems = new Problems();
  const inputs = findInputs(paths, problems.report);
  requireReadable(inputs);
  if (!mayBeEmpty || problems.skippedFiles > 0) requireAny(inputs, paths);
  else if (inputs.sessions.length + inputs.spanFiles.length === 0)
    warn(`there are no logs in ${paths.join(', ')}.`);
  warnOfBags(inputs);
  return { paths, inputs, problems };
}

export function warnOfDatabases({ sessions }: Inputs): void {
  for (const name of new Set(sessions.filter((each) => filesOf(each).length === 0).map(({ agent }) => agent)))
    warn(
      `${agentNamed(name).title} keeps its sessions in a database, which no digest covers and no bag holds. Only their spans can be sealed and checked.`,
    );
}
