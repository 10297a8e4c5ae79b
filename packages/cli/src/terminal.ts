import { printable } from '@thinkspan/helpers';
import { createSpinner } from 'nanospinner';

const REDRAW_MS = 100;
const SHOW_CURSOR = '\x1b[?25h';

let spinner: ReturnType<typeof createSpinner> | undefined;
let drawnAt = 0;

/** Writes a line to standard error. Paths and names come from files, so they are made safe to show. */
export function tell(message: string): void {
  endProgress();
  console.error(printable(message));
}

/** The same, to standard output. */
export function say(line: string): void {
  console.log(printable(line));
}

export function warn(message: string): void {
  tell(`thinkspan: ${message}`);
}

/** Shows progress on a terminal. It draws when called, since reading files leaves no turn to a timer. */
export function showProgress(text: string): void {
  // The spinner never ends its clearing of a terminal with no width.
  if (!process.stderr.isTTY || !process.stderr.columns || Date.now() - drawnAt < REDRAW_MS) return;
  drawnAt = Date.now();
  spinner ??= createSpinner();
  // The spinner hides the cursor, and Ctrl-C would leave it so.
  spinner.update({ text }).spin().write(SHOW_CURSOR);
}

export function endProgress(): void {
  spinner?.clear();
  spinner = undefined;
}

export const PLAIN = { columns: 80, colour: false };

/** How standard output may be laid out. */
export function outputStyle(): typeof PLAIN {
  const { stdout, env } = process;
  return stdout.isTTY
    ? { columns: stdout.columns || PLAIN.columns, colour: !env.NO_COLOR && stdout.hasColors() }
    : PLAIN;
}

/** Keeps the library's warnings back until the returned function is called. */
export function holdWarnings(): () => void {
  const { warn: print } = console;
  const held = new Set<string>();
  console.warn = (line: string) => void held.add(line);
  return () => {
    console.warn = print;
    for (const line of held) print(line);
  };
}
