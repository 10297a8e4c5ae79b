import { appendFileSync, existsSync } from 'node:fs';
import { IdSet } from '@thinkspan/helpers';
import { PRIVATE_FILE, readLines } from '@thinkspan/helpers/files';

/** A file of span ids, one to a line, that several processes append to. */
export class Ledger {
  readonly #path: string;
  readonly #ids = new IdSet();
  #offset = 0;

  constructor(path: string) {
    this.#path = path;
    this.catchUp();
  }

  has(id: string): boolean {
    return this.#ids.has(id);
  }

  add(ids: string[]): void {
    const fresh = ids.filter((id) => this.#ids.add(id));
    // The leading line feed ends any line that a killed run left torn.
    if (fresh.length > 0) appendFileSync(this.#path, `\n${fresh.join('\n')}\n`, PRIVATE_FILE);
  }

  /** Reads what others have added. */
  catchUp(): void {
    if (!existsSync(this.#path)) return;
    for (const { bytes, end, terminated } of readLines(this.#path, this.#offset)) {
      if (!terminated) break;
      if (bytes) this.#ids.add(bytes.toString('latin1'));
      this.#offset = end;
    }
  }
}
