import { counted, printable, type Problem } from '@thinkspan/helpers';
import { createSpinner } from 'nanospinner';

/** Beyond this many in one file, broken lines are only counted. */
const LINES_SHOWN_A_FILE = 10;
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

export function warnOfUnwitnessed(prompts: number): void {
  if (prompts > 0)
    warn(
      `no digest of the log went with ${counted(prompts, 'prompt')}, since the log changes in place, was rewritten or is a fork's copy.`,
    );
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

/** Reports and counts what could not be read. */
export class Problems {
  skippedLines = 0;
  skippedFiles = 0;
  /** The files that could not be read, or not to their end. */
  readonly unread = new Set<string>();
  readonly #lastLine = new Map<string, { line: number; count: number }>();
  readonly #lastReason = new Map<string, string>();

  readonly report = ({ path, line, isCut, reason }: Problem): void => {
    if (line === undefined || isCut) this.unread.add(path);
    if (line === undefined) {
      // A followed file is tried again at each change.
      if (this.#lastReason.get(path) === reason) return;
      this.#lastReason.set(path, reason);
      this.skippedFiles++;
      warn(`skipped ${path}: ${reason}.`);
      return;
    }
    const last = this.#lastLine.get(path) ?? { line: 0, count: 0 };
    // A followed session is read again from its start when it wakes up.
    if (line <= last.line) return;
    this.#lastLine.set(path, { line, count: last.count + 1 });
    this.skippedLines++;
    if (last.count < LINES_SHOWN_A_FILE) warn(`skipped ${path}:${String(line)}: ${reason}.`);
    else if (last.count === LINES_SHOWN_A_FILE)
      warn(`further broken lines in ${path} are counted, and not listed.`);
  };

  /** A sentence for the end of a run, or nothing. */
  get summary(): string {
    const parts = [
      this.skippedLines && counted(this.skippedLines, 'line'),
      this.skippedFiles && counted(this.skippedFiles, 'file'),
    ].filter(Boolean);
    return parts.length > 0 ? `Skipped ${parts.join(' and ')}.` : '';
  }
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
