/* eslint-disable @typescript-eslint/no-require-imports -- A bundler follows only a literal require(). */
// Hands the `fetch` of Anthropic's clients to the tap. Other tracers wrap that SDK as it loads,
// so nothing here loads it before the app does, but for one module of a few lines.

import { readFileSync } from 'node:fs';
import { createRequire, Module } from 'node:module';
import { resolve, sep } from 'node:path';
import { asObject, attempt } from '@thinkspan/helpers';
import { guard } from '../guard.js';

type HandOver = (client: object) => unknown;

/** Packages that can bring a copy of their own. */
const DEPENDENTS = ['@anthropic-ai/bedrock-sdk', '@anthropic-ai/vertex-sdk', '@langchain/anthropic'];

const patched = new WeakSet<object>();

/** Reaches each client that is made from now on, and those of a CommonJS copy that is loaded. */
export function reachClients(handOver: HandOver): void {
  const bases: (() => unknown)[] = [
    // Named so that a bundle holds the very same modules.
    () => require('@anthropic-ai/sdk/core/resource.mjs') as unknown,
    () => require('@anthropic-ai/sdk/core/resource.js') as unknown,
  ];
  for (const folder of installedCopies()) {
    const load = createRequire(folder);
    bases.push(
      () => requireEsm(`${folder}core/resource.mjs`),
      () => load('./core/resource.js'),
    );
    patch(prototypeOf(load.cache[`${folder}client.js`]?.exports, 'BaseAnthropic'), handOver);
  }
  for (const base of bases) onFirstClient(prototypeOf(attempt(base), 'APIResource'), handOver);
}

/** For when the SDK is seen to run. Node.js keeps no list of the ES modules that are loaded, so that is the only sign. */
export function reachRunningCopy(handOver: HandOver): void {
  const [folder] = installedCopies();
  if (folder === undefined || `${folder}client.js` in createRequire(folder).cache) return;
  patch(prototypeOf(attempt(requireEsm.bind(undefined, `${folder}client.mjs`)), 'BaseAnthropic'), handOver);
}

function onFirstClient(resource: object | undefined, handOver: HandOver): void {
  if (!resource) return;
  Object.defineProperty(resource, '_client', {
    configurable: true,
    set(this: object, client: object) {
      Reflect.deleteProperty(resource, '_client');
      Reflect.set(this, '_client', client);
      guard(patch.bind(undefined, client, handOver));
    },
  });
}

/** Every request passes `fetchWithTimeout`, which `client` has or inherits. */
function patch(client: object | undefined | null, handOver: HandOver): void {
  if (!client || patched.has(client)) return;
  if (!Object.hasOwn(client, 'fetchWithTimeout')) {
    patch(Reflect.getPrototypeOf(client), handOver);
    return;
  }
  patched.add(client);
  const send = Reflect.get(client, 'fetchWithTimeout') as (...args: unknown[]) => unknown;
  Reflect.set(client, 'fetchWithTimeout', function (this: object, ...args: unknown[]) {
    guard(() => handOver(this));
    return send.apply(this, args);
  });
}

/** The folders of the copies that the app and its packages resolve, which a linked Thinkspan would not. */
function installedCopies(): string[] {
  const fromApp = createRequire(resolve(process.argv[1] ?? 'index.js'));
  const fromDependents = DEPENDENTS.map((name) => attempt(() => createRequire(fromApp.resolve(name))));
  const resolved = [fromApp, ...fromDependents].flatMap(
    (from) => attempt(() => from?.resolve('@anthropic-ai/sdk')) ?? [],
  );
  const entry = ['', '@anthropic-ai', 'sdk', 'index.js'].join(sep);
  const loaded = Object.keys(fromApp.cache).filter((file) => file.endsWith(entry));
  return [...new Set([...resolved, ...loaded])].map((file) => resolve(file, '..') + sep);
}

/**
 * Gets the very module that `import` gives. Loaders such as tsx hook `require`, and would answer
 * with a CommonJS translation that the app never sees, so this enters Node one step below them.
 */
function requireEsm(file: string): unknown {
  const module = new Module(file) as Module & {
    _compile(code: string, file: string, format: 'module'): void;
  };
  module._compile(readFileSync(file, 'utf8'), file, 'module');
  return module.exports;
}

function prototypeOf(module: unknown, className: string): object | undefined {
  const exported = asObject(module)[className];
  return typeof exported === 'function' ? (exported.prototype as object) : undefined;
}
