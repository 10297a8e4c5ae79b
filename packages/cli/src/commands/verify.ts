import { existsSync, statSync } from 'node:fs';
import { resolve } from 'node:path';
import {
  digestsInBag,
  checkBag,
  checkLogs,
  isBag,
  readSigners,
  sideFiles,
  digestsInSpans,
  type RecordedDigests,
} from '@thinkspan/evidence/verify';
import { counted, formatCount, printable, UsageError } from '@thinkspan/helpers';
import { findInputs } from '@thinkspan/records';
import { Problems, warn } from '../terminal.js';
import { warnOfDatabases } from '../inputs.js';

export interface VerifyFlags {
  signers?: string;
  logs?: string[];
}

type Logs = ReturnType<typeof findLogs>;

const LOGS_SHOWN = 10;

const say = (line: string) => {
  console.log(printable(line));
};

export async function verifyCommand(path: string, flags: VerifyFlags): Promise<number> {
  if (flags.signers !== undefined && existsSync(path) && !statSync(path).isDirectory())
    throw new UsageError(
      `${path} is not a bag, and has no signature for --signers. A bag is a folder. If this is an archive of one, unpack it.`,
    );
  const logs = flags.logs && findLogs(flags.logs);
  const problems = new Problems();
  const passed = isBag(path)
    ? await verifyBag(path, flags, logs, problems)
    : verifySpans(path, flags, logs, problems);
  if (problems.summary) say(`${problems.summary} Any digests in them were not checked.`);
  const verified = passed && !problems.summary;
  say(verified ? 'Verified.' : 'Not verified.');
  return verified ? 0 : 1;
}

function findLogs(paths: string[]) {
  const problems = new Problems();
  const roots = paths.map((path) => resolve(path));
  const met = new Set(roots);
  const inputs = findInputs(paths, problems.report, (path) => met.add(path));
  warnOfDatabases(inputs);
  for (const bag of inputs.bags) warn(`${bag} is a bag. To check the logs in it, name its data/logs folder.`);
  return { ...inputs, roots, met: [...met], skippedFiles: problems.skippedFiles };
}

async function verifyBag(path: string, { signers }: VerifyFlags, logs: Logs | undefined, problems: Problems) {
  const allowed = signers === undefined ? undefined : readSigners(signers);
  const { signer, files, isIntact, failures, info } = await checkBag(path, allowed);
  if (signer !== undefined) say(`The manifests are signed by ${signer}.`);
  failures.forEach(say);
  if (isIntact) {
    say(`The bag's ${counted(files, 'file')} match its manifests.`);
    const [at, filters = '{}'] = [info.get('Thinkspan-Sealed-At'), info.get('Thinkspan-Filters')];
    if (at !== undefined) say(`It was sealed at ${at}, by the signer's clock.`);
    // A bag of a part of the record verifies as well as one of the whole, so a reader has to be told.
    if (filters !== '{}') say(`It holds only what these filters took: ${filters}`);
  } else if (logs) say('The logs were not checked, since the bag has changed.');
  const logsMatch = !logs || (isIntact && verifyLogs(logs, digestsInBag(path, problems.report)));
  return signer !== undefined && failures.length === 0 && logsMatch;
}

function verifySpans(path: string, { signers }: VerifyFlags, logs: Logs | undefined, problems: Problems) {
  const { spanFiles, sessions, bags } = findInputs([path], problems.report);
  if (bags[0] !== undefined) throw new UsageError(`${path} is not a bag, but ${bags[0]} is. Name that.`);
  if (spanFiles.length === 0)
    throw new UsageError(
      `${path} is neither a bag nor exported spans.${sessions.length > 0 ? ' Logs go after --logs.' : ''}`,
    );
  if (signers !== undefined)
    throw new UsageError(`${path} is not a bag, and has no signature for --signers.`);
  if (!logs) throw new UsageError(`${path} is not a bag. To check logs against its spans, add --logs.`);
  say('Spans are not signed. This check is only as good as the place that they came from.');
  return verifyLogs(logs, digestsInSpans(spanFiles, problems.report));
}

function verifyLogs(inputs: Logs, recorded: RecordedDigests): boolean {
  const { witnesses, sources, unwitnessedPrompts, damagedDigests } = recorded;
  const { failures, notes, logs, bytes, uncoveredBytes, uncoveredLogs } = checkLogs(inputs, recorded);
  [...failures, ...notes].forEach(say);
  if (damagedDigests > 0)
    say(
      `Could not check ${counted(damagedDigests, 'prompt')} whose digest is not a SHA-256. The backend may have shortened or masked it.`,
    );
  const digests = witnesses.length + sources.length;
  if (digests === 0) say('There was nothing to check: no span has the digest of a log.');
  else say(`Checked ${counted(logs, 'log')} against ${counted(digests, 'digest')}.`);
  if (unwitnessedPrompts > 0)
    say(
      `No digest came with ${counted(unwitnessedPrompts, 'prompt')}: the log is rewritten in place or is a fork's copy, or an older release exported it.`,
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
  return failures.length + damagedDigests === 0 && uncoveredBytes < bytes;
}
