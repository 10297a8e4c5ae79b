import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { rmSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { print } from './measure.js';
import { writeRollouts } from './rollouts.js';
import { CLI, environment, newFolder, workload } from './setting.js';
import { writeTranscripts } from './transcripts.js';

const SESSIONS = 2000;
/** A power of two, so that the count of sessions comes out exact. */
const SESSION_MEGABYTES = 1 / 32;
const SETTLE_MS = 5000;
const MEASURED_MS = 30_000;

/** The share of a core that `export --follow` takes once it has caught up, while no file changes. */
async function idleShare(folder: string): Promise<number> {
  const child = spawn(
    process.execPath,
    ['--import', workload('cpu-share'), CLI, 'export', folder, '--follow'],
    {
      env: environment(),
    },
  );
  let stderr = '';
  child.stderr.setEncoding('utf8').on('data', (text: string) => (stderr += text));
  const closed = once(child, 'close');
  while (!stderr.includes('Following') && (child.exitCode ?? child.signalCode) === null) await sleep(100);
  await sleep(SETTLE_MS);
  child.kill('SIGUSR2');
  await sleep(MEASURED_MS);
  child.kill('SIGINT');
  await closed;
  const share = /share (\S+)/.exec(stderr)?.[1];
  if (share === undefined || !/Exported [1-9]/.test(stderr))
    throw new Error(`export --follow failed:\n${stderr}`);
  return Number(share);
}

export async function idleFollow(): Promise<void> {
  const size = [SESSIONS * SESSION_MEGABYTES, SESSION_MEGABYTES] as const;
  const cases: Record<string, (folder: string) => void> = {
    'Claude Code, all over': (folder) => writeTranscripts(folder, ...size),
    'Codex, all over': (folder) => writeRollouts(folder, ...size),
    'Codex, all recent enough to be running': (folder) =>
      writeRollouts(folder, ...size, Date.now() - 600_000),
  };
  const rows = [];
  for (const [name, write] of Object.entries(cases)) {
    const folder = newFolder();
    write(folder);
    rows.push([name, ((await idleShare(folder)) * 100).toFixed(2)]);
    rmSync(folder, { recursive: true });
  }
  print('An idle export --follow with 2,000 sessions, over 30 s', ['', '% of a core'], rows);
}
