import { createHash, type Hash } from 'node:crypto';
import type { ByteSource } from './lines.js';
import { contentFrom } from './zstd.js';

const KEPT_STATES = 16;
const chunk = Buffer.allocUnsafe(256 * 1024);

interface State {
  bytes: number;
  hash: Hash;
}

/** Gives the SHA-256 of a file's first bytes, decompressed if it is zstd. Each call goes on from an earlier one. */
export class PrefixDigests {
  readonly #path: string;
  #states: State[] = [];
  #source: { read: ByteSource; at: number } | undefined;

  constructor(path: string) {
    this.#path = path;
  }

  /** Returns fewer `bytes` than were asked for if the file is shorter. */
  upTo(length: number, onBytes?: (bytes: Buffer) => void): { bytes: number; digest: string } {
    this.#states = this.#states.filter(({ bytes }) => bytes <= length).slice(-KEPT_STATES);
    const start = this.#states.at(-1)?.bytes ?? 0;
    const hash = this.#states.at(-1)?.hash.copy() ?? createHash('sha256');
    if (this.#source?.at !== start) this.#source = { read: contentFrom(this.#path, start), at: start };
    const source = this.#source;
    while (source.at < length) {
      const count = source.read(chunk.subarray(0, length - source.at));
      if (count === 0) break;
      source.at += count;
      hash.update(chunk.subarray(0, count));
      onBytes?.(chunk.subarray(0, count));
    }
    this.#states.push({ bytes: source.at, hash: hash.copy() });
    return { bytes: source.at, digest: hash.digest('hex') };
  }
}
