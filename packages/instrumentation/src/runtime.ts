import { isOff, readSettings } from '@thinkspan/core';
import { guard, warnOnce } from './guard.js';
import { appRegistry, fallbackProvider, flushProvider, onRegistration } from './otel-globals.js';
import { readMaxWaitMs } from './recorder/deadlines.js';
import { Recorder } from './recorder/recorder.js';
import { reachCopies, type ModuleFormat } from './taps/anthropic-sdk/copies.js';
import { AnthropicSdkTap } from './taps/anthropic-sdk/tap.js';
import { AwsSdkTap } from './taps/aws-sdk.js';
import { FetchTap } from './taps/fetch/tap.js';
import { warnOfMissedCalls } from './taps/missed-calls.js';
import { Ownership } from './taps/ownership.js';

/** The state of Thinkspan in one process. */
export class Runtime {
  readonly disabled = process.env.OTEL_SDK_DISABLED?.trim().toLowerCase() === 'true';
  readonly recorder = new Recorder(readSettings(process.env), readMaxWaitMs(process.env));
  readonly #ownership = new Ownership();
  readonly taps = {
    anthropicSdk: new AnthropicSdkTap(this.recorder, this.#ownership),
    awsSdk: new AwsSdkTap(this.recorder, this.#ownership),
    fetch: new FetchTap(this.recorder, this.#ownership),
  };
  /** Set by `thinkspan/register`, to stop the provider that it started, if it started one. */
  stopPipeline: (() => Promise<void>) | undefined;
  #started = false;
  #tapsGlobalFetch = false;

  /** Taps the global `fetch`, and every copy of Anthropic's SDK within reach. */
  attach(appFormat: ModuleFormat): void {
    if (!this.enable()) return;
    guard(() => {
      if (this.#tapsGlobalFetch || isOff(process.env.THINKSPAN_FETCH)) return;
      this.#tapsGlobalFetch = true;
      globalThis.fetch = this.taps.fetch.wrap(globalThis.fetch);
      warnOfMissedCalls(this.recorder, this.#ownership);
    });
    guard(() => {
      reachCopies(appFormat, this.taps.anthropicSdk.patch.bind(this.taps.anthropicSdk));
    });
  }

  /** Returns whether Thinkspan is now on. */
  enable(): boolean {
    if (this.disabled) return false;
    const { recorder } = this;
    recorder.enabled = true;
    if (this.#started) return true;
    this.#started = true;
    const watchContextManager = () =>
      guard(recorder.otherTracers.watchContextManager.bind(recorder.otherTracers));
    watchContextManager();
    onRegistration(watchContextManager);
    // First in line, so that these spans end before any processor flushes.
    process.prependListener('exit', () => recorder.abandonAll());
    process.prependListener('beforeExit', () => {
      // The pipeline of `thinkspan/register` flushes itself, within its own time limit.
      if (recorder.abandonAll()) void this.#flushAppProvider();
    });
    return true;
  }

  async shutdown(): Promise<void> {
    this.recorder.abandonAll();
    await Promise.all([this.stopPipeline?.().catch(warnNotFlushed), this.#flushAppProvider()]);
  }

  async flush(): Promise<void> {
    await Promise.all([flushProvider(fallbackProvider()).catch(warnNotFlushed), this.#flushAppProvider()]);
  }

  #flushAppProvider(): Promise<void> {
    return flushProvider(this.recorder.provider ?? appRegistry().trace).catch(warnNotFlushed);
  }
}

function warnNotFlushed(error: unknown): void {
  warnOnce('flush', `could not flush spans: ${String(error)}`);
}

// Thinkspan can be loaded twice: by two entry points, by two packages, or once inside a bundle.
// A single runtime keeps that from doubling spans. Raise the number if its interface breaks.
const RUNTIME = Symbol.for('thinkspan.runtime.2');

export function runtime(): Runtime {
  const shared = globalThis as { [RUNTIME]?: Runtime };
  return (shared[RUNTIME] ??= new Runtime());
}
