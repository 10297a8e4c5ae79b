import { existsSync, mkdirSync, mkdtempSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';

export const ROOT = resolve(import.meta.dirname, '../..');

/** Outside data for the conformance tests, which sits beside the checkout where there is any. */
export const SAMPLES = resolve(ROOT, '../shared/samples');
export const hasSamples = existsSync(SAMPLES);
export const NO_SAMPLES = 'the outside samples are not beside this checkout';

/** A new folder in the test file's temporary home, which is removed with it. */
export function scratch() {
  return mkdtempSync(join(process.env.HOME, 'scratch-'));
}

export function writeFiles(folder, files) {
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
  }
  return folder;
}
