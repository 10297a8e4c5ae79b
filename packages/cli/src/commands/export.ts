import { mkdirSync } from 'node:fs';
import { resolve } from 'node:path';
import { readSettings } from '@thinkspan/core';
import {
  BackendTarget,
  FileTarget,
  journalRoot,
  DestinationFilter,
  markingBackfill,
  readDestination,
  SpanExport,
  streamTarget,
  thinkspanHome,
  UndeliveredError,
  type Target,
} from '@thinkspan/exporter';
import { counted, formatCount } from '@thinkspan/helpers';
import { PRIVATE_FOLDER } from '@thinkspan/helpers/files';
import { findInputs } from '@thinkspan/records';
import { InputExporter, watchFiles } from '@thinkspan/records/export';
import { readFilters, type FilterFlags } from '../filters.js';
import { checkInputs, warnOfUnwitnessed } from '../inputs.js';
import { choosePaths, futurePaths, type InputFlags } from '../paths.js';
import { Problems } from '../problems.js';
import { showProgress, tell, warn } from '../terminal.js';

interface ExportFlags extends InputFlags, FilterFlags {
  endpoint?: string;
  out?: string;
  follow?: boolean;
  resend?: boolean;
}

export async function exportCommand(named: string[], flags: ExportFlags): Promise<number> {
  const filters = readFilters(flags);
  // An app that has yet to run has no journal to watch.
  if (flags.follow && flags.journal) mkdirSync(journalRoot(thinkspanHome(process.env)), PRIVATE_FOLDER);
  const paths = choosePaths(named, flags).map((path) => resolve(path));
  const problems = new Problems();
  const stop = flags.follow ? stopSignal() : undefined;
  const watch = stop && (await watchFiles([...paths, ...futurePaths(named, flags)], problems.report));
  try {
    const inputs = findInputs(paths, problems.report);
    const isOutput = (path: string) => path === resolve(flags.out ?? '');
    inputs.spanFiles = inputs.spanFiles.filter((path) => !isOutput(path));
    checkInputs(inputs, paths, watch !== undefined);
    const { target, name, ownSpans } = openTarget(flags, paths, stop);
    const reportJournal = () => {
      for (const sentence of ownSpans?.report(flags.endpoint === undefined ? [] : ['--endpoint', name]) ?? [])
        warn(sentence);
    };

    const total = formatCount(inputs.sessions.length + inputs.spanFiles.length);
    let done = 0;
    const progress = () => {
      showProgress(`${formatCount(done)} of ${total} read, ${counted(output.written, 'span')} exported`);
    };
    const output = new SpanExport(markingBackfill(target, Date.now()), progress);
    let closing = '';
    let delivered = true;
    try {
      const exporter = new InputExporter(inputs, output, {
        settings: readSettings(process.env),
        filters,
        onProblem: problems.report,
        takes: (path) => !isOutput(path) && (ownSpans?.takes(path) ?? true),
        follows: watch !== undefined,
      });
      await exporter.exportAll(() => {
        done++;
        progress();
      });
      if (watch) {
        reportJournal();
        tell(`Following ${paths.join(', ')}. Press Ctrl-C to stop.`);
        await watch.follow((changed) => exporter.exportChanged(changed), stop);
      }
      warnOfUnwitnessed(exporter.unwitnessed);
      if (exporter.withheldIdentity)
        warn(
          "logs outside your agent's own folder may be someone else's, so they got no user.name or host.name. To name their owner, set those in OTEL_RESOURCE_ATTRIBUTES.",
        );
      const { running } = exporter;
      if (running > 0)
        closing = `${counted(running, 'session')} may still be running: export again for the rest.`;
    } catch (error) {
      if (!(error instanceof UndeliveredError)) throw error;
      warn(error.message);
      delivered = false;
    }

    reportJournal();
    const { refused = 0, unidentified = 0 } = target instanceof BackendTarget ? target : {};
    if (!delivered || refused > 0) {
      delivered = false;
      closing = `Some spans are undelivered. Run the same command again${watch ? ', without --follow,' : ''} to send the rest.`;
      if (unidentified > 0)
        closing += ` The backend does not say which it took, so that also sends it ${counted(unidentified, 'span')} a second time.`;
    }
    const known = output.skipped > 0 ? `${formatCount(output.skipped)} had been exported before.` : '';
    tell(
      [`Exported ${counted(output.written, 'span')} to ${name}.`, known, problems.summary, closing]
        .filter(Boolean)
        .join(' '),
    );
    return delivered ? 0 : 1;
  } finally {
    await watch?.close();
  }
}

function openTarget(
  { out, endpoint, resend = false }: ExportFlags,
  paths: string[],
  waitUntil: AbortSignal | undefined,
): { target: Target; name: string; ownSpans?: DestinationFilter } {
  if (out === '-') return { target: streamTarget(process.stdout), name: 'standard output' };
  if (out !== undefined) return { target: new FileTarget(out, resend), name: out };
  const destination = readDestination(process.env, endpoint);
  const target = new BackendTarget(destination, thinkspanHome(process.env), { resend, waitUntil, warn });
  return { target, name: target.url, ownSpans: new DestinationFilter(destination, paths) };
}

/** A second signal ends the process at once, which loses nothing either. */
function stopSignal(): AbortSignal {
  const controller = new AbortController();
  for (const signal of ['SIGINT', 'SIGTERM'])
    process.once(signal, () => {
      controller.abort();
    });
  return controller.signal;
}
