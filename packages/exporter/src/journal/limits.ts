import type { Environment } from '@thinkspan/core';
import { printable } from '@thinkspan/helpers';

const MIB = 1024 * 1024;
const DAY_MS = 86_400_000;
const DEFAULT_RETENTION_DAYS = 30;
export const DEFAULT_RETENTION_MS = DEFAULT_RETENTION_DAYS * DAY_MS;

export interface JournalLimits {
  maxBytes: number;
  retentionMs: number;
}

export function warn(message: string): void {
  console.warn(`thinkspan: ${printable(message)}`);
}

export function readLimits(env: Environment): JournalLimits {
  const read = (name: string, fallback: number) => {
    const text = env[name]?.trim();
    if (!text) return fallback;
    if (Number(text) > 0) return Number(text);
    warn(`${name} must be a number above zero, so ${String(fallback)} is used.`);
    return fallback;
  };
  return {
    maxBytes: read('THINKSPAN_JOURNAL_MAX_MB', 1024) * MIB,
    retentionMs: read('THINKSPAN_JOURNAL_RETENTION_DAYS', DEFAULT_RETENTION_DAYS) * DAY_MS,
  };
}

/** The cap is kept by removing whole segments, so a segment must be a small part of it. */
export function segmentBytes({ maxBytes }: JournalLimits): number {
  return Math.min(8 * MIB, maxBytes / 16);
}
