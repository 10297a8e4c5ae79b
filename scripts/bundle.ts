// Builds dist/. The workspace packages are private, so they are bundled in; all else stays a dependency.

import { rm, writeFile } from 'node:fs/promises';
import { build, type BuildOptions } from 'esbuild';
import { rollup } from 'rollup';
import { dts } from 'rollup-plugin-dts';
import manifest from '../package.json';

const external = Object.keys({ ...manifest.dependencies, ...manifest.peerDependencies });
const shared: BuildOptions = {
  bundle: true,
  platform: 'node',
  target: 'node20.19',
  outdir: 'dist',
  external,
};

const asModule: BuildOptions = {
  format: 'esm',
  outExtension: { '.js': '.mjs' },
  // Some of the code loads a dependency on first use, with require().
  banner: {
    js: "import { createRequire as makeRequire } from 'node:module'; const require = makeRequire(import.meta.url);",
  },
};

/** Entries that export an API, by their name in dist/. */
const LIBRARIES = { index: 'src/index.ts', 'claude-code': 'packages/logs/src/claude-code/agent-sdk.ts' };

await rm('dist', { recursive: true, force: true });

// The library is CommonJS, because `register` must load the SDK and its pipeline synchronously.
await build({
  ...shared,
  format: 'cjs',
  outExtension: { '.js': '.cjs' },
  entryPoints: {
    ...LIBRARIES,
    'register-core': 'src/register.ts',
    'thinkspan-guard': 'packages/logs/src/claude-code/guard-main.ts',
    'thinkspan-hook': 'packages/logs/src/shared/hook/main.ts',
  },
});

// Split, so that each command loads only the dependencies that it uses.
await build({
  ...shared,
  ...asModule,
  splitting: true,
  entryPoints: {
    cli: 'packages/cli/src/main.ts',
    'audit-worker': 'packages/audit/src/read/session-rows.ts',
    'hook-worker': 'packages/logs/src/shared/hook/worker.ts',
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
  entryPoints: { 'plugin-worker': 'packages/logs/src/shared/hook/worker.ts' },
});

// The audit puts these two into its HTML report.
await build({
  bundle: true,
  minify: true,
  outdir: 'dist',
  entryPoints: ['packages/audit/page/report.ts', 'packages/audit/page/report.css'],
});

const files: Record<string, string> = {
  'register.mjs': "import { register } from './register-core.cjs';\nregister('esm');",
  'register.cjs': "require('./register-core.cjs').register('cjs');",
  'register.d.mts': 'export {};',
  'register.d.cts': 'export {};',
};
for (const [name, input] of Object.entries(LIBRARIES)) {
  files[`${name}.mjs`] = files[`${name}.d.mts`] = `export * from './${name}.cjs';`;
  const types = await rollup({
    input,
    external: (id) => id.startsWith('node:') || external.some((dependency) => id.startsWith(dependency)),
    treeshake: { moduleSideEffects: false },
    plugins: [
      dts({
        respectExternal: true,
        tsconfig: 'tsconfig.base.json',
        compilerOptions: { preserveSymlinks: false },
      }),
    ],
    onwarn: (warning) => {
      throw new Error(warning.message);
    },
  });
  await types.write({ file: `dist/${name}.d.cts` });
}
await Promise.all(Object.entries(files).map(([name, text]) => writeFile(`dist/${name}`, `${text}\n`)));
