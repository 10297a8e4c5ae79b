import { appendFileSync, statSync, truncateSync } from 'node:fs';
import { promisify } from 'node:util';
import type { ReadableSpan } from '@opentelemetry/sdk-trace';
import { hasText, IdSet, parseJson, UsageError } from '@thinkspan/helpers';
import { decodeText, PRIVATE_FILE, readLines } from '@thinkspan/helpers/files';
import { OtlpDecoder } from '../otlp/decode.js';
import { encodeLine } from '../otlp/encode.js';
import type { Target } from './span-export.js';

const LINE_START = '{"resourceSpans":';
/** With content a span can reach 120 kB, and a line must stay within what readers take. */
const SPANS_A_LINE = 100;

function encodeLines(spans: ReadableSpan[]): Buffer {
  const lines = [];
  for (let from = 0; from < spans.length; from += SPANS_A_LINE)
    lines.push(encodeLine(spans.slice(from, from + SPANS_A_LINE)));
  return Buffer.concat(lines);
}

/** A file of OTLP/JSON lines. It is its own ledger: a second export appends what it lacks. */
export function fileTarget(path: string, resend: boolean): Target {
  const held = statSync(path, { throwIfNoEntry: false })?.isFile() ? readHeld(path) : new IdSet();
  appendFileSync(path, '', PRIVATE_FILE);
  return {
    has: (spanId) => !resend && held.has(spanId),
    write(spans) {
      appendFileSync(path, encodeLines(spans));
      return Promise.resolve(spans.length);
    },
  };
}

export function streamTarget(stream: NodeJS.WritableStream): Target {
  const write = promisify<Uint8Array>(stream.write.bind(stream));
  return { has: () => false, write: (spans) => write(encodeLines(spans)).then(() => spans.length) };
}

/** Also leaves the file ready to be appended to. */
function readHeld(path: string): IdSet {
  const held = new IdSet();
  const decoder = new OtlpDecoder();
  let start = 0;
  for (const { bytes = Buffer.from('too long'), end, terminated } of readLines(path)) {
    const text = decodeText(bytes);
    const spans = hasText(text) ? decoder.decode(parseJson(text)) : [];
    if (spans) {
      for (const span of spans) held.add(span.spanContext().spanId);
      if (!terminated) appendFileSync(path, '\n');
    } else if (!terminated && LINE_START.startsWith(text.slice(0, LINE_START.length))) {
      // A killed export left half a line, whose spans are about to be written again.
      truncateSync(path, start);
    } else {
      throw new UsageError(`${path} exists and is not a file of OTLP/JSON lines. Choose another name.`);
    }
    start = end;
  }
  return held;
}
