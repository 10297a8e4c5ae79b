import { AsyncLocalStorage } from 'node:async_hooks';
import { createContextKey, type ContextManager } from '@opentelemetry/api';
import type { Dialect } from '@thinkspan/dialects';
import { activeContextManager } from '../otel-globals.js';

const OWNED_API = createContextKey('thinkspan.owned_api');

/**
 * Keeps one call from being recorded by each tap that it passes through. The mark travels in OpenTelemetry's
 * context where it can, because on Node.js 20 a second `AsyncLocalStorage` slows every promise of the app.
 */
export class Ownership {
  /** For an app with no context manager, or with one that may not follow promises. It costs nothing until used. */
  readonly #api = new AsyncLocalStorage<string>();
  #carrier: ContextManager | undefined;

  /** Runs the sending of a call that the caller has dealt with. */
  during<Result>({ api }: Dialect, send: () => Result): Result {
    const manager = activeContextManager();
    if (!manager || !('_asyncLocalStorage' in manager)) return this.#api.run(api, send);
    if (manager !== this.#carrier) keepMark((this.#carrier = manager));
    return manager.with(manager.active().setValue(OWNED_API, api), send);
  }

  /** A call in another dialect, as from a middleware that asks a second model, is a call of its own. */
  isTaken({ api }: Dialect): boolean {
    return (this.#carrier?.active().getValue(OWNED_API) ?? this.#api.getStore()) === api;
  }
}

/** Code between two taps can enter a context of its own, such as the root. The call is still the same one. */
function keepMark(manager: ContextManager): void {
  const enter = manager.with.bind(manager);
  manager.with = ((context, ...rest) => {
    const api = manager.active().getValue(OWNED_API);
    const lacksMark = api !== undefined && context.getValue(OWNED_API) === undefined;
    return enter(lacksMark ? context.setValue(OWNED_API, api) : context, ...rest);
  }) satisfies ContextManager['with'];
}
