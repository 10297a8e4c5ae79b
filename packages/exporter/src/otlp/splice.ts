// Makes one OTLP/JSON request of journal lines, without parsing them. Each line is a request with one span.

const REQUEST_START = Buffer.from('{"resourceSpans":[');
const REQUEST_END = Buffer.from(']}');
/** A quote in a string is escaped, so these bytes can only be the list of spans. */
const SPANS_START = Buffer.from('"spans":[');
const LINE_END = Buffer.from(']}]}]}');
const GROUP_END = Buffer.from(']}]}');
const COMMA = Buffer.from(',');

const startsWith = (bytes: Buffer, start: Buffer) => start.equals(bytes.subarray(0, start.length));
const endsWith = (bytes: Buffer, end: Buffer) => end.equals(bytes.subarray(-end.length));

/** A power failure leaves zeros in a file, and a killed writer leaves a line without its end. */
export function looksWhole(line: Buffer): boolean {
  return startsWith(line, REQUEST_START) && endsWith(line, REQUEST_END) && !line.includes(0);
}

/** Neighbours that have the same resource and scope share them in the request. */
export function spliceLines(lines: readonly Buffer[]): Buffer {
  const pieces: Buffer[] = [REQUEST_START];
  /** The text before the spans of the group that is still open. */
  let head: Buffer | undefined;
  for (const line of lines) {
    const isPlain = endsWith(line, LINE_END);
    if (head && isPlain && startsWith(line, head)) {
      pieces.push(COMMA, line.subarray(head.length, -LINE_END.length));
      continue;
    }
    if (head) pieces.push(GROUP_END);
    if (pieces.length > 1) pieces.push(COMMA);
    const at = isPlain ? line.indexOf(SPANS_START) : -1;
    head = at === -1 ? undefined : line.subarray(0, at + SPANS_START.length);
    pieces.push(line.subarray(REQUEST_START.length, head ? -LINE_END.length : -REQUEST_END.length));
  }
  return Buffer.concat([...pieces, ...(head ? [GROUP_END] : []), REQUEST_END]);
}
