import { availableParallelism, cpus } from 'node:os';
import { Argument, program } from 'commander';
import { audit, codexMemory, hook, memory, sealMemory } from './commands.js';
import { idleFollow } from './follow.js';
import { guard } from './guard.js';
import { calls, journal, liveMemory, openai, startUp } from './library.js';
import { proxyMemory, proxySpeed } from './proxy.js';
import { cleanUp } from './setting.js';

const BENCHMARKS = {
  calls,
  openai,
  'start-up': startUp,
  journal,
  audit,
  hook,
  guard,
  proxy: proxySpeed,
  'proxy-memory': proxyMemory,
  memory,
  'codex-memory': codexMemory,
  'seal-memory': sealMemory,
  'idle-follow': idleFollow,
  'live-memory': liveMemory,
};

try {
  const chosen = program
    .name('npm run bench --')
    .addArgument(new Argument('[name...]', 'the benchmarks to run').choices(Object.keys(BENCHMARKS)))
    .parse().args;
  console.log(
    `Node.js ${process.version} on ${String(availableParallelism())} x ${cpus()[0]?.model ?? 'unknown'}`,
  );
  for (const [name, benchmark] of Object.entries(BENCHMARKS))
    if (chosen.length === 0 || chosen.includes(name)) await benchmark();
} finally {
  await cleanUp();
}
