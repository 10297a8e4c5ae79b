import { readSettings, SUPPORTED_SDK_RANGE } from '@thinkspan/core';
import { guard, warnOnce } from './guard.js';
import { Observer } from './observer.js';
import { flushProvider, registeredProvider } from './otel-globals.js';
import { reachCopies, type ModuleFormat } from './sdk/copies.js';

const DEFAULT_MAX_WAIT_SECONDS = 600;

/** The state of Thinkspan in one process. */
export class Runtime {
  readonly observer: Observer;
  readonly disabled = process.env.OTEL_SDK_DISABLED?.trim().toLowerCase() === 'true';
  /** Set by `thinkspan/register`, to stop the provider that it started, if it started one. */
  stopPipeline: (() => Promise<void>) | undefined;
  #watchesExit = false;

  constructor() {
    const seconds = Number(process.env.THINKSPAN_MAX_WAIT_SECONDS);
    const maxWaitMs = (seconds > 0 ? seconds : DEFAULT_MAX_WAIT_SECONDS) * 1000;
    this.observer = new Observer(readSettings(process.env), maxWaitMs);
  }

  /** Instruments every copy of the SDK within reach. */
  attach(appFormat: ModuleFormat): void {
    if (!this.enable()) return;
    const found = guard(() =>
      reachCopies(appFormat, (prototype) => {
        this.observer.patch(prototype);
      }),
    );
    if (found) return;
    warnOnce(
      'attach',
      `found no @anthropic-ai/sdk ${SUPPORTED_SDK_RANGE} to instrument. Install it, or pass your client to instrument() from 'thinkspan'.`,
    );
  }

  /** Returns whether Thinkspan is now on. */
  enable(): boolean {
    if (this.disabled) return false;
    this.observer.enabled = true;
    if (!this.#watchesExit) {
      this.#watchesExit = true;
      // First in line, so that these spans end before any processor flushes.
      process.prependListener('exit', () => this.observer.deadlines.abandonAll());
      process.prependListener('beforeExit', () => {
        // The pipeline of `thinkspan/register` flushes itself, within its own time limit.
        if (this.observer.deadlines.abandonAll() && !this.stopPipeline) void this.#flush();
      });
    }
    return true;
  }

  async shutdown(): Promise<void> {
    this.observer.deadlines.abandonAll();
    await (this.stopPipeline?.().catch(warnNotFlushed) ?? this.#flush());
  }

  #flush(): Promise<void> {
    return flushProvider(this.observer.provider ?? registeredProvider()).catch(warnNotFlushed);
  }
}

function warnNotFlushed(error: unknown): void {
  warnOnce('flush', `could not flush spans: ${String(error)}`);
}

// Thinkspan can be loaded twice: by two entry points, by two packages, or once inside a bundle.
// A single runtime keeps that from doubling spans. Raise the number if its interface breaks.
const RUNTIME = Symbol.for('thinkspan.runtime.1');

export function runtime(): Runtime {
  const shared = globalThis as { [RUNTIME]?: Runtime };
  return (shared[RUNTIME] ??= new Runtime());
}
