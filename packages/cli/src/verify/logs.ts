import { resolve } from 'node:path';
import { checkLogs, sideFiles, type RecordedDigests } from '@thinkspan/evidence/verify';
import { counted, formatCount } from '@thinkspan/helpers';
import { findInputs } from '@thinkspan/records';
import { warnOfDatabases } from '../inputs.js';
import { choosePaths } from '../paths.js';
import { Problems } from '../problems.js';
import { say, warn } from '../terminal.js';

const LOGS_SHOWN = 10;

export function findLogs(named: string[]) {
  const problems = new Problems();
  const roots = choosePaths(named, { agent: 'all' }).map((path) => resolve(path));
  const met = new Set(roots);
  const inputs = findInputs(roots, problems.report, (path) => met.add(path));
  warnOfDatabases(inputs);
  for (const bag of inputs.bags) warn(`${bag} is a bag. To check the logs in it, name its data/logs folder.`);
  return { ...inputs, roots, met: [...met], skippedFiles: problems.skippedFiles };
}

/** Says what has changed in the logs, and what could not be checked. */
export function verifyLogs(inputs: ReturnType<typeof findLogs>, records: RecordedDigests[], since?: number) {
  const checked = checkLogs(inputs, records, since);
  const { failures, digests, leftOut, bytes, uncoveredBytes, uncoveredLogs } = checked;
  const damaged = records.reduce((sum, each) => sum + each.damagedDigests, 0);
  const unwitnessed = records.reduce((sum, each) => sum + each.unwitnessedPrompts, 0);
  [...failures, ...checked.notes].forEach(say);
  if (checked.isAnyGone && since === undefined)
    say('Agents delete their old logs. To check only recent ones, add a flag such as --since 30d.');
  if (damaged > 0)
    say(
      `Could not check ${counted(damaged, 'prompt')} whose digest is not a SHA-256. The backend may have shortened or masked it.`,
    );
  if (digests > 0) say(`Checked ${counted(checked.logs, 'log')} against ${counted(digests, 'digest')}.`);
  else say(`There was nothing to check: no span has the digest of a ${leftOut ? 'recent ' : ''}log.`);
  if (leftOut !== undefined)
    say(`Left out ${counted(leftOut, 'log')} with no activity since ${new Date(since ?? 0).toISOString()}.`);
  if (unwitnessed > 0)
    say(
      `No digest came with ${counted(unwitnessed, 'prompt')}: the log is rewritten in place or is a fork's copy, or an older release exported it.`,
    );
  say(`Not covered by a digest: ${formatCount(uncoveredBytes)} of the logs' ${counted(bytes, 'byte')}.`);
  for (const log of uncoveredLogs.slice(0, LOGS_SHOWN)) say(`No digest covers any of ${log}.`);
  if (uncoveredLogs.length > LOGS_SHOWN)
    say(`The same goes for ${counted(uncoveredLogs.length - LOGS_SHOWN, 'more log')}.`);
  if (inputs.skippedFiles > 0)
    say(`No digest covers ${counted(inputs.skippedFiles, 'file')} that could not be read as a log.`);
  const beside = sideFiles(inputs);
  if (beside[0] !== undefined)
    say(`No digest covers ${counted(beside.length, 'file')} kept beside the logs, such as ${beside[0]}.`);
  return failures.length + damaged === 0 && uncoveredBytes < bytes;
}
