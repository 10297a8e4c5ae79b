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

/** Interpolates between the two nearest values. */
export function quantile(values: number[], share: number): number {
  const sorted = values.toSorted((left, right) => left - right);
  const position = (sorted.length - 1) * share;
  const [below = NaN, above = below] = sorted.slice(Math.floor(position));
  return below + (above - below) * (position % 1);
}

export interface Comparison {
  title: string;
  rounds: number;
  /** The first is the baseline. */
  contenders: Record<string, () => Promise<number>>;
  /** The baseline once more, whose ratio is the noise. */
  control?: () => Promise<number>;
}

/** Runs the contenders in turn, in an order that rotates. A ratio is the median of the ratios within rounds. */
export async function compare({ title, rounds, contenders, control }: Comparison): Promise<void> {
  const entries = Object.entries(contenders);
  const all = [
    ...entries,
    ...entries.slice(0, 1).map(([, measure]) => ['control: the baseline again', control ?? measure] as const),
  ].map(([name, measure]) => ({ name, measure, values: [] as number[] }));
  for (let round = 0; round < rounds; round++) {
    const shift = round % all.length;
    for (const { measure, values } of [...all.slice(shift), ...all.slice(0, shift)])
      values.push(await measure());
  }
  const rows = all.map(({ name, values }) => {
    const baseline = (round: number) => all[0]?.values[round] ?? NaN;
    const ratios = values.map((value, round) => value / baseline(round));
    const differences = values.map((value, round) => value - baseline(round));
    return [
      name,
      quantile(values, 0.5).toFixed(0),
      quantile(differences, 0.5).toFixed(0),
      quantile(ratios, 0.5).toFixed(2),
      `${quantile(ratios, 0.25).toFixed(2)} to ${quantile(ratios, 0.75).toFixed(2)}`,
    ];
  });
  print(
    `${title}, ${String(rounds)} rounds`,
    ['', 'median', 'difference', 'ratio', 'middle half of ratios'],
    rows,
  );
}

export function print(title: string, head: string[], rows: string[][]): void {
  const table = new Table({ head, style: { head: [], border: [], compact: true } });
  table.push(...rows);
  console.log(`\n${title}\n${table.toString()}`);
}
