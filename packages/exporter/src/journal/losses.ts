// A hook's warnings reach nobody, so each loss is also written down for `doctor`.

import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import { PRIVATE_FILE, readIfPresent } from '@thinkspan/helpers/files';

const LOSS_LOG = 'lost.log';

/** Undelivered spans that were deleted to keep the limits, and lines that were damaged on the disk. */
export interface Losses {
  limits: number;
  damage: number;
}

export function noteLoss(root: string, count: number, cause: keyof Losses): void {
  appendFileSync(
    join(root, LOSS_LOG),
    `${new Date().toISOString()} ${String(count)} ${cause}\n`,
    PRIVATE_FILE,
  );
}

export function readLosses(root: string): Losses {
  const losses = { limits: 0, damage: 0 };
  for (const line of (readIfPresent(join(root, LOSS_LOG)) ?? '').split('\n')) {
    const [, count, cause] = line.split(' ');
    losses[cause === 'damage' ? cause : 'limits'] += Number(count) || 0;
  }
  return losses;
}
