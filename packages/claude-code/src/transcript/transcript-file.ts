import { statSync } from 'node:fs';
import { hasText, isObject, messageOf, parseJson, type OnProblem } from '@thinkspan/helpers';
import { decodeText, LINE_TOO_LONG, readLines } from '@thinkspan/helpers/files';
import { readEntry, type Entry } from './entry.js';

/** Reads one file as it grows. Claude Code only ever appends. */
export class TranscriptFile {
  readonly path: string;

  readonly #onProblem: OnProblem;
  #lastAt: number | undefined;
  #offset = 0;
  #line = 1;
  /** Why the last line cannot be read, while it may yet be finished. */
  #unfinished: string | undefined;

  constructor(path: string, onProblem: OnProblem) {
    this.path = path;
    this.#onProblem = onProblem;
  }

  get isMidLine(): boolean {
    return this.#unfinished !== undefined;
  }

  /** The time on the last line that has one. Only where half a line is all there is does the file's own time count. */
  lastActivity(): number {
    return (
      this.#lastAt ??
      (this.isMidLine ? statSync(this.path, { throwIfNoEntry: false })?.mtimeMs : undefined) ??
      -Infinity
    );
  }

  /** The entries that were added since the last call. */
  *read(): Generator<Entry, void> {
    this.#unfinished = undefined;
    try {
      for (const { bytes, end, terminated } of readLines(this.path, this.#offset)) {
        const text = bytes && decodeText(bytes);
        const record = text && parseJson(text);
        if (isObject(record)) {
          const entry = readEntry(record);
          this.#lastAt = entry.at ?? this.#lastAt;
          yield entry;
        } else if (text === undefined || hasText(text)) {
          this.#unfinished = text === undefined ? LINE_TOO_LONG : 'not a whole JSON object';
          if (!terminated) return;
          this.giveUpOnLine();
        }
        this.#offset = end;
        if (terminated) this.#line++;
      }
    } catch (error) {
      this.#onProblem({ path: this.path, reason: messageOf(error) });
    }
  }

  /** Reports the line that was waited for, if there is one. */
  giveUpOnLine(): void {
    if (this.#unfinished) this.#onProblem({ path: this.path, line: this.#line, reason: this.#unfinished });
    this.#unfinished = undefined;
  }
}
