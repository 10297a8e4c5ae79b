import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { formatCount } from '@thinkspan/helpers';
import { compare, print, run, type Finished } from './measure.js';
import { writeRollouts } from './rollouts.js';
import { CCUSAGE, CLI, environment, newFolder, node, workload } from './setting.js';
import { writeSmallTranscripts, writeTranscripts } from './transcripts.js';

const AGENTS = {
  'claude-code': { write: writeTranscripts, variable: 'CLAUDE_CONFIG_DIR' },
  codex: { write: writeRollouts, variable: 'CODEX_HOME' },
};
type Agent = keyof typeof AGENTS;

const makeLogs = (agent: Agent, megabytes: number, sessionMegabytes?: number) =>
  logsOf(agent, (config) => AGENTS[agent].write(config, megabytes, sessionMegabytes));

function logsOf(agent: Agent, write: (config: string) => number) {
  const config = newFolder();
  const turns = write(config);
  const files = readdirSync(config, { recursive: true, encoding: 'utf8' })
    .filter((name) => name.endsWith('.jsonl'))
    .map((name) => join(config, name));
  const env = { [AGENTS[agent].variable]: config };
  // A prompt has nine turns, eight tool calls and one span of its own.
  const audit = (...flags: string[]) =>
    expecting(
      `"turns": ${String(turns)},`,
      node([...flags, CLI, 'audit', '--agent', agent, '--format', 'json'], env),
    );
  const exportAll = (...flags: string[]) =>
    expecting(
      `Exported ${formatCount(turns * 2)} spans`,
      node([...flags, CLI, 'export', '--agent', agent], env),
    );
  return { config, turns, files, env, audit, exportAll };
}

/** A fast run that skipped its work is no result. */
async function expecting(text: string, running: Promise<Finished>): Promise<Finished> {
  const finished = await running;
  if (!(finished.stdout + finished.stderr).includes(text))
    throw new Error(`Expected ${text} in:\n${finished.stdout}${finished.stderr}`);
  return finished;
}

const wall = (start: () => Promise<Finished>) => async () => (await start()).wallMs;

export async function audit(): Promise<void> {
  const large = makeLogs('claude-code', 500);
  await besideCcusage('claude', large);
  await compare({
    title: 'ms to export the same',
    rounds: 3,
    contenders: { 'thinkspan audit': wall(large.audit), 'thinkspan export': wall(large.exportAll) },
  });
  await besideCcusage(
    'claude',
    logsOf('claude-code', (config) => writeSmallTranscripts(config, 4480)),
  );
  await besideCcusage('codex', makeLogs('codex', 500));
}

async function besideCcusage(agent: string, data: ReturnType<typeof logsOf>): Promise<void> {
  const { turns, files, env } = data;
  const megabytes = Math.round(files.reduce((sum, file) => sum + statSync(file).size, 0) / 1e6);
  const ccusage = () =>
    expecting(
      `"outputTokens": ${String(turns * 300)}`,
      run(CCUSAGE, [agent, 'daily', '--offline', '--json'], environment(env)),
    );
  await compare({
    title: `ms to read ${String(megabytes)} MB of ${agent} logs (${formatCount(files.length)} files, ${formatCount(turns)} turns)`,
    rounds: 7,
    contenders: { ccusage: wall(ccusage), 'thinkspan audit': wall(data.audit) },
  });
}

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
