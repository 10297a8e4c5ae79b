import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { hasSamples, SAMPLES } from './files.js';

/** Each folder of sample transcripts, as its name, its path and its expected totals. */
export const TRANSCRIPT_SAMPLES = (hasSamples ? ['awkward', 'current', 'public'] : []).flatMap((group) => {
  const folder = join(SAMPLES, 'claude-code', group);
  const expected = JSON.parse(readFileSync(join(folder, 'expected.json'), 'utf8'));
  return Object.entries(expected).map(([name, totals]) => [`${group}/${name}`, join(folder, name), totals]);
});
