import { agentNamed, filesOf } from '@thinkspan/agents';
import { counted } from '@thinkspan/helpers';
import { findInputs, requireUsable, type Inputs } from '@thinkspan/records';
import { choosePaths, type InputFlags } from './paths.js';
import { Problems } from './problems.js';
import { warn } from './terminal.js';

/** What a command is to read. */
export function chooseInputs(named: string[], flags: InputFlags, mayBeEmpty = false) {
  const paths = choosePaths(named, flags);
  const problems = new Problems();
  const inputs = findInputs(paths, problems.report);
  checkInputs(inputs, paths, mayBeEmpty && problems.skippedFiles === 0);
  if (inputs.sessions.length + inputs.spanFiles.length === 0)
    warn(`there are no logs in ${paths.join(', ')}.`);
  return { paths, inputs, problems };
}

export function checkInputs(inputs: Inputs, paths: string[], mayBeEmpty: boolean): void {
  requireUsable(inputs, paths, mayBeEmpty);
  for (const bag of inputs.bags)
    warn(`the bag ${bag} is read as it is. To check its seal, run thinkspan verify.`);
}

export function warnOfUnwitnessed(prompts: number): void {
  if (prompts > 0)
    warn(
      `no digest of the log went with ${counted(prompts, 'prompt')}, since the log changes in place, was rewritten or is a fork's copy.`,
    );
}

export function warnOfDatabases({ sessions }: Inputs): void {
  for (const name of new Set(sessions.filter((each) => filesOf(each).length === 0).map(({ agent }) => agent)))
    warn(
      `${agentNamed(name).title} keeps its sessions in a database, which no digest covers and no bag holds. Only their spans can be sealed and checked.`,
    );
}
