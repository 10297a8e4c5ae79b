import type { ReasoningBlock } from '@thinkspan/core';
import { hasText } from '@thinkspan/helpers';
import { digestOf } from '../carried/digest.js';

/** Text beyond this is only counted: no placeholder or list of headings is so long. */
const INSPECTED_CHARS = 16_384;

const INTERRUPTED = 'This part of the response was interrupted before it finished.';
/** What Amazon's Nova gives in place of its reasoning. */
const REDACTED = /\[REDACTED\]\.?/g;
/** A bold heading, which a cut stream can leave unclosed; a Markdown heading; an empty comment. */
const HEADING = /\*\*[^\n]*?(?:\*\*|$)|(?<=^|\n)#{1,6} [^\n]*|<!--\s*-->/g;

/** A block of reasoning while it arrives. Unless content is captured, its text is measured and not kept. */
export class ReasoningText {
  text = '';
  signature = '';
  isSummary = false;
  redacted = false;
  open = false;
  abandoned = false;
  model: string | undefined;
  choice: unknown;
  textDigest = 0;
  /** The id by which a later request can name the block. */
  itemId: string | undefined;
  /** A stream can encrypt one block several times, and the app may keep any of the blobs. */
  readonly otherBlobs: string[] = [];
  /** Its signature is on a call. Gemini needs those back, and no others. */
  signsCall = false;

  readonly #keepAll: boolean;
  #length = 0;
  #hasText = false;

  constructor(keepAll = false) {
    this.#keepAll = keepAll;
  }

  get hasText(): boolean {
    return this.#hasText;
  }

  append(piece: unknown): this {
    if (typeof piece !== 'string') return this;
    this.#length += piece.length;
    this.textDigest = digestOf(piece, this.textDigest);
    this.#hasText ||= hasText(piece);
    if (this.#keepAll || this.#length <= INSPECTED_CHARS) this.text += piece;
    return this;
  }

  clearText(): this {
    this.text = '';
    this.#length = this.textDigest = 0;
    this.#hasText = false;
    return this;
  }

  sign(piece: unknown): this {
    if (typeof piece === 'string') this.signature += piece;
    return this;
  }

  /** `headingsAreTitles` is false for a format in which the request says whether text is a title. */
  toBlock(headingsAreTitles = true): ReasoningBlock {
    const text = this.#length <= INSPECTED_CHARS ? this.text.trim() : '';
    const interrupted = text === INTERRUPTED;
    const redacted = text.startsWith('[') && !hasText(text.replace(REDACTED, ''));
    return {
      textLength: this.#hasText && !interrupted && !redacted ? this.#length : 0,
      isSummary: this.isSummary,
      onlyHeadings: headingsAreTitles && /^[*#<]/.test(text) && !hasText(text.replace(HEADING, '')),
      signature: this.signature || undefined,
      redacted: this.redacted || redacted,
      open: this.open,
      abandoned: this.abandoned || interrupted,
      model: this.model,
    };
  }
}
