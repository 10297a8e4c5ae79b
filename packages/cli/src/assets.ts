import { readFileSync } from 'node:fs';
import { join } from 'node:path';

/** Reads a file that is built beside the command. */
export const readAsset = (name: string) => readFileSync(join(import.meta.dirname, name), 'utf8');
