import { appendFileSync, chmodSync, mkdirSync, statSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { setFlagsFromString } from 'node:v8';
import { REPORTS, type Findings } from '@thinkspan/audit';
import { auditInputs } from '@thinkspan/audit/read';
import { UsageError } from '@thinkspan/helpers';
import { PRIVATE_FILE, PRIVATE_FOLDER } from '@thinkspan/helpers/files';
import { filesOf } from '@thinkspan/agents';
import type { Filters, Inputs } from '@thinkspan/records';
import { BAG, NAMESPACE } from '../bag.js';
import { sshKeygen } from '../ssh-keygen.js';
import { writeManifests } from './manifests.js';
import { SourceList, type SourceOptions } from './source-list.js';
import { writeWholeFolder } from './whole-folder.js';
import { writeSpans, type SpanOptions, type WrittenSpans } from './write-spans.js';

export interface SealOptions extends SpanOptions, SourceOptions {
  out: string;
  key: string;
  /** The paths that the user named, and the counts of what `onProblem` was told. */
  paths: string[];
  skipped: Pick<Findings, 'skippedLines' | 'skippedFiles'>;
  pricesPath?: string;
  readAsset: (name: string) => string;
  beforeSigning: () => void;
}

export interface Sealed extends WrittenSpans {
  findings: Findings;
  sources: number;
}

/** That nothing happened in a period is worth sealing, once the period has begun. */
export const namesPeriod = ({ since }: Filters) => since !== undefined && since < Date.now();

export async function seal(inputs: Inputs, given: SealOptions): Promise<Sealed> {
  const options = { ...given, settings: { ...given.settings, captureContent: false, recordsTargets: false } };
  const key = resolve(options.key);
  if (!statSync(key, { throwIfNoEntry: false })?.isFile())
    throw new UsageError(`There is no key file at ${key}. To make one, run ssh-keygen -t ed25519.`);

  // By default the heap grows to four times what is in use before it is swept.
  setFlagsFromString('--heap-growing-percent=40');
  return writeWholeFolder(resolve(options.out), async (folder) => {
    mkdirSync(join(folder, 'data'), PRIVATE_FOLDER);
    const list = new SourceList(folder, [...inputs.sessions.flatMap(filesOf), ...inputs.spanFiles], options);
    const written = await writeSpans(join(folder, BAG.spans), inputs, list, options);
    if (written.spans === 0 && !namesPeriod(options.filters))
      throw new UsageError('Found no turn or tool call to seal. Check the paths and the filters.');
    const sources = { version: 1, logs: list.sources };
    writeFileSync(join(folder, BAG.sources), `${JSON.stringify(sources, null, 2)}\n`, PRIVATE_FILE);
    const findings = await writeReports(folder, options);
    await writeManifests(folder, {
      'Thinkspan-Filters': JSON.stringify(findings.filters),
      'Thinkspan-With-Logs': options.withLogs ? 'yes' : 'no',
    });

    options.beforeSigning();
    const signed = await sshKeygen(['sign', '-q', '-n', NAMESPACE, '-f', key, join(folder, BAG.tagManifest)]);
    if (!signed.succeeded)
      throw new UsageError(`ssh-keygen could not sign with ${key}. Nothing was written.`);
    chmodSync(join(folder, BAG.signature), PRIVATE_FILE.mode);
    return { ...written, findings, sources: list.sources.length };
  });
}

/** The reports come from the bag's own spans, so that they cannot disagree with them. */
async function writeReports(folder: string, options: SealOptions): Promise<Findings> {
  const { pricesPath, showPath, readAsset } = options;
  const reportTo = (name: string) => ({
    write: (text: string) => {
      appendFileSync(join(folder, name), text, PRIVATE_FILE);
    },
    columns: 80,
    colour: false,
    content: false,
    sealed: true,
    readAsset,
  });
  const page = (await REPORTS.html())(reportTo(BAG.report));
  const auditor = await auditInputs(
    { sessions: [], spanFiles: [join(folder, BAG.spans)] },
    { ...options, onProgress: undefined, onRow: (row) => page.add?.(row) },
  );
  const findings = auditor.findings(
    options.skipped,
    options.paths.map(showPath),
    pricesPath && showPath(pricesPath),
  );
  page.finish(findings);
  (await REPORTS.json())(reportTo(BAG.findings)).finish(findings);
  return findings;
}
