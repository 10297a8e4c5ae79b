// The layout of a sealed record, which is a BagIt bag (RFC 8493).

import { createHash } from 'node:crypto';
import { createReadStream } from 'node:fs';
import { pipeline } from 'node:stream/promises';
import * as v from 'valibot';

export const FORMAT = 'evidence/v1';
export const NAMESPACE = 'thinkspan';

export const BAG = {
  declaration: 'bagit.txt',
  info: 'bag-info.txt',
  manifest: 'manifest-sha256.txt',
  tagManifest: 'tagmanifest-sha256.txt',
  signature: 'tagmanifest-sha256.txt.sig',
  spans: 'data/spans.jsonl',
  findings: 'data/findings.json',
  report: 'data/report.html',
  sources: 'data/sources.json',
  logs: 'data/logs',
} as const;

/** An entry of `sources.json`: a file that the spans were read from. */
const SOURCE = v.object({
  path: v.string(),
  /** The agent whose log it is. A file of spans has none. */
  agent: v.optional(v.string()),
  session: v.optional(v.string()),
  /** How much of it was read, after decompression, and the digest of that much. */
  bytes: v.pipe(v.number(), v.safeInteger(), v.minValue(0)),
  sha256: v.string(),
  /** Its agent rewrites it in place, so that growth cannot be told from an edit. */
  rewritten: v.optional(v.boolean()),
  /** Where the bag holds a copy. */
  copy: v.optional(v.string()),
});
export type Source = v.InferOutput<typeof SOURCE>;
export const SOURCES = v.object({ version: v.literal(1), logs: v.array(SOURCE) });

export async function digestOf(path: string): Promise<string> {
  const hash = createHash('sha256');
  await pipeline(createReadStream(path), hash);
  return hash.digest('hex');
}
