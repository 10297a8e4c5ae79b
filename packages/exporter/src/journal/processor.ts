import { TraceFlags } from '@opentelemetry/api';
import { isOff } from '@thinkspan/core';
import { attempt, counted, messageOf } from '@thinkspan/helpers';
import { modifiedAt } from '@thinkspan/helpers/files';
import { journalRoot, markJournaled, thinkspanHome } from '../home.js';
import { destinationId, type Destination } from '../otlp/destination.js';
import { encodeLine, type EndedSpan } from '../otlp/encode.js';
import type { Retry } from '../otlp/retry.js';
import { Sender } from '../otlp/sender.js';
import { exporterKind, readDestination, readTransport } from '../otlp/settings.js';
import { SegmentSender } from './segment-sender.js';
import { DeliveryLoop } from './delivery-loop.js';
import { ExitTimeout, LONGEST_EXIT_MS } from './exit-timeout.js';
import { LOCAL, DestinationStore } from './layout.js';
import { readLimits, warn } from './limits.js';
import { MemoryQueue } from './memory-queue.js';
import { countSpans, type Segment } from './segments.js';
import { openWriter, type SegmentWriter } from './writer.js';

export interface JournalOptions {
  /** The state folder. The default is `THINKSPAN_HOME`, or the platform's. */
  home?: string;
  /** The OTLP/HTTP endpoint, or `false` to keep spans in the journal only. The default comes from `OTEL_*`. */
  endpoint?: string | false;
  /** Headers to send, besides those of `OTEL_EXPORTER_OTLP_HEADERS`. */
  headers?: Record<string, string>;
}

/** How long spans go to memory after the disk failed, before it is tried again. */
const DISK_RETRY_MS = 30_000;
/** A writer that is still running would have sent a line of this age. */
const LEFT_BEHIND_MS = 5000;
/** The notice at exit counts no more files than this, however long the backend has been down. */
const MAX_COUNTED_SEGMENTS = 200;

/**
 * A span processor that has each span on disk when `end()` returns, and delivers from there in the
 * background. Use it in place of a `BatchSpanProcessor` with an OTLP exporter.
 */
export class JournalSpanProcessor {
  readonly #store: DestinationStore;
  readonly #timeoutMs = readTransport(process.env).timeoutMs;
  readonly #writer: SegmentWriter | undefined;
  readonly #sender: SegmentSender | undefined;
  readonly #memory = new MemoryQueue();
  // Its first pass also delivers what an earlier run left.
  readonly #loop = new DeliveryLoop(() => this.#deliver());
  readonly #warned = new Set<string>();
  #diskRetryAt = 0;
  #flushAtExit = true;
  #isShutDown = false;

  constructor(options: JournalOptions = {}) {
    const { env } = process;
    const destination = chooseDestination(options);
    const store = new DestinationStore(
      journalRoot(options.home ?? thinkspanHome(env)),
      destination ? destinationId(destination) : LOCAL,
    );
    this.#store = store;
    this.#sender = destination && new SegmentSender(store, new Sender(destination, { background: true }));
    if (!isOff(env.THINKSPAN_JOURNAL))
      this.#writer = openWriter(store, store.waiting, readLimits(env), destination);
    process.on('beforeExit', this.#beforeExit).on('exit', this.#reportWaiting);
  }

  /** Whether spans have yet to reach the backend, or were lost on the way. */
  get hasUndelivered(): boolean {
    if (!this.#sender) return false;
    return this.#memory.unsent > 0 || attempt(() => this.#describeWaiting()) !== undefined;
  }

  onStart(): void {
    // Only ended spans are kept.
  }

  onEnd(span: EndedSpan): void {
    if ((span.spanContext().traceFlags & TraceFlags.SAMPLED) === 0) return;
    markJournaled(span);
    if (this.#isShutDown)
      this.#warnOnce(
        'late',
        'a span ended after shutdown(), so it waits in the journal. To send: npx thinkspan flush',
      );
    try {
      this.#keep(encodeLine([span]));
    } catch (error) {
      this.#warnOnce('encode', `a span was lost, because it cannot be written as OTLP: ${messageOf(error)}`);
    }
    this.#flushAtExit = true;
    this.#loop.wake();
  }

  /** Delivers what waits, for as long as the backend answers. It never rejects: the rest stays in the journal. */
  forceFlush(): Promise<void> {
    return this.#flush(this.#sender ? this.#timeoutMs : 0, Infinity);
  }

  async shutdown(): Promise<void> {
    await this.#flushBriefly();
    this.#loop.stop();
    this.#isShutDown = true;
    this.#writer?.close();
    process.off('beforeExit', this.#beforeExit).off('exit', this.#reportWaiting);
    this.#reportWaiting();
  }

  #keep(line: Buffer): void {
    if (this.#writer && performance.now() >= this.#diskRetryAt) {
      try {
        this.#writer.append(line);
        return;
      } catch (error) {
        this.#diskRetryAt = performance.now() + DISK_RETRY_MS;
        const fate = this.#sender ? 'sent from memory, where a crash loses them' : 'lost';
        this.#warnOnce('disk', `cannot write the journal (${messageOf(error)}), so spans are ${fate}.`);
      }
    }
    if (this.#sender && !this.#memory.add(line)) {
      this.#warnOnce('memory', 'DATA LOST: the queue in memory is full, so new spans are dropped.');
    }
  }

  #flush(silenceMs: number, longestMs: number): Promise<void> {
    const started = performance.now();
    return this.#loop.flush(() => {
      const now = performance.now();
      return (
        now - Math.max(started, this.#sender?.answeredAt ?? 0) >= silenceMs || now - started >= longestMs
      );
    });
  }

  /** For an app that is ending, which a backend that hangs must not hold up. */
  async #flushBriefly(): Promise<void> {
    this.#flushAtExit = false;
    const timeout = new ExitTimeout(this.#store.waiting);
    await this.#flush(timeout.milliseconds, LONGEST_EXIT_MS);
    if (this.#sender) timeout.learnFrom(this.#sender);
  }

  async #deliver(): Promise<Retry | undefined> {
    if (this.#writer?.leaveIfDeleted())
      warn('DATA LOST: the journal was deleted while it was being written.');
    attempt(() => this.#writer?.takeBackFrom(this.#store.delivered));
    if (!this.#sender) return undefined;
    const retry = await this.#memory.deliver(this.#sender);
    return (
      retry ??
      this.#sender.deliver(
        this.#writer?.segments() ?? [],
        (segment) => this.#isOwn(segment) || segment.closed,
      )
    );
  }

  #isOwn(segment: Segment): boolean {
    return segment.writer === this.#writer?.id;
  }

  readonly #beforeExit = () => {
    if (this.#flushAtExit) void this.#flushBriefly();
  };

  readonly #reportWaiting = () => {
    if (!this.#sender) return;
    const where = `${this.#sender.url}${this.#loop.failure ? ` (${this.#loop.failure.reason})` : ''}`;
    const lost = this.#memory.unsent;
    if (lost > 0) warn(`DATA LOST: ${counted(lost, 'span')} held only in memory did not reach ${where}.`);
    // A throw would change the app's exit code, and the disk's failure has been reported.
    const waiting = attempt(() => this.#describeWaiting());
    if (waiting) warn(`${waiting} for ${where} waiting in the journal. To send: npx thinkspan flush`);
  };

  #describeWaiting(): string | undefined {
    const segments = this.#writer?.segments() ?? [];
    const count = segments
      .slice(0, MAX_COUNTED_SEGMENTS)
      .filter(
        (each) => this.#isOwn(each) || each.closed || this.#loop.failure !== undefined || isLeftBehind(each),
      )
      .reduce((sum, each) => sum + countSpans(each.path, this.#sender?.cursorOf(each)), 0);
    if (count === 0) return undefined;
    const uncounted = segments.length - MAX_COUNTED_SEGMENTS;
    return `${counted(count, 'span')}${uncounted > 0 ? ` and ${counted(uncounted, 'more file')}` : ''}`;
  }

  #warnOnce(topic: string, message: string): void {
    if (!this.#warned.has(topic)) warn(message);
    this.#warned.add(topic);
  }
}

function isLeftBehind({ path }: Segment): boolean {
  return Math.abs(Date.now() - (modifiedAt(path) ?? 0)) > LEFT_BEHIND_MS;
}

function chooseDestination({ endpoint, headers }: JournalOptions): Destination | undefined {
  if (endpoint === false || (endpoint === undefined && exporterKind(process.env) === 'none')) {
    return undefined;
  }
  try {
    const destination = readDestination(process.env, endpoint);
    return { ...destination, headers: { ...destination.headers, ...headers } };
  } catch (error) {
    warn(
      `${messageOf(error)} Until then, spans go only to the journal. To send those: npx thinkspan export --journal`,
    );
    return undefined;
  }
}
