// Builds the code in dist/. The workspace packages are private, so they are bundled in. So are unbash,
// which the plugin's guard needs without node_modules, and jsonc-parser. All else stays a dependency.

import { rm, writeFile } from 'node:fs/promises';
import { listNames } from '@thinkspan/helpers/files';
import { build, type BuildOptions } from 'esbuild';
import { EXTERNAL, LIBRARIES } from './entries.js';

const shared: BuildOptions = {
  bundle: true,
  platform: 'node',
  target: 'node20.19',
  outdir: 'dist',
  external: EXTERNAL,
  // Its main file is UMD, which breaks in any bundle, an app's included.
  alias: { 'jsonc-parser': 'jsonc-parser/lib/esm/main.js' },
};

const asModule: BuildOptions = {
  format: 'esm',
  outExtension: { '.js': '.mjs' },
  // Some of the code loads a dependency on first use, with require().
  banner: {
    js: "import { createRequire as makeRequire } from 'node:module'; const require = makeRequire(import.meta.url);",
  },
};

for (const name of listNames('dist')) if (!name.includes('.d.')) await rm(`dist/${name}`);

// The library is CommonJS, because `register` must load its pipeline synchronously.
await build({
  ...shared,
  format: 'cjs',
  outExtension: { '.js': '.cjs' },
  entryPoints: {
    ...LIBRARIES,
    register: 'src/register.ts',
    'thinkspan-hook': 'packages/hook/src/main.ts',
  },
});

// The plugin has no node_modules, and an agent waits for the guard before each call.
await build({
  ...shared,
  format: 'cjs',
  outExtension: { '.js': '.cjs' },
  external: [],
  minify: true,
  legalComments: 'eof',
  entryPoints: { 'thinkspan-guard': 'packages/hook/src/guard-main.ts' },
});

// Split, so that each command loads only the dependencies that it uses.
await build({
  ...shared,
  ...asModule,
  splitting: true,
  entryPoints: {
    cli: 'packages/cli/src/main.ts',
    'audit-worker': 'packages/audit/src/read/session-rows.ts',
    'hook-worker': 'packages/hook/src/worker.ts',
  },
});

// The plugin has no node_modules, so its worker holds its dependencies.
await build({
  ...shared,
  ...asModule,
  external: [],
  mainFields: ['module', 'main'],
  legalComments: 'eof',
  define: { __filename: 'import.meta.filename' },
  entryPoints: { 'plugin-worker': 'packages/hook/src/worker.ts' },
});

// The audit puts these two into its HTML report.
await build({
  bundle: true,
  minify: true,
  outdir: 'dist',
  entryPoints: ['packages/audit/page/report.ts', 'packages/audit/page/report.css'],
});

const files: Record<string, string> = { 'register.mjs': "import './register.cjs';" };
for (const name of Object.keys(LIBRARIES)) files[`${name}.mjs`] = `export * from './${name}.cjs';`;
await Promise.all(Object.entries(files).map(([name, text]) => writeFile(`dist/${name}`, `${text}\n`)));
