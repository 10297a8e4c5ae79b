import { AsyncLocalStorage } from 'node:async_hooks';
import type { Dialect } from '@thinkspan/dialects';

/** Keeps one call from being recorded by each tap that it passes through. */
export class Ownership {
  // OpenTelemetry's context will not do, since an app can have a provider and no context manager.
  readonly #api = new AsyncLocalStorage<string>();

  /** Runs the sending of a call that the caller has dealt with. */
  during<Result>(dialect: Dialect, send: () => Result): Result {
    return this.#api.run(dialect.api, send);
  }

  /** A call in another dialect, as from a middleware that asks a second model, is a call of its own. */
  isTaken(dialect: Dialect): boolean {
    return this.#api.getStore() === dialect.api;
  }
}
