// OpenTelemetry's packages are CommonJS, and call require() for Node's built-in modules. In an ESM
// bundle esbuild passes such a call to a global `require`, and throws at start-up if there is none.
try {
  // eslint-disable-next-line @typescript-eslint/no-require-imports -- This is the call under test.
  require('node:os');
} catch {
  Object.assign(globalThis, { require: (name: string) => process.getBuiltinModule(name) ?? missing(name) });
}

function missing(name: string): never {
  throw new Error(`Cannot find module '${name}'`);
}

export {};
