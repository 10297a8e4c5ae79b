import type { ReadableSpan } from '@opentelemetry/sdk-trace';
import { IdSet } from '@thinkspan/helpers';

export interface Written {
  written: number;
  /** Spans that another export wrote meanwhile. */
  skipped: number;
}

export const idOf = (span: ReadableSpan) => span.spanContext().spanId;

/** Where an export goes, which knows the spans that it already has. */
export interface Target {
  has(spanId: string): boolean;
  /** Whether a hook has this span in its journal, and has yet to deliver it there. */
  awaits?(spanId: string): boolean;
  /** It rejects if it has to give up. */
  write(spans: ReadableSpan[]): Promise<Written>;
}

const BATCH_SPANS = 500;

/** Batches the spans that a target lacks. The caller awaits each batch, so a slow target slows it down. */
export class SpanExport {
  written = 0;
  /** Spans that the target had from an earlier run. */
  skipped = 0;

  readonly #target: Target;
  readonly #onBatch: () => void;
  readonly #seen = new IdSet();
  #batch: ReadableSpan[] = [];

  constructor(target: Target, onBatch: () => void = () => undefined) {
    this.#target = target;
    this.#onBatch = onBatch;
  }

  has(spanId: string): boolean {
    return this.#target.has(spanId);
  }

  /** Whether to `add` this span. It is true at most once for an id. */
  wants(spanId: string): boolean {
    if (!this.#seen.add(spanId)) return false;
    const known = this.#target.has(spanId);
    if (known) this.skipped++;
    return !known;
  }

  /** Returns whether the batch is full, and `flush` is due. */
  add(span: ReadableSpan): boolean {
    return this.#batch.push(span) >= BATCH_SPANS;
  }

  async flush(): Promise<void> {
    const batch = this.#batch;
    if (batch.length === 0) return;
    this.#batch = [];
    const { written, skipped } = await this.#target.write(batch);
    this.written += written;
    this.skipped += skipped;
    this.#onBatch();
  }
}
