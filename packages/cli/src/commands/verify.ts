import { statSync } from 'node:fs';
import { digestsInBag, digestsInSpans, findBags, readSigners } from '@thinkspan/evidence/verify';
import { counted, UsageError } from '@thinkspan/helpers';
import { findInputs } from '@thinkspan/records';
import { Problems } from '../problems.js';
import { say } from '../terminal.js';
import { verifyBags } from '../verify/bags.js';
import { findLogs, verifyLogs } from '../verify/logs.js';

interface VerifyFlags {
  signers?: string;
  /** An empty list means the agents' own folders. */
  logs?: string[];
  since?: number;
}

export async function verifyCommand(paths: string[], flags: VerifyFlags): Promise<number> {
  if (flags.since !== undefined && !flags.logs)
    throw new UsageError('--since chooses the logs to check, so it needs --logs.');
  const problems = new Problems();
  const found = paths.map((path) => ({ path, bags: findBags(path) }));
  const spanFiles = found.flatMap(({ path, bags }) =>
    bags.length > 0 ? [] : spansAt(path, flags, problems),
  );
  const logs = flags.logs && findLogs(flags.logs);
  const bags = [...new Set(found.flatMap((each) => each.bags))];

  const signers = flags.signers === undefined ? undefined : readSigners(flags.signers);
  const { passed, intact, gaps } = await verifyBags(bags, signers);
  let logsMatch = true;
  if (logs) {
    const records = intact.map(({ path }) => digestsInBag(path, problems.report));
    if (intact.length < bags.length) say('The logs were not checked against a bag that has changed.');
    if (spanFiles.length > 0) {
      say('Spans are not signed. This check is only as good as the place that they came from.');
      records.push(digestsInSpans(spanFiles, problems.report));
    }
    logsMatch = records.length > 0 && verifyLogs(logs, records, flags.since);
  }
  if (problems.summary) say(`${problems.summary} Any digests in them were not checked.`);
  const verified = passed && logsMatch && !problems.summary;
  say(
    `${verified ? 'Verified.' : 'Not verified.'}${gaps > 0 ? ` The bags leave ${counted(gaps, 'gap')}.` : ''}`,
  );
  return verified ? 0 : 1;
}

function spansAt(path: string, { signers, logs }: VerifyFlags, problems: Problems): string[] {
  const unsigned = `${path} is not a bag, and has no signature for --signers.`;
  if (signers !== undefined && statSync(path, { throwIfNoEntry: false })?.isFile())
    throw new UsageError(`${unsigned} A bag is a folder. If this is an archive of one, unpack it.`);
  const { spanFiles, sessions } = findInputs([path], problems.report);
  if (spanFiles.length === 0)
    throw new UsageError(
      `${path} is neither a bag nor exported spans.${sessions.length > 0 ? ' Logs go after --logs.' : ''}`,
    );
  if (signers !== undefined) throw new UsageError(unsigned);
  if (!logs) throw new UsageError(`${path} is not a bag. To check logs against its spans, add --logs.`);
  return spanFiles;
}
