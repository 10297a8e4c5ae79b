import { existsSync, mkdirSync, readFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { hasText, isObject, UsageError, type JsonObject } from '@thinkspan/helpers';
import { decodeText } from '@thinkspan/helpers/files';
import { applyEdits, modify, parse, printParseErrorCode, type JSONPath, type ParseError } from 'jsonc-parser';
import writeFileAtomic from 'write-file-atomic';

/** An agent's JSON settings, edited in place so that the rest keeps its text. */
export class SettingsFile {
  readonly path: string;
  readonly #original: string;
  #text: string;

  constructor(path: string) {
    this.path = path;
    const text = existsSync(this.path) ? decodeText(readFileSync(this.path)) : '';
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
    const indent = /^[ \t]+/m.exec(this.#original)?.[0] ?? '  ';
    const formattingOptions = { insertSpaces: !indent.includes('\t'), tabSize: indent.length };
    this.#text = applyEdits(this.#text, modify(this.#text, path, value, { formattingOptions }));
  }

  /** Returns whether there was anything to write. A link is followed, and the file's mode is kept. */
  save(): boolean {
    if (this.#text === this.#original) return false;
    mkdirSync(dirname(this.path), { recursive: true });
    writeFileAtomic.sync(this.path, this.#text);
    return true;
  }
}
