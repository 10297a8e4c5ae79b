import { appendFileSync, mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join, posix, relative, sep } from 'node:path';
import { messageOf, UsageError, type OnProblem } from '@thinkspan/helpers';
import { PrefixDigests } from '@thinkspan/helpers/digests';
import { PRIVATE_FILE, PRIVATE_FOLDER } from '@thinkspan/helpers/files';
import { BAG, type Source } from '../bag.js';

export interface SourceOptions {
  withLogs: boolean;
  /** How a path is written in the bag. */
  showPath: (path: string) => string;
  onProblem: OnProblem;
}

/** The files that a bag's spans come from. Each is fixed at one length before it is read. */
export class SourceList {
  readonly sources: Source[] = [];
  readonly lengths = new Map<string, number>();

  readonly #folder: string;
  readonly #root: string;
  readonly #options: SourceOptions;
  readonly #digests = new Map<string, string>();
  readonly #copies = new Set<string>();

  constructor(folder: string, paths: string[], options: SourceOptions) {
    this.#folder = folder;
    this.#root = commonFolder(paths);
    this.#options = options;
  }

  fix(path: string): void {
    try {
      const { bytes, digest } = new PrefixDigests(path).upTo(Infinity);
      this.lengths.set(path, bytes);
      this.#digests.set(path, digest);
    } catch (error) {
      this.lengths.set(path, 0);
      this.#options.onProblem({ path, reason: messageOf(error) });
    }
  }

  /** Lists a file that has been read, once it is known not to have changed meanwhile. */
  add(path: string, facts: Pick<Source, 'agent' | 'session' | 'rewritten'> = {}): void {
    const [bytes = 0, sha256] = [this.lengths.get(path), this.#digests.get(path)];
    if (sha256 === undefined) return;
    const copy = this.#options.withLogs ? this.#startCopy(path) : undefined;
    const { digest } = new PrefixDigests(path).upTo(bytes, (some) => {
      if (copy) appendFileSync(join(this.#folder, copy), some);
    });
    if (digest !== sha256)
      throw new UsageError(
        `${path} was rewritten while it was being sealed. Nothing was written. Try again.`,
      );
    this.sources.push({ path: this.#options.showPath(path), ...facts, bytes, sha256, copy });
  }

  /** The name keeps to characters that every manifest reader and file system takes as they are. */
  #startCopy(path: string): string {
    const plain = relative(this.#root, path)
      .replace(/\.zst$/i, '')
      .split(sep)
      .map((part) => part.replace(/[^\w.@+=-]/g, '_'));
    let name = posix.join(BAG.logs, ...plain);
    for (let count = 2; this.#copies.has(name.toLowerCase()); count++)
      name = posix.join(BAG.logs, `~${String(count)}`, ...plain);
    this.#copies.add(name.toLowerCase());
    mkdirSync(dirname(join(this.#folder, name)), PRIVATE_FOLDER);
    writeFileSync(join(this.#folder, name), '', { ...PRIVATE_FILE, flag: 'wx' });
    return name;
  }
}

function commonFolder(paths: string[]): string {
  let folder = dirname(paths[0] ?? '');
  for (const path of paths)
    while (!path.startsWith(join(folder, sep)) && folder !== dirname(folder)) folder = dirname(folder);
  return folder;
}
