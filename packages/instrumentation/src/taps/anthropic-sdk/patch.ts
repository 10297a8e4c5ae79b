export type Method = (this: object, ...args: unknown[]) => unknown;

/** Runs around one of the SDK's methods. It must call `invoke` once, and return what that returns. */
export type Around = (resource: object, args: unknown[], invoke: () => unknown) => unknown;

const PATCHED = Symbol.for('thinkspan.patched');

/** Wraps the methods of a prototype, once. This reaches clients that already exist. */
export function patchPrototype(prototype: object, wrappers: Record<string, Around>): void {
  if (Object.hasOwn(prototype, PATCHED)) return;
  Object.defineProperty(prototype, PATCHED, { value: true });
  const methods = prototype as Record<string, Method | undefined>;
  for (const [name, around] of Object.entries(wrappers)) {
    const original = methods[name];
    if (!original) continue;
    methods[name] = function (...args) {
      return around(this, args, () => original.apply(this, args));
    };
  }
}
