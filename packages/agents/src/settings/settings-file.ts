import { isUtf8 } from 'node:buffer';
import { existsSync, lstatSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { hasText, isObject, UsageError, type JsonObject } from '@thinkspan/helpers';
import { decodeText } from '@thinkspan/helpers/files';
import { parse, printParseErrorCode, type JSONPath, type ParseError } from 'jsonc-parser';
import writeFileAtomic from 'write-file-atomic';
import { repeatedKey, withoutValue, withValue } from './edit-json.js';

const BYTE_ORDER_MARK = '\ufeff';

/** An agent's JSON settings, edited in place so that the rest keeps its text. */
export class SettingsFile {
  readonly path: string;
  readonly #bytes: Buffer;
  readonly #original: string;
  #text: string;

  constructor(path: string) {
    this.path = path;
    this.#bytes = existsSync(path) ? readFileSync(path) : Buffer.alloc(0);
    const text = decodeText(this.#bytes);
    this.#text = this.#original = hasText(text) ? text : '{}\n';
  }

  get values(): JsonObject {
    const errors: ParseError[] = [];
    const values: unknown = parse(this.#text, errors, { allowTrailingComma: true });
    const [first] = errors;
    if (first) {
      throw new UsageError(
        `${this.path} is not valid JSON: ${printParseErrorCode(first.error)} on line ${this.#lineOf(first)}.`,
      );
    }
    if (!isObject(values)) throw new UsageError(`${this.path} does not hold a JSON object.`);
    return values;
  }

  /** Returns the values, or throws where there is a comment or a trailing comma. */
  requireStrict(): JsonObject {
    const { values } = this;
    const errors: ParseError[] = [];
    parse(this.#text, errors, { disallowComments: true });
    const [first] = errors;
    if (!first) return values;
    const cause =
      printParseErrorCode(first.error) === 'InvalidCommentToken'
        ? 'a comment on'
        : 'a trailing comma before the bracket on';
    throw new UsageError(
      `${this.path} has ${cause} line ${this.#lineOf(first)}, so the agent ignores the whole file, hooks included. Take that out.`,
    );
  }

  #lineOf({ offset }: ParseError): string {
    return String(this.#text.slice(0, offset).split('\n').length);
  }

  /** `undefined` removes the value, and an index of -1 appends one. */
  set(path: JSONPath, value: unknown): void {
    const repeated = repeatedKey(this.#text, path);
    if (repeated !== undefined)
      throw new UsageError(
        `${this.path} has "${repeated}" twice, and only the last counts. Make them one. Nothing was changed.`,
      );
    this.#text = value === undefined ? withoutValue(this.#text, path) : withValue(this.#text, path, value);
  }

  /** Returns whether there was anything to write. A link is followed, and the file's mode is kept. */
  save(): boolean {
    if (this.#text === this.#original) return false;
    if (!isUtf8(this.#bytes))
      throw new UsageError(`${this.path} is not UTF-8, so an edit would damage it. It was not changed.`);
    const text = (this.#bytes.toString().startsWith(BYTE_ORDER_MARK) ? BYTE_ORDER_MARK : '') + this.#text;
    mkdirSync(dirname(this.path), { recursive: true });
    // An atomic write would put a file in the place of a link whose target is not there yet.
    const isLooseLink = !existsSync(this.path) && lstatSync(this.path, { throwIfNoEntry: false });
    if (isLooseLink) writeFileSync(this.path, text);
    else writeFileAtomic.sync(this.path, text);
    return true;
  }
}
