// The journal's folders. docs/journal.md describes them.

import { mkdirSync, renameSync, writeFileSync } from 'node:fs';
import { dirname, join, sep } from 'node:path';
import { asObject, attempt } from '@thinkspan/helpers';
import {
  listNames,
  PRIVATE_FILE,
  PRIVATE_FOLDER,
  readIfPresent,
  readJsonIfPresent,
} from '@thinkspan/helpers/files';
import { publicUrl, type Destination } from '../otlp/destination.js';

/** Stands in for a destination's id, for spans that were never meant for one. */
export const LOCAL = 'local';

/** The id for segments that were filed without their destination. */
const UNRECORDED = '0'.repeat(16);
const DESTINATION_FILE = 'destination.json';
const DESTINATION_ID = /^[0-9a-f]{16}$/;
const IN_JOURNAL = /\/journal\/v1\/(?:(delivered|refused)\/)?(?:([0-9a-f]{16}|local)\/)?[^/]+$/;

/** The three folders that hold one destination's spans: waiting, delivered and refused. */
export class DestinationStore {
  readonly waiting: string;
  readonly delivered: string;
  readonly refused: string;

  constructor(
    readonly root: string,
    readonly id: string,
  ) {
    this.waiting = join(root, id);
    this.delivered = join(root, 'delivered', id);
    this.refused = join(root, 'refused', id);
  }

  /** Every destination that has anything in the journal. `LOCAL` is not one. */
  static all(root: string): DestinationStore[] {
    fileUnrecorded(new DestinationStore(root, UNRECORDED));
    return listNames(root)
      .filter((name) => DESTINATION_ID.test(name))
      .map((id) => new DestinationStore(root, id));
  }

  /** The store that a file is in, if it is in a journal. */
  static of(file: string): DestinationStore | undefined {
    const [, state, id] = IN_JOURNAL.exec(file.replaceAll(sep, '/')) ?? [];
    if (!state && !id) return undefined;
    const root = dirname(state && id ? dirname(dirname(file)) : dirname(file));
    return new DestinationStore(root, id ?? UNRECORDED);
  }

  get folders(): string[] {
    return [this.waiting, this.delivered, this.refused];
  }

  /** Where these spans are going, without any credentials. */
  get destination(): Destination | undefined {
    const { url, protocol } = this.#description;
    if (typeof url !== 'string' || !URL.canParse(url)) return undefined;
    return { url, protocol: protocol === 'http/protobuf' ? protocol : 'http/json', headers: {} };
  }

  get name(): string {
    return this.destination?.url ?? 'a destination that was not recorded';
  }

  /** The retention of the app that last wrote here. */
  get retentionMs(): number | undefined {
    return Number(this.#description.retentionMs) || undefined;
  }

  describe(destination: Destination, retentionMs: number): void {
    const path = join(this.waiting, DESTINATION_FILE);
    const text = JSON.stringify({ url: publicUrl(destination), protocol: destination.protocol, retentionMs });
    // Writing empties the file first, which on a full disk would lose what it said.
    if (readIfPresent(path) !== text) writeFileSync(path, text, PRIVATE_FILE);
  }

  get #description() {
    return asObject(readJsonIfPresent(join(this.waiting, DESTINATION_FILE)));
  }
}

/** Moves segments that lie directly in `delivered/` and `refused/`, as 0.1 left them, into a store of their own. */
function fileUnrecorded(store: DestinationStore): void {
  for (const folder of [store.delivered, store.refused])
    // Each cursor goes before its segment, so that a move which is cut short repeats no span.
    for (const name of listNames(dirname(folder))
      .filter((each) => /\.jsonl(\.sent)?$/.test(each))
      .reverse())
      // Another process can be first, and a journal can be read-only.
      attempt(() => {
        for (const each of [store.waiting, folder]) mkdirSync(each, PRIVATE_FOLDER);
        renameSync(join(dirname(folder), name), join(folder, name));
      });
}
