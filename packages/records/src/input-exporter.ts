import { existsSync } from 'node:fs';
import { LogFile } from '@thinkspan/agents';
import type { SpanExport } from '@thinkspan/exporter';
import { attempt, type Problem } from '@thinkspan/helpers';
import { isLog, kindOf } from './file-kind.js';
import type { Inputs } from './find-inputs.js';
import { SessionExporter, type SessionExportOptions } from './session-exporter.js';
import { spansIn } from './span-file.js';

export interface ExportOptions extends SessionExportOptions {
  /** Whether to export this file of spans. */
  takes: (spanFile: string) => boolean;
  follows: boolean;
}

/** Exports what the inputs hold now, and then whatever is added to them. */
export class InputExporter extends SessionExporter {
  readonly #inputs: Inputs;
  readonly #options: ExportOptions;
  readonly #followed = new Map<string, LogFile>();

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
      const kind = this.#followed.has(path) ? 'spans' : attempt(() => kindOf(path));
      if (kind === 'spans') await this.#exportSpans(path);
      if (isLog(kind)) for (const session of kind.store.changedBy(path)) due.set(session.path, session);
    }
    for (const session of due.values()) await this.export(session, { isFollowed: true });
    await this.flush();
  }

  async #exportSpans(path: string): Promise<void> {
    const { takes, follows } = this.#options;
    if (!takes(path)) return;
    const onProblem = (problem: Problem) => {
      // A journal moves a segment that it has delivered, and a follower then finds it in its new place.
      if (!follows || existsSync(path)) this.#options.onProblem(problem);
    };
    const known = this.#followed.get(path);
    const file = known?.wasRewritten() === false ? known : new LogFile(path, { onProblem, once: !follows });
    if (follows) this.#followed.set(path, file);
    for (const span of spansIn(file)) await this.exportStored(span);
    if (!follows || file.changesInPlace) file.giveUpOnLine();
  }
}
