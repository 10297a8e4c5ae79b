import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { TraceFlags } from '@opentelemetry/api';
import type { ReadableSpan } from '@opentelemetry/sdk-trace';
import { isOff } from '@thinkspan/core';
import { counted, messageOf, printable } from '@thinkspan/helpers';
import { PRIVATE_FILE } from '@thinkspan/helpers/files';
import { journalRoot, thinkspanHome } from '../home.js';
import { destinationId, publicUrl, readDestination, type Destination } from '../otlp/destination.js';
import { encodeLine } from '../otlp/encode.js';
import { Sender, type Retry } from '../otlp/sender.js';
import { Courier } from './courier.js';
import { DeliveryLoop } from './delivery-loop.js';
import { readLimits, segmentBytes } from './limits.js';
import { MemoryQueue } from './memory-queue.js';
import { prune } from './retention.js';
import { countSpans, DESTINATION_FILE, listSegments, LOCAL_FOLDER, type Segment } from './segments.js';
import { SegmentWriter } from './writer.js';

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

/**
 * A span processor that has each span on disk when `end()` returns, and delivers from there in the
 * background. Use it in place of a `BatchSpanProcessor` with an OTLP exporter.
 */
export class JournalSpanProcessor {
  readonly #folder: string;
  readonly #destination: Destination | undefined;
  readonly #writer: SegmentWriter | undefined;
  readonly #courier: Courier | undefined;
  readonly #memory = new MemoryQueue();
  readonly #loop = new DeliveryLoop(
    () => this.#deliver(),
    () => this.#courier?.lastProgress ?? 0,
  );
  readonly #warned = new Set<string>();
  #diskRetryAt = 0;
  #flushAtExit = true;

  constructor(options: JournalOptions = {}) {
    const { env } = process;
    const root = journalRoot(options.home ?? thinkspanHome(env));
    const limits = readLimits(env, warn);
    const destination = chooseDestination(options);
    const folderName = destination ? destinationId(destination) : LOCAL_FOLDER;
    this.#destination = destination;
    this.#folder = join(root, folderName);
    this.#courier =
      destination && new Courier(root, folderName, new Sender(destination, { background: true }), warn);
    if (!isOff(env.THINKSPAN_JOURNAL)) {
      this.#writer = new SegmentWriter(this.#folder, segmentBytes(limits), () => {
        prune(root, limits, warn);
        this.#describeDestination();
      });
    }

    process.on('beforeExit', this.#beforeExit).on('exit', this.#reportWaiting);
    // An earlier run may have left spans.
    this.#loop.wake();
  }

  onStart(): void {
    // Only ended spans are kept.
  }

  onEnd(span: ReadableSpan): void {
    if ((span.spanContext().traceFlags & TraceFlags.SAMPLED) === 0) return;
    try {
      this.#keep(encodeLine([span]));
    } catch (error) {
      this.#warnOnce('encode', `a span was lost, because it cannot be written as OTLP: ${messageOf(error)}`);
    }
    this.#flushAtExit = true;
    this.#loop.wake();
  }

  /** Delivers what waits. It never rejects: what the backend does not take stays in the journal. */
  forceFlush(): Promise<void> {
    this.#flushAtExit = false;
    return this.#loop.flush();
  }

  async shutdown(): Promise<void> {
    await this.forceFlush();
    this.#loop.stop();
    this.#writer?.close();
    process.off('beforeExit', this.#beforeExit).off('exit', this.#reportWaiting);
    this.#reportWaiting();
  }

  #keep(line: Uint8Array): void {
    if (this.#writer && Date.now() >= this.#diskRetryAt) {
      try {
        this.#writer.append(line);
        return;
      } catch (error) {
        this.#diskRetryAt = Date.now() + DISK_RETRY_MS;
        const fate = this.#courier ? 'sent from memory, where a crash loses them' : 'lost';
        this.#warnOnce('disk', `cannot write the journal (${messageOf(error)}), so spans are ${fate}.`);
      }
    }
    if (this.#courier && !this.#memory.add(line)) {
      this.#warnOnce('memory', 'DATA LOST: the queue in memory is full, so new spans are dropped.');
    }
  }

  /** Tells `thinkspan flush` where this folder's spans are going. Credentials stay out of it. */
  #describeDestination(): void {
    if (!this.#destination) return;
    const description = { url: publicUrl(this.#destination), protocol: this.#destination.protocol };
    writeFileSync(join(this.#folder, DESTINATION_FILE), JSON.stringify(description), PRIVATE_FILE);
  }

  async #deliver(): Promise<Retry | undefined> {
    if (this.#writer?.leaveIfDeleted())
      warn('DATA LOST: the journal was deleted while it was being written.');
    if (!this.#courier) return undefined;
    const retry = await this.#memory.deliver(this.#courier);
    return retry ?? (this.#writer && (await this.#courier.deliver(this.#isOurs)));
  }

  /** A segment that another process still writes is that process's to deliver. */
  readonly #isOurs = (segment: Segment) => segment.closed || segment.writer === this.#writer?.id;

  readonly #beforeExit = () => {
    if (this.#flushAtExit) void this.forceFlush();
  };

  readonly #reportWaiting = () => {
    if (!this.#destination) return;
    const where = `${publicUrl(this.#destination)}${this.#loop.failure ? ` (${this.#loop.failure.reason})` : ''}`;
    const lost = this.#memory.length + this.#memory.dropped;
    if (lost > 0) warn(`DATA LOST: ${counted(lost, 'span')} held only in memory did not reach ${where}.`);
    const waiting = this.#countWaiting();
    if (waiting > 0)
      warn(`${counted(waiting, 'span')} for ${where} waiting in the journal. To send: npx thinkspan flush`);
  };

  #countWaiting(): number {
    try {
      const segments = this.#writer ? listSegments(this.#folder).filter(this.#isOurs) : [];
      return segments.reduce((sum, each) => sum + countSpans(each.path, this.#courier?.cursorOf(each)), 0);
    } catch {
      // A throw would change the app's exit code, and the disk's failure has been reported.
      return 0;
    }
  }

  #warnOnce(topic: string, message: string): void {
    if (!this.#warned.has(topic)) warn(message);
    this.#warned.add(topic);
  }
}

function chooseDestination({ endpoint, headers }: JournalOptions): Destination | undefined {
  if (endpoint === false || (endpoint === undefined && process.env.OTEL_TRACES_EXPORTER?.trim() === 'none')) {
    return undefined;
  }
  try {
    const destination = readDestination(process.env, endpoint);
    return { ...destination, headers: { ...destination.headers, ...headers } };
  } catch (error) {
    warn(`${messageOf(error)} Until then, spans go only to the journal.`);
    return undefined;
  }
}

function warn(message: string): void {
  console.warn(`thinkspan: ${printable(message)}`);
}
