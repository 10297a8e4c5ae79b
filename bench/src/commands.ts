import { execFileSync } from 'node:child_process';
import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { formatCount } from '@thinkspan/helpers';
import { expecting, makeLogs, type Agent } from './logs.js';
import { compare, print, run, type Finished } from './measure.js';
import { CLI, environment, newFolder, node, workload } from './setting.js';

export const memory = () =>
  peakMemory('claude-code', {
    '500 MB in 200 files': [500, 2.5],
    '5 GB in 2,000 files': [5000, 2.5],
    '100 MB in one file': [100, 100],
    '1 GB in one file': [1000, 1000],
  });

export const codexMemory = () =>
  peakMemory('codex', { '5 GB in 2,000 files': [5000, 2.5], '1 GB in one file': [1000, 1000] });

async function peakMemory(
  agent: Agent,
  sizes: Record<string, [megabytes: number, each: number]>,
): Promise<void> {
  const rows = [];
  for (const [name, [megabytes, each]] of Object.entries(sizes)) {
    const data = makeLogs(agent, megabytes, each);
    const results = [
      await data.audit('--import', workload('peak-memory')),
      await data.exportAll('--import', workload('peak-memory')),
    ];
    rows.push([name, ...results.flatMap(peakAndTime)]);
    rmSync(data.config, { recursive: true });
  }
  print(
    `Peak resident memory, and wall time of one run, for ${agent}`,
    ['', 'audit MB', 'audit s', 'export MB', 'export s'],
    rows,
  );
}

export async function sealMemory(): Promise<void> {
  const key = join(newFolder(), 'key');
  execFileSync('ssh-keygen', ['-q', '-t', 'ed25519', '-N', '', '-f', key], { env: environment() });
  const rows = [];
  for (const [name, each] of Object.entries({ '1 GB in 400 files': 2.5, '1 GB in one file': 1000 })) {
    const { config, env, turns } = makeLogs('claude-code', 1000, each);
    const seal = (out: string, ...flags: string[]) =>
      expecting(
        `Sealed ${formatCount(turns)} turns`,
        node(
          [
            '--import',
            workload('peak-memory'),
            CLI,
            'seal',
            '--out',
            join(config, out),
            '--key',
            key,
            ...flags,
          ],
          env,
        ),
      );
    rows.push([name, ...[await seal('bag'), await seal('whole', '--with-logs')].flatMap(peakAndTime)]);
    rmSync(config, { recursive: true });
  }
  print(
    'Peak resident memory, and wall time of one seal',
    ['', 'MB', 's', 'with logs MB', 'with logs s'],
    rows,
  );
}

const peakAndTime = ({ wallMs, stderr }: Finished) => [
  (Number(/peak (\d+)/.exec(stderr)?.[1]) / 1e6).toFixed(0),
  (wallMs / 1000).toFixed(1),
];

export async function hook(): Promise<void> {
  const { config, files, env: data } = makeLogs('claude-code', 2.5);
  const env = environment(data);
  await run(process.execPath, [CLI, 'hook', 'install'], env);
  const { hooks } = JSON.parse(readFileSync(join(config, 'settings.json'), 'utf8')) as {
    hooks: { Stop: [{ hooks: [{ args: string[] }] }] };
  };
  const input = JSON.stringify({ hook_event_name: 'Stop', transcript_path: files[0] });
  const timed = (args: string[], restMs: number) => async () => {
    const { wallMs } = await run(process.execPath, args, env, input);
    await sleep(restMs);
    return wallMs;
  };
  // The rest lets the hook's worker finish, so that it does not slow the next contender.
  await compare({
    title: 'ms until the hook returns',
    rounds: 15,
    contenders: {
      'node -e 0': timed(['-e', '0'], 0),
      'the hook': timed(hooks.Stop[0].hooks[0].args, 2000),
    },
  });
}
