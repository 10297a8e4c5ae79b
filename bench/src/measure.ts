import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { text } from 'node:stream/consumers';
import Table from 'cli-table3';

export interface Finished {
  wallMs: number;
  stdout: string;
  stderr: string;
}

export async function run(
  command: string,
  args: string[],
  env: NodeJS.ProcessEnv,
  input?: string,
): Promise<Finished> {
  const started = performance.now();
  const child = spawn(command, args, { env });
  child.stdin.on('error', () => undefined).end(input);
  const [stdout, stderr] = await Promise.all([text(child.stdout), text(child.stderr), once(child, 'close')]);
  if (child.exitCode !== 0) throw new Error(`${command} ${args.join(' ')} failed:\n${stderr}`);
  return { wallMs: performance.now() - started, stdout, stderr };
}

export function median(values: number[]): number {
  const sorted = values.toSorted((left, right) => left - right);
  return (
    ((sorted[Math.floor((sorted.length - 1) / 2)] ?? NaN) + (sorted[Math.floor(sorted.length / 2)] ?? NaN)) /
    2
  );
}

export interface Comparison {
  title: string;
  rounds: number;
  /** The first is the baseline. It also runs a second time as the control, whose ratio is the noise. */
  contenders: Record<string, () => Promise<number>>;
}

/** Runs the contenders in turn, in an order that rotates. A ratio is the median of the ratios within rounds. */
export async function compare({ title, rounds, contenders }: Comparison): Promise<void> {
  const entries = Object.entries(contenders);
  const all = [
    ...entries,
    ...entries.slice(0, 1).map(([, measure]) => ['control: the baseline again', measure] as const),
  ].map(([name, measure]) => ({ name, measure, values: [] as number[] }));
  for (let round = 0; round < rounds; round++) {
    const shift = round % all.length;
    for (const { measure, values } of [...all.slice(shift), ...all.slice(0, shift)])
      values.push(await measure());
  }
  const rows = all.map(({ name, values }) => {
    const ratios = values.map((value, round) => value / (all[0]?.values[round] ?? NaN));
    return [
      name,
      median(values).toFixed(0),
      median(ratios).toFixed(2),
      `${Math.min(...ratios).toFixed(2)} to ${Math.max(...ratios).toFixed(2)}`,
    ];
  });
  print(`${title}, ${String(rounds)} rounds`, ['', 'median', 'ratio', 'range of ratios'], rows);
}

export function print(title: string, head: string[], rows: string[][]): void {
  const table = new Table({ head, style: { head: [], border: [], compact: true } });
  table.push(...rows);
  console.log(`\n${title}\n${table.toString()}`);
}
