import { appendFileSync, realpathSync, statSync, truncateSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import type { ReadableSpan } from '@opentelemetry/sdk-trace';
import { IdSet, UsageError } from '@thinkspan/helpers';
import { claim, decodeText, PRIVATE_FILE, readLines } from '@thinkspan/helpers/files';
import { OtlpDecoder } from '../otlp/decode.js';
import { encodeLine } from '../otlp/encode.js';
import { idOf, type Target, type Written } from './span-export.js';

const LINE_START = '{"resourceSpans":';
/** With content a span can reach 120 kB, and a line must stay within what readers take. */
const SPANS_A_LINE = 100;
const CLAIM_RETRY_MS = 20;

function encodeLines(spans: ReadableSpan[]): Buffer {
  const lines = [];
  for (let from = 0; from < spans.length; from += SPANS_A_LINE)
    lines.push(encodeLine(spans.slice(from, from + SPANS_A_LINE)));
  return Buffer.concat(lines);
}

async function awaitClaim(path: string): Promise<() => void> {
  let release;
  while (!(release = claim(`${realpathSync(path)}.claim`))) await sleep(CLAIM_RETRY_MS);
  return release;
}

/** A file of OTLP/JSON lines. It is its own ledger: an export appends what it lacks, also beside another export. */
export class FileTarget implements Target {
  readonly #path: string;
  readonly #resend: boolean;
  readonly #held = new IdSet();
  /** A pipe or a device can only be written to. */
  readonly #isFile: boolean;
  #offset = 0;

  constructor(path: string, resend: boolean) {
    this.#path = path;
    this.#resend = resend;
    this.#isFile = statSync(path, { throwIfNoEntry: false })?.isFile() ?? true;
    if (!this.#isFile) return;
    appendFileSync(path, '', PRIVATE_FILE);
    this.#catchUp(false);
  }

  has(spanId: string): boolean {
    return !this.#resend && this.#held.has(spanId);
  }

  async write(spans: ReadableSpan[]): Promise<Written> {
    const release = this.#isFile ? await awaitClaim(this.#path) : undefined;
    try {
      if (this.#isFile) this.#catchUp(true);
      const fresh = spans.filter((span) => !this.has(idOf(span)));
      const lines = encodeLines(fresh);
      appendFileSync(this.#path, lines);
      this.#offset += lines.length;
      return { written: fresh.length, skipped: spans.length - fresh.length };
    } finally {
      release?.();
    }
  }

  /** Reads the lines that others have added. With the claim in hand, it also leaves the file ready to be appended to. */
  #catchUp(hasClaim: boolean): void {
    const path = this.#path;
    const decoder = new OtlpDecoder();
    for (const { bytes = Buffer.from('too long'), end, terminated } of readLines(path, this.#offset)) {
      const text = decodeText(bytes);
      const spans = decoder.decode(text);
      const isTorn = !terminated && LINE_START.startsWith(text.slice(0, LINE_START.length));
      if (!spans && !isTorn)
        throw new UsageError(`${path} exists and is not a file of OTLP/JSON lines. Choose another name.`);
      for (const span of spans ?? []) this.#held.add(idOf(span));
      if (terminated) this.#offset = end;
      else if (!hasClaim) return;
      // A killed export left half a line, whose spans are about to be written again.
      else if (!spans) truncateSync(path, this.#offset);
      else {
        appendFileSync(path, '\n');
        this.#offset = end + 1;
      }
    }
  }
}

export function streamTarget(stream: NodeJS.WritableStream): Target {
  const write = promisify<Uint8Array>(stream.write.bind(stream));
  return {
    has: () => false,
    write: (spans) => write(encodeLines(spans)).then(() => ({ written: spans.length, skipped: 0 })),
  };
}
