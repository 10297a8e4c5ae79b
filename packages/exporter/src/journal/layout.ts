// The journal's folders. docs/journal.md describes them.

import { writeFileSync } from 'node:fs';
import { dirname, join, sep } from 'node:path';
import { asObject, parseJson } from '@thinkspan/helpers';
import { listNames, PRIVATE_FILE, readIfPresent } from '@thinkspan/helpers/files';
import { publicUrl, type Destination } from '../otlp/destination.js';

/** Stands in for a destination's id, for spans that were never meant for one. */
export const LOCAL = 'local';
/** The same, for delivered and refused spans that were stored without their destination. */
export const UNKNOWN = 'unknown';
export const LOSS_LOG = 'lost.log';

const DESTINATION_FILE = 'destination.json';
const DESTINATION_ID = /^[0-9a-f]{16}$/;
const IN_JOURNAL = /\/journal\/v1\/(?:(delivered|refused)\/)?(?:([0-9a-f]{16}|local)\/)?[^/]+$/;

/** A shelf is the three folders that hold one destination's spans: waiting, delivered and refused. */
export class Shelf {
  readonly waiting: string;
  readonly delivered: string;
  readonly refused: string;

  constructor(
    readonly root: string,
    readonly id: string,
  ) {
    const folder = id === UNKNOWN ? '' : id;
    this.waiting = join(root, id);
    this.delivered = join(root, 'delivered', folder);
    this.refused = join(root, 'refused', folder);
  }

  /** Every destination that has anything in the journal. `LOCAL` is not one. */
  static all(root: string): Shelf[] {
    return [...listNames(root).filter((name) => DESTINATION_ID.test(name)), UNKNOWN].map(
      (id) => new Shelf(root, id),
    );
  }

  /** The shelf that a file is on, if it is in a journal. */
  static of(file: string): Shelf | undefined {
    const [, state, id] = IN_JOURNAL.exec(file.replaceAll(sep, '/')) ?? [];
    if (!state && !id) return undefined;
    const root = dirname(state && id ? dirname(dirname(file)) : dirname(file));
    return new Shelf(root, id ?? UNKNOWN);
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
    return asObject(parseJson(readIfPresent(join(this.waiting, DESTINATION_FILE)) ?? ''));
  }
}
