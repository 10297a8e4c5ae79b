import { asObject, hasText, parseJson } from '@thinkspan/helpers';
import { decodeText, readLines } from '@thinkspan/helpers/files';

export type FileKind = 'transcript' | 'spans' | 'empty' | { unusable: string };

/** Enough to get past broken lines, and records of kinds that are not known yet. */
const LINES_TO_TRY = 200;

/** Tells a file's kind from its first lines, whatever its name. */
export function kindOf(path: string): FileKind {
  let first: string | undefined;
  let tried = 0;
  for (const { bytes, terminated } of readLines(path)) {
    const text = bytes ? decodeText(bytes) : '…';
    if (!hasText(text)) continue;
    if (text.includes('}\r{'))
      return { unusable: 'its lines end in a bare carriage return. Save it with LF or CRLF' };
    const record = parseJson(text);
    const { resourceSpans, type, sessionId, leafUuid, messageId, message, timestamp } = asObject(record);
    if (resourceSpans || text.startsWith('{"resourceSpans"')) return 'spans';
    if (typeof type === 'string' && (sessionId ?? leafUuid ?? messageId ?? (message && timestamp)))
      return 'transcript';
    // A session's very first line may still be being written.
    if (tried === 0 && !terminated && record === undefined && /^\{("|$)/.test(text)) return 'transcript';
    first ??= text;
    if (++tried >= LINES_TO_TRY) break;
  }
  return first === undefined ? 'empty' : { unusable: whyUnusable(first) };
}

function whyUnusable(firstLine: string): string {
  if (firstLine.includes('\0'))
    return 'it is not UTF-8 text. If it is UTF-16 or compressed, convert it first';
  if (/^\s*(\[|\{\s*$)/.test(firstLine))
    return 'it does not have one JSON object on each line. `jq -c` can convert it';
  return 'it is neither a Claude Code transcript nor OTLP/JSON lines';
}
