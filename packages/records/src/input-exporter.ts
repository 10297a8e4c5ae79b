import { statSync } from 'node:fs';
import type { SpanExport } from '@thinkspan/exporter';
import { readSpanFile, type Place } from '@thinkspan/exporter/stored';
import { attempt } from '@thinkspan/helpers';
import { isLog, kindOf } from './file-kind.js';
import type { Inputs } from './find-inputs.js';
import { SessionExporter, type SessionExportOptions } from './session-exporter.js';

export interface ExportOptions extends SessionExportOptions {
  /** Whether to export this file of spans. */
  takes: (spanFile: string) => boolean;
  follows: boolean;
}

/** Exports what the inputs hold now, and then whatever is added to them. */
export class InputExporter extends SessionExporter {
  readonly #inputs: Inputs;
  readonly #options: ExportOptions;
  readonly #places = new Map<string, Place>();

  constructor(inputs: Inputs, output: SpanExport, options: ExportOptions) {
    super(output, options, inputs.sessions);
    this.#inputs = inputs;
    this.#options = options;
  }

  async exportAll(onEach: () => void): Promise<void> {
    for (const session of this.#inputs.sessions) {
      await this.export(session, { isFollowed: this.#options.follows });
      onEach();
    }
    for (const path of this.#inputs.spanFiles) {
      await this.#exportSpans(path);
      onEach();
    }
    await this.flush();
  }

  /** Also reads the sessions in which the passing of time may have closed a turn. */
  async exportChanged(files: Iterable<string>): Promise<void> {
    const due = new Map(this.due(Date.now()).map((session) => [session.path, session]));
    for (const path of files) {
      const kind = this.#places.has(path) ? 'spans' : attempt(() => kindOf(path));
      if (kind === 'spans') await this.#exportSpans(path);
      if (isLog(kind)) for (const session of kind.store.changedBy(path)) due.set(session.path, session);
    }
    for (const session of due.values()) await this.export(session, { isFollowed: true });
    await this.flush();
  }

  async #exportSpans(path: string): Promise<void> {
    const { takes, follows, onProblem } = this.#options;
    if (!takes(path)) return;
    const known = this.#places.get(path);
    const hasShrunk = known && (statSync(path, { throwIfNoEntry: false })?.size ?? 0) < known.offset;
    const place = known && !hasShrunk ? known : { offset: 0, line: 0 };
    if (follows) this.#places.set(path, place);
    for (const span of readSpanFile(path, onProblem, follows ? place : undefined))
      await this.exportStored(span);
  }
}
