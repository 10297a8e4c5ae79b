import { appendFileSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { counted } from '@thinkspan/helpers';
import { listNames, PRIVATE_FILE } from '@thinkspan/helpers/files';
import type { JournalLimits, Warn } from './limits.js';
import {
  countSpans,
  DELIVERED_FOLDER,
  listSegments,
  LOSS_LOG,
  readCursor,
  removeCursor,
} from './segments.js';

/** Removes expired segments, and then the oldest until the journal is under its cap, delivered first. */
export function prune(root: string, { maxBytes, retentionMs }: JournalLimits, warn: Warn): void {
  const segments = listNames(root)
    .flatMap((folder) =>
      listSegments(join(root, folder)).flatMap((segment) => {
        const stats = statSync(segment.path, { throwIfNoEntry: false });
        if (!stats) return [];
        const archived = folder === DELIVERED_FOLDER;
        const delivered = archived || readCursor(segment.path) >= stats.size;
        return [{ ...segment, closed: archived || segment.closed, delivered, stats }];
      }),
    )
    .sort((left, right) => Number(right.delivered) - Number(left.delivered) || left.started - right.started);

  let bytes = segments.reduce((sum, { stats }) => sum + stats.size, 0);
  let lost = 0;
  for (const { path, closed, delivered, stats } of segments) {
    const expired = delivered && Date.now() - stats.mtimeMs > retentionMs;
    if (!closed || !(expired || bytes > maxBytes)) continue;
    if (!delivered) lost += countSpans(path);
    rmSync(path, { force: true });
    removeCursor(path);
    bytes -= stats.size;
  }

  if (lost === 0) return;
  warn(
    `DATA LOST: the journal reached its cap, so ${counted(lost, 'undelivered span')} had to be deleted. Deliver sooner, or raise THINKSPAN_JOURNAL_MAX_MB.`,
  );
  appendFileSync(join(root, LOSS_LOG), `${new Date().toISOString()} ${String(lost)}\n`, PRIVATE_FILE);
}
