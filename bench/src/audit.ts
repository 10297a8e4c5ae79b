import { rmSync, statSync } from 'node:fs';
import { basename } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { formatCount } from '@thinkspan/helpers';
import { expecting, logsOf, makeLogs } from './logs.js';
import { compare, run, type Finished } from './measure.js';
import { CCUSAGE, CLI, environment, newFolder, node } from './setting.js';
import { TranscriptWriter, writeSmallTranscripts, writeTranscripts } from './transcripts.js';

type Logs = ReturnType<typeof logsOf>;

const MEGABYTES = 500;
const CHANGED_SESSIONS = 3;
/** The audit keeps nothing of a file that has only just changed, which would spare it the work of writing. */
const SETTLE_MS = 2500;

const wall = (start: () => Promise<Finished>) => async () => (await start()).wallMs;

/** Each run has a home of its own, so it finds no cache, and writes one. */
export const firstAudit = () => besideCcusage('a first audit', makeLogs('claude-code', MEGABYTES));
export const codexAudit = () => besideCcusage('a first audit', makeLogs('codex', MEGABYTES));
export const smallFilesAudit = () =>
  besideCcusage(
    'a first audit',
    logsOf('claude-code', (config) => writeSmallTranscripts(config, 4480)),
  );

export async function repeatedAudit(): Promise<void> {
  const writer = new TranscriptWriter();
  const logs = logsOf('claude-code', (config) => writeTranscripts(config, MEGABYTES, undefined, writer));
  const env = { ...logs.env, THINKSPAN_HOME: newFolder() };
  const changeAndAudit = () => {
    for (const file of logs.files.slice(0, CHANGED_SESSIONS)) writer.prompt(file, basename(file, '.jsonl'));
    logs.turns = writer.turns;
    return expecting(`"turns": ${String(logs.turns)},`, node([CLI, 'audit', '--format', 'json'], env));
  };
  await besideCcusage(
    `a repeated audit, with ${String(CHANGED_SESSIONS)} sessions changed,`,
    logs,
    changeAndAudit,
  );
}

async function besideCcusage(work: string, logs: Logs, audit = () => logs.audit()): Promise<void> {
  const { agent, files, env } = logs;
  const megabytes = Math.round(files.reduce((sum, file) => sum + statSync(file).size, 0) / 1e6);
  const ccusage = () =>
    expecting(
      `"outputTokens": ${String(logs.turns * 300)}`,
      run(CCUSAGE, [agent.replace('-code', ''), 'daily', '--offline', '--json'], environment(env)),
    );
  await sleep(SETTLE_MS);
  await audit();
  await compare({
    title: `ms for ${work} of ${String(megabytes)} MB of ${agent} logs in ${formatCount(files.length)} files`,
    rounds: 7,
    contenders: { ccusage: wall(ccusage), 'thinkspan audit': wall(audit) },
  });
  rmSync(logs.config, { recursive: true });
}

export async function exportLogs(): Promise<void> {
  const { audit, exportAll } = makeLogs('claude-code', MEGABYTES);
  await compare({
    title: `ms to export ${String(MEGABYTES)} MB of claude-code logs`,
    rounds: 3,
    contenders: { 'a first audit': wall(audit), 'thinkspan export': wall(exportAll) },
  });
}
