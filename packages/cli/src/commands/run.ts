import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { SummariesMode } from '@thinkspan/core';
import { exporterKind } from '@thinkspan/exporter';
import { asObject, messageOf } from '@thinkspan/helpers';
import { listNames } from '@thinkspan/helpers/files';
import { RUN_NOTES } from '@thinkspan/helpers/run-notes';
import { atListener, readBaseUrls, Recording, startProxy, type BaseUrl } from '@thinkspan/proxy';
import { endAs, runChild, type Ending } from '../run/child.js';
import { closingLine, ONLY_IN_JOURNAL, repeatWarnings } from '../run/closing.js';
import { exemptListeners, LISTENER_HOST } from '../run/environment.js';
import { searchSettingsFiles } from '../run/settings-files.js';
import { holdWarnings, warn } from '../terminal.js';

interface RunFlags {
  summaries?: SummariesMode;
}

/** The statuses that a shell gives. */
const NOT_FOUND = 127;
const CANNOT_START = 126;

export async function runCommand(command: string, args: string[], flags: RunFlags): Promise<number> {
  const { baseUrls, warnings } = readBaseUrls(process.env, searchSettingsFiles(process.env, args));
  // The variables are the program's too, so an exporter that only it has is no reason to refuse it.
  const journalOnly = exporterKind(process.env) === 'other';
  const recording = new Recording(flags.summaries, { journalOnly });
  const notes = mkdtempSync(join(tmpdir(), 'thinkspan-run-'));
  const listeners: Listener[] = [];
  // The terminal, or a reader of the output, may be gone by the end.
  process.stderr.on('error', () => undefined);
  const releaseWarnings = holdWarnings();
  let ending: Ending | Error;
  try {
    for (const baseUrl of baseUrls) listeners.push(await listenFor(baseUrl, recording));
    ending = await runChild(command, args, {
      ...process.env,
      ...exemptListeners(process.env),
      ...Object.fromEntries(listeners.map(({ name, value }) => [name, value])),
      [RUN_NOTES]: notes,
    }).catch((error: unknown) => error as Error);
    const ports = listeners.map(({ url }) => new URL(url).port);
    if (recording.counts.calls > 0) warnings.push(...repeatWarnings(listNames(notes), ports));
    if (recording.counts.calls > 0 && journalOnly) warnings.push(ONLY_IN_JOURNAL);
  } finally {
    releaseWarnings();
    rmSync(notes, { recursive: true, force: true });
    await Promise.all(listeners.map(close));
    await recording.finish();
  }

  if (ending instanceof Error) {
    const isMissing = asObject(ending).code === 'ENOENT';
    warn(`cannot start ${command}: ${isMissing ? 'no such program' : messageOf(ending)}.`);
    return isMissing ? NOT_FOUND : CANNOT_START;
  }
  const requests = listeners.reduce((sum, { counts }) => sum + counts.requests, 0);
  for (const line of [...warnings, closingLine(recording.counts, requests, ending)]) warn(line);
  return endAs(ending);
}

type Listener = Awaited<ReturnType<typeof listenFor>>;

async function listenFor(baseUrl: BaseUrl, recording: Recording) {
  const { name, url, ...rules } = baseUrl;
  const options = { upstream: new URL(url.origin), host: LISTENER_HOST, port: 0, allowedHosts: [], ...rules };
  const proxy = await startProxy(options, recording);
  return { ...proxy, name, value: atListener(baseUrl, proxy.url) };
}

/** What the program left running in the background must not keep its status from the caller. */
function close(listener: Listener): Promise<void> {
  const drained = listener.drain();
  listener.cut();
  return drained;
}
