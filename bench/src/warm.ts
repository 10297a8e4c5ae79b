// Compares processes that stay warm and take short turns, so that a slow spell of the machine hits all alike.

import { fork, type ChildProcess } from 'node:child_process';
import { compare } from './measure.js';
import { environment, workload } from './setting.js';

const WARM_UP_ROUNDS = 20;

/** The name and arguments of a workload that calls `serveRounds`. */
export type Workload = [string, ...string[]];

export async function compareWarm(title: string, workloads: Record<string, Workload>): Promise<void> {
  const children: ChildProcess[] = [];
  const start = ([name, ...args]: Workload) => {
    const child = fork(workload(name), args, { env: environment(), execArgv: [] });
    children.push(child);
    return () => runRound(child);
  };
  const contenders = Object.fromEntries(Object.entries(workloads).map(([name, how]) => [name, start(how)]));
  const [control] = Object.values(workloads).slice(0, 1).map(start);
  try {
    for (const child of children) for (let round = 0; round < WARM_UP_ROUNDS; round++) await runRound(child);
    await compare({ title, rounds: 60, contenders, control });
  } finally {
    for (const child of children) child.kill();
  }
}

function runRound(child: ChildProcess): Promise<number> {
  return new Promise((resolve, reject) => {
    const onExit = () => {
      reject(new Error(`${child.spawnargs.join(' ')} ended early.`));
    };
    child.once('exit', onExit).once('message', (figure) => {
      child.off('exit', onExit);
      resolve(Number(figure));
    });
    child.send('go');
  });
}
