import { statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { hasGate, judgeGates, NOT_RECORDED, REPORTS, type Format, type Limits } from '@thinkspan/audit';
import { auditInputs } from '@thinkspan/audit/read';
import { readSettings, type Effect } from '@thinkspan/core';
import { thinkspanHome } from '@thinkspan/exporter/home';
import { counted, UsageError } from '@thinkspan/helpers';
import { PRIVATE_FILE } from '@thinkspan/helpers/files';
import { isLog, kindOf } from '@thinkspan/records';
import { readAsset } from '../assets.js';
import { openInBrowser, privatePagePath } from '../browser.js';
import { readFilters, type FilterFlags } from '../filters.js';
import { chooseInputs } from '../inputs.js';
import { shortPath, type InputFlags } from '../paths.js';
import { endProgress, outputStyle, PLAIN, showProgress, tell, warn } from '../terminal.js';

interface AuditFlags extends FilterFlags, InputFlags, Limits {
  format: Format;
  out?: string;
  by?: string;
  effect?: Effect[];
  content?: boolean;
  open?: boolean;
  cache: boolean;
}

export async function auditCommand(named: string[], flags: AuditFlags): Promise<number> {
  const { format, content = false } = flags;
  if (content && format !== 'html' && format !== 'csv')
    throw new UsageError('--content goes with --format html, --format csv or --open.');
  if (flags.open && (format !== 'html' || flags.out === '-'))
    throw new UsageError(
      '--open shows an HTML file, so it goes with no other --format, and not with --out -.',
    );
  const filters = { ...readFilters(flags), effect: flags.effect };
  const { paths, inputs, problems } = chooseInputs(named, flags);

  const out = flags.out === '-' ? undefined : (flags.out ?? (flags.open ? privatePagePath() : undefined));
  const report = (await REPORTS[format]())({
    ...(out === undefined ? { ...outputStyle(), write: writeOutput } : { ...PLAIN, write: fileWriter(out) }),
    content,
    onlyCalls: flags.effect !== undefined,
    readAsset,
  });
  const pricesPath = process.env.THINKSPAN_PRICES;
  let withContent = 0;
  const auditor = await auditInputs(inputs, {
    // A report holds content only when the command asks, whatever the environment says.
    settings: { ...readSettings(process.env), captureContent: content },
    filters,
    by: flags.by,
    pricesPath,
    cache:
      flags.cache && !hasGate(flags)
        ? { folder: join(thinkspanHome(process.env), 'cache'), codeFolder: import.meta.dirname }
        : undefined,
    onProblem: problems.report,
    onProgress(spans) {
      if (process.stderr.isTTY) showProgress(`${counted(spans, 'span')} read`);
    },
    onRow:
      report.add &&
      ((row) => {
        report.add?.(row);
        if (row.content ?? row.command ?? row.prompt ?? row.result) withContent++;
      }),
  });
  const findings = auditor.findings(problems, paths.map(shortPath), pricesPath && shortPath(pricesPath));
  report.finish(findings);
  if (content && withContent === 0)
    warn(
      'the record holds no content. Audit the logs themselves, or set OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT=true where spans are made.',
    );
  const { name, groups = [] } = findings.byAttribute ?? {};
  if (name && groups.length === 1 && groups[0]?.name === NOT_RECORDED)
    warn(
      `no turn or call has the attribute ${name}. A log gets resource attributes only when it is exported, so audit its spans for those.`,
    );
  if (out !== undefined) tell(`Wrote ${out}`);
  if (out !== undefined && flags.open) await openInBrowser(out);

  const gates = judgeGates(findings, [...problems.unread], flags);
  for (const { message } of gates) tell(message);
  return gates.every(({ passed }) => passed) ? 0 : 1;
}

function writeOutput(text: string): void {
  endProgress();
  process.stdout.write(text);
}

/** An earlier report stays until there is a new one to put in its place. */
function fileWriter(path: string): (text: string) => void {
  const kind = statSync(path, { throwIfNoEntry: false })?.isFile() ? kindOf(path) : undefined;
  if (isLog(kind) || kind === 'spans' || kind === 'unfinished')
    throw new UsageError(`${path} is a record, and is not overwritten. Choose another name.`);
  let flag = 'w';
  return (text) => {
    writeFileSync(path, text, { ...PRIVATE_FILE, flag });
    flag = 'a';
  };
}
