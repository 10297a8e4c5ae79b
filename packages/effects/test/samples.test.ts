// The commands in these files are data. They are parsed, and never run.

import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { hasSamples, SAMPLES } from '../../../test/support/files.js';
import { judge, judgeCommand, linesOf } from './judge.js';

const read = (name) =>
  linesOf(readFileSync(join(SAMPLES, 'commands', name), 'utf8')).map((line) => JSON.parse(line));

describe.skipIf(!hasSamples)('the samples (skipped without ../shared/samples)', () => {
  test('each labelled call gets its effect', () => {
    expect(
      read('effects.jsonl').filter(({ tool, input, effect }) => judge(tool, input).effect !== effect),
    ).toEqual([]);
  });

  test('of the real commands that only look, at least 85% are read or fetch', () => {
    const looking = read('real.jsonl').filter(({ label }) => label === 'READONLY');
    const known = looking.filter(({ command }) => ['read', 'fetch'].includes(judgeCommand(command).effect));
    expect(known.length / looking.length).toBeGreaterThanOrEqual(0.85);
  });
});
