import { existsSync, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { SUPPORTED_SDK_RANGE } from '@thinkspan/core';
import { asObject, asString, parseJson } from '@thinkspan/helpers';
import satisfies from 'semver/functions/satisfies.js';
import type { Check } from './check.js';

const SDK = '@anthropic-ai/sdk';

export const checkSdk: Check = (_env, cwd) => {
  // The SDK does not export its manifest, so it is looked for along Node's own search path.
  const folders = createRequire(join(cwd, 'index.js')).resolve.paths(SDK) ?? [];
  const manifest = folders.map((folder) => join(folder, SDK, 'package.json')).find(existsSync);
  if (!manifest)
    return [
      { status: 'note', finding: `${SDK} is not installed in this folder. Only your own apps need it.` },
    ];
  const version =
    asString(asObject(parseJson(readFileSync(manifest, 'utf8'))).version) ?? 'of an unknown version';
  return satisfies(version, SUPPORTED_SDK_RANGE, { includePrerelease: true })
    ? [{ status: 'ok', finding: `${SDK} ${version} is supported.` }]
    : [
        {
          status: 'fail',
          finding: `${SDK} ${version} is not supported.`,
          advice: `Install a version in ${SUPPORTED_SDK_RANGE}.`,
        },
      ];
};
