import { availableParallelism, cpus } from 'node:os';
import { Argument, program } from 'commander';
import { codexAudit, exportLogs, firstAudit, repeatedAudit, smallFilesAudit } from './audit.js';
import { codexMemory, hook, memory, sealMemory } from './commands.js';
import { idleFollow } from './follow.js';
import { guard } from './guard.js';
import { anthropic, journal, liveMemory, openai, startUp } from './library.js';
import { proxyMemory, proxySpeed } from './proxy.js';
import { cleanUp } from './setting.js';

type Benchmarks = Record<string, () => Promise<void>>;

const against = () => program.opts<{ against?: string }>().against;

const SPEED: Benchmarks = {
  'repeated-audit': repeatedAudit,
  'first-audit': firstAudit,
  'openai-short': () => openai('small'),
  'anthropic-small': () => anthropic('small', against()),
  'anthropic-stream': () => anthropic('stream', against()),
  'anthropic-history': () => anthropic('history', against()),
  'start-up': startUp,
  hook,
  guard,
  journal,
};

/** Together these take over half an hour. */
const ONLY_BY_NAME: Benchmarks = {
  'small-files-audit': smallFilesAudit,
  'codex-audit': codexAudit,
  export: exportLogs,
  'openai-long': () => openai('stream'),
  'openai-history': () => openai('history'),
  proxy: proxySpeed,
  'proxy-memory': proxyMemory,
  memory,
  'codex-memory': codexMemory,
  'seal-memory': sealMemory,
  'idle-follow': idleFollow,
  'live-memory': liveMemory,
};

try {
  const all = { ...SPEED, ...ONLY_BY_NAME };
  const { args } = program
    .name('npm run bench --')
    .addArgument(new Argument('[name...]', 'the benchmarks to run').choices(Object.keys(all)))
    .option('--against <folder>', 'a built checkout of another version, as the baseline of Anthropic calls')
    .parse();
  console.log(
    `Node.js ${process.version} on ${String(availableParallelism())} x ${cpus()[0]?.model ?? 'unknown'}`,
  );
  for (const name of args.length > 0 ? args : Object.keys(SPEED)) {
    console.log(`\n== ${name}`);
    await all[name]?.();
  }
} finally {
  await cleanUp();
}
