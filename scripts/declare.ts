// Builds the types in dist/. That takes far longer than the code, and `npm start` does without them.

import { writeFile } from 'node:fs/promises';
import { rollup } from 'rollup';
import { dts } from 'rollup-plugin-dts';
import { EXTERNAL, LIBRARIES } from './entries.js';

for (const [name, input] of Object.entries(LIBRARIES)) {
  const types = await rollup({
    input,
    external: (id) => id.startsWith('node:') || EXTERNAL.some((dependency) => id.startsWith(dependency)),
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
  await writeFile(`dist/${name}.d.mts`, `export * from './${name}.cjs';\n`);
}
for (const ending of ['mts', 'cts']) await writeFile(`dist/register.d.${ending}`, 'export {};\n');
