import { findInputs, requireAny } from '@thinkspan/records';
import { choosePaths, warnOfBags, type AgentFlag } from './paths.js';
import { Problems } from './terminal.js';

/** What a command is to read, of which there must be something. */
export function chooseInputs(named: string[], flags: AgentFlag & { journal?: boolean }) {
  const paths = choosePaths(named, flags);
  const problems = new Problems();
  const inputs = findInputs(paths, problems.report);
  requireAny(inputs, paths);
  warnOfBags(inputs);
  return { paths, inputs, problems };
}
