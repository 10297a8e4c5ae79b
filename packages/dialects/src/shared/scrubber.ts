import { isObject } from '@thinkspan/helpers';
import { CUT_MARK } from './content-limit.js';

/** Far deeper than real data, and far from the depth at which `JSON.stringify` runs out of stack. */
const MAX_DEPTH = 64;

const OPAQUE_TYPES =
  /^((input_|output_)?(image|audio|video|file|document)(_url)?|computer_screenshot|(redacted_)?thinking|thought|reasoning(\.\w+)?)$/;
const OPAQUE_FIELDS =
  /^(encrypted_|encryptedContent$|thought_?[sS]ignatures?$|inline_?[dD]ata$|reasoningContent$|redactedContent$)/;
const DATA_URL = /^data:[\w.+-]+\/[\w.+-]+;base64,/;

/** Copies a tool's arguments or result, which can nest files, encrypted fields or another model's whole response. */
export class Scrubber {
  /** Something was too deep, or held itself. */
  cut = false;
  readonly #ancestors = new Set<unknown>();

  scrub(value: unknown): unknown {
    if (typeof value === 'string') return DATA_URL.exec(value)?.[0] ?? value;
    if (typeof value === 'bigint') return String(value);
    if (typeof value !== 'object' || value === null) return value;
    if (ArrayBuffer.isView(value)) return { type: 'bytes' };
    if (this.#ancestors.size >= MAX_DEPTH || this.#ancestors.has(value)) {
      this.cut = true;
      return CUT_MARK;
    }
    this.#ancestors.add(value);
    const copy = this.#scrubInside(value);
    this.#ancestors.delete(value);
    return copy;
  }

  #scrubInside(value: object): unknown {
    if (!isObject(value)) return (value as unknown[]).map((item) => this.scrub(item));
    if (typeof value.toJSON === 'function') return this.scrub(Reflect.apply(value.toJSON, value, []));
    if (typeof value.type === 'string' && OPAQUE_TYPES.test(value.type) && holdsBlob(value))
      return { type: value.type };
    // Bedrock gives a file as its format and its source.
    if ('format' in value && isObject(value.source)) return { format: value.format };
    return Object.fromEntries(
      Object.entries(value)
        .filter(([name]) => !OPAQUE_FIELDS.test(name))
        .map(([name, field]) => [name, this.scrub(field)]),
    );
  }
}

/** A directory listing also has entries of the type `file`, and those are plain content. */
function holdsBlob(value: object): boolean {
  return ['source', 'data', 'signature', 'image_url', 'file', 'file_data', 'input_audio'].some(
    (name) => name in value,
  );
}
