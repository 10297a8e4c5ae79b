import { crc32 } from 'node:zlib';

const MAX_DEPTH = 6;
const MAX_CHILDREN = 32;

/** A number that stands for a value, whatever the order of its fields. It tells loops apart, and keeps no content. */
export function fingerprint(value: unknown, depth = 0): number {
  if (typeof value === 'string') return crc32(value);
  if (typeof value === 'number' || typeof value === 'boolean') return crc32(String(value));
  if (typeof value !== 'object' || value === null || depth >= MAX_DEPTH || ArrayBuffer.isView(value))
    return 0;
  const children: unknown[] = Array.isArray(value) ? value : Object.values(value);
  return children
    .slice(0, MAX_CHILDREN)
    .reduce<number>((sum, child) => sum + fingerprint(child, depth + 1), 0);
}
