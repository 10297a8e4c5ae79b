import {
  bagVouchers,
  checkBag,
  checkLogs,
  isBag,
  readSigners,
  spanVouchers,
  type Vouchers,
} from '@thinkspan/evidence/verify';
import { counted, formatCount, printable, UsageError } from '@thinkspan/helpers';
import { findInputs, type Inputs } from '@thinkspan/logs';
import { Problems, warn } from '../terminal.js';

export interface VerifyFlags {
  signers?: string;
  logs?: string[];
}

const LOGS_SHOWN = 10;

const say = (line: string) => {
  console.log(printable(line));
};

export async function verifyCommand(path: string, flags: VerifyFlags): Promise<number> {
  const logs = flags.logs && findLogs(flags.logs);
  const problems = new Problems();
  const passed = isBag(path)
    ? await verifyBag(path, flags.signers, logs, problems)
    : verifySpans(path, flags.signers, logs, problems);
  if (problems.summary) say(`${problems.summary} What those vouch for was not checked.`);
  const verified = passed && !problems.summary;
  say(verified ? 'Verified.' : 'Not verified.');
  return verified ? 0 : 1;
}

function findLogs(paths: string[]): Inputs {
  const inputs = findInputs(paths, new Problems().report);
  for (const bag of inputs.bags) warn(`${bag} is a bag. To check the logs in it, name its data/logs folder.`);
  return inputs;
}

async function verifyBag(
  path: string,
  signers: string | undefined,
  logs: Inputs | undefined,
  problems: Problems,
): Promise<boolean> {
  const { signer, files, isIntact, failures } = await checkBag(path, signers && readSigners(signers));
  if (signer !== undefined) say(`The manifests are signed by ${signer}.`);
  failures.forEach(say);
  if (isIntact) say(`The bag's ${counted(files, 'file')} are those of its manifests.`);
  else if (logs) say('The logs were not checked, since the bag has changed.');
  const logsMatch = !logs || (isIntact && verifyLogs(logs, bagVouchers(path, problems.report)));
  return signer !== undefined && failures.length === 0 && logsMatch;
}

function verifySpans(
  path: string,
  signers: string | undefined,
  logs: Inputs | undefined,
  problems: Problems,
): boolean {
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
  return verifyLogs(logs, spanVouchers(spanFiles, problems.report));
}

function verifyLogs(inputs: Inputs, vouchers: Vouchers): boolean {
  const { witnesses, sources, unwitnessedPrompts } = vouchers;
  const { failures, logs, bytes, unvouchedBytes, unvouchedLogs } = checkLogs(inputs, vouchers);
  failures.forEach(say);
  const digests = witnesses.length + sources.length;
  if (digests === 0) say('There was nothing to check: no span has the digest of a log.');
  else say(`Checked ${counted(logs, 'log')} against ${counted(digests, 'digest')}.`);
  if (unwitnessedPrompts > 0)
    say(
      `No digest came with ${counted(unwitnessedPrompts, 'prompt')}: the log is rewritten in place or is a fork's copy, or an older release exported it.`,
    );
  say(`Nothing vouches for ${formatCount(unvouchedBytes)} of the logs' ${counted(bytes, 'byte')}.`);
  for (const log of unvouchedLogs.slice(0, LOGS_SHOWN)) say(`Nothing vouches for any of ${log}.`);
  if (unvouchedLogs.length > LOGS_SHOWN)
    say(`The same goes for ${counted(unvouchedLogs.length - LOGS_SHOWN, 'more log')}.`);
  return failures.length === 0 && unvouchedBytes < bytes;
}
