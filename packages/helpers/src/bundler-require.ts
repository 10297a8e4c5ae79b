/**
 * OpenTelemetry's packages are CommonJS, and call require() for Node's built-in modules. In an ESM bundle esbuild
 * passes such a call to a global `require`, and throws if there is none. So there is one, only while `load` runs.
 */
export function withRequire<Loaded>(load: () => Loaded): Loaded {
  const takeBack = lendRequire();
  try {
    return load();
  } finally {
    takeBack();
  }
}

/** For modules that load before any function can run. Returns what undoes it. */
export function lendRequire(): () => void {
  try {
    // eslint-disable-next-line @typescript-eslint/no-require-imports -- This is the call under test.
    require('node:os');
    return () => undefined;
  } catch {
    Object.assign(globalThis, { require: (name: string) => process.getBuiltinModule(name) ?? missing(name) });
    return () => void Reflect.deleteProperty(globalThis, 'require');
  }
}

function missing(name: string): never {
  throw new Error(`Cannot find module '${name}'`);
}
