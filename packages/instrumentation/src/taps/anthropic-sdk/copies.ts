/* eslint-disable @typescript-eslint/no-require-imports -- A bundler follows only a literal require(). */
import { readFileSync } from 'node:fs';
import { createRequire, Module } from 'node:module';
import { resolve, sep } from 'node:path';
import { asObject, attempt } from '@thinkspan/helpers';
import { watchNewResources } from './internals.js';

export type ModuleFormat = 'esm' | 'cjs';

/** One copy of the SDK: its ESM or CommonJS build, in one place. Each function loads a module. */
interface Copy {
  format: ModuleFormat;
  resource: () => unknown;
  messages: () => unknown[];
  /** Node keeps a record of loaded CommonJS modules only. */
  isLoaded?: () => boolean;
}

/** The copies that sit beside Thinkspan, named so that a bundle holds the very same modules. */
const NEIGHBOURS: Copy[] = [
  {
    format: 'esm',
    resource: (): unknown => require('@anthropic-ai/sdk/core/resource.mjs'),
    messages: (): unknown[] => [
      require('@anthropic-ai/sdk/resources/messages/messages.mjs'),
      require('@anthropic-ai/sdk/resources/beta/messages/messages.mjs'),
    ],
  },
  {
    format: 'cjs',
    resource: (): unknown => require('@anthropic-ai/sdk/core/resource.js'),
    messages: (): unknown[] => [
      require('@anthropic-ai/sdk/resources/messages/messages.js'),
      require('@anthropic-ai/sdk/resources/beta/messages/messages.js'),
    ],
  },
];

/** Packages that can bring a copy of their own. */
const DEPENDENTS = ['@anthropic-ai/bedrock-sdk', '@anthropic-ai/vertex-sdk', '@langchain/anthropic'];

/**
 * Passes the `Messages` prototypes of every copy of the SDK within reach to `patch`. Loading a
 * copy costs as much as loading the OpenTelemetry SDK, so one that the app
 * may never use is only watched, through one tiny module, for its first client.
 */
export function reachCopies(appFormat: ModuleFormat, patch: (prototype: object) => void): void {
  for (const copy of [...NEIGHBOURS, ...installedCopies()]) {
    const base = prototypeOf(attempt(copy.resource), 'APIResource');
    if (!base) continue;
    if (copy.format === appFormat || copy.isLoaded?.()) {
      const prototypes = attempt(copy.messages)?.map((module) => prototypeOf(module, 'Messages')) ?? [];
      for (const prototype of prototypes) if (prototype) patch(prototype);
      if (prototypes.length > 0) continue;
    }
    patchFirstClient(base, patch);
  }
}

function patchFirstClient(base: object, patch: (prototype: object) => void): void {
  const seen = new Set<object>();
  watchNewResources(base, (resource) => {
    if ('countTokens' in resource && 'stream' in resource) {
      const prototype = Object.getPrototypeOf(resource) as object;
      patch(prototype);
      seen.add(prototype);
    }
    // The stable and the beta resource.
    return seen.size === 2;
  });
}

/** The copies that the app and its packages resolve, which a linked Thinkspan would not. */
function installedCopies(): Copy[] {
  const fromApp = createRequire(resolve(process.argv[1] ?? 'index.js'));
  const fromDependents = DEPENDENTS.map((name) => attempt(() => createRequire(fromApp.resolve(name))));
  const entries = [fromApp, ...fromDependents].map((from) =>
    attempt(() => from?.resolve('@anthropic-ai/sdk')),
  );
  const suffix = ['', '@anthropic-ai', 'sdk', 'index.js'].join(sep);
  const loaded = Object.keys(fromApp.cache).filter((file) => file.endsWith(suffix));

  return [...new Set([...entries, ...loaded])].flatMap((entry) => {
    if (entry === undefined) return [];
    const requireCjs = createRequire(entry);
    const copy = (format: ModuleFormat, load: (module: string) => unknown): Copy => ({
      format,
      resource: () => load('core/resource'),
      messages: () => ['', 'beta/'].map((api) => load(`resources/${api}messages/messages`)),
      isLoaded: () => format === 'cjs' && resolve(entry, '../client.js') in requireCjs.cache,
    });
    return [
      copy('esm', (module) => requireEsm(resolve(entry, `../${module}.mjs`))),
      copy('cjs', (module): unknown => requireCjs(`./${module}.js`)),
    ];
  });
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
