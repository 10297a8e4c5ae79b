import { counted, type Problem } from '@thinkspan/helpers';
import { warn } from './terminal.js';

/** Beyond this many in one file, broken lines are only counted. */
const LINES_SHOWN_A_FILE = 10;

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
