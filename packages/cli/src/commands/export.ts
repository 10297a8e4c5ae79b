import { resolve } from 'node:path';
import { watchTranscripts } from '@thinkspan/claude-code';
import { readSettings } from '@thinkspan/core';
import {
  BackendTarget,
  fileTarget,
  publicUrl,
  readDestination,
  SpanExport,
  streamTarget,
  thinkspanHome,
  UndeliveredError,
  type Target,
} from '@thinkspan/exporter';
import { counted, formatCount } from '@thinkspan/helpers';
import { findInputs, requireAny } from '@thinkspan/inputs';
import { exportInputs } from '@thinkspan/inputs/export';
import { choosePaths } from '../paths.js';
import { Problems, showProgress, tell, warn } from '../terminal.js';

export interface ExportFlags {
  endpoint?: string;
  out?: string;
  since?: number;
  follow?: boolean;
  resend?: boolean;
  journal?: boolean;
}

export async function exportCommand(named: string[], flags: ExportFlags): Promise<number> {
  const paths = choosePaths(named, flags).map((path) => resolve(path));
  const problems = new Problems();
  const stop = flags.follow ? stopSignal() : undefined;
  const watch = stop && (await watchTranscripts(paths, problems.report));
  try {
    const inputs = findInputs(paths, problems.report);
    inputs.spanFiles = inputs.spanFiles.filter((path) => path !== resolve(flags.out ?? ''));
    if (!watch) requireAny(inputs, paths);
    const { target, name } = openTarget(flags, stop);

    const total = formatCount(inputs.sessions.length + inputs.spanFiles.length);
    let done = 0;
    const progress = () => {
      showProgress(`${formatCount(done)} of ${total} read, ${counted(output.written, 'span')} exported`);
    };
    const output = new SpanExport(target, progress);
    let closing = '';
    let delivered = true;
    try {
      const options = { settings: readSettings(process.env), since: flags.since, onProblem: problems.report };
      const exporter = await exportInputs(inputs, output, options, () => {
        done++;
        progress();
      });
      if (watch) {
        tell(`Following ${paths.join(', ')}. Press Ctrl-C to stop.`);
        await watch.follow(exporter, stop);
      }
      const running = exporter.running.length;
      if (running > 0)
        closing = `${counted(running, 'session')} may still be running: export again for the rest.`;
    } catch (error) {
      if (!(error instanceof UndeliveredError)) throw error;
      warn(error.message);
      delivered = false;
    }

    if (!delivered || (target instanceof BackendTarget && target.refused > 0)) {
      delivered = false;
      closing = 'Some spans are undelivered. Run the same command again to send the rest.';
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
  waitUntil: AbortSignal | undefined,
): { target: Target; name: string } {
  if (out === '-') return { target: streamTarget(process.stdout), name: 'standard output' };
  if (out !== undefined) return { target: fileTarget(out, resend), name: out };
  const destination = readDestination(process.env, endpoint);
  const name = publicUrl(destination);
  let lastWait: string | undefined;
  const onWait = (reason: string) => {
    if (reason !== lastWait) warn(`waiting for ${name}: ${reason}`);
    lastWait = reason;
  };
  return {
    name,
    target: new BackendTarget(destination, thinkspanHome(process.env), {
      resend,
      waitUntil,
      onWait,
      onRefusal: warn,
    }),
  };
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
