import { asObject, hasText, parseJson } from '@thinkspan/helpers';
import { decodeText } from '@thinkspan/helpers/files';
import { agentsOf, logLines, opensDocument, type Agent } from '@thinkspan/agents';

/** `unfinished` is a file whose very first line may still be being written. */
export type FileKind = Agent | 'spans' | 'empty' | 'unfinished' | Unusable;

export interface Unusable {
  unusable: string;
  /** It is sound text of another kind, and not a record that was damaged. */
  isOther?: boolean;
}

/** Enough to get past broken lines, and records of kinds that are not known yet. */
const LINES_TO_TRY = 200;
/** In a document that is laid out for reading, a field of the outermost object whose value is a string. */
const LEADING_FIELD = /^\s+("\w+"\s*:\s*".*"),\s*$/;

export const isLog = (kind: FileKind | undefined): kind is Agent =>
  typeof kind === 'object' && 'name' in kind;

export const ownerOf = (path: string) => agentsOf('all').find(({ store }) => store.claims?.(path));

/** Whether a file in a folder is worth opening. */
export const isCandidate = (path: string) =>
  /\.(jsonl|ndjson|json)(\.zst)?$/i.test(path) || isLog(ownerOf(path));

/** Tells a JSON file's kind from its first lines, whatever its name. */
export function kindOf(path: string): FileKind {
  const owner = ownerOf(path);
  if (owner) return owner;
  let first: string | undefined;
  let tried = 0;
  const leadingFields: string[] = [];
  for (const { bytes, terminated } of logLines(path)) {
    const text = bytes ? decodeText(bytes) : '…';
    if (!hasText(text)) continue;
    if (text.includes('}\r{'))
      return { unusable: 'its lines end in a bare carriage return. Save it with LF or CRLF' };
    // Jaeger's API wraps its answer in a result.
    if (/^\{("result":\{)?"resourceSpans"/.test(text)) return 'spans';
    if (tried <= 2 && first && opensDocument(first) && /^\s+"resourceSpans":/.test(text)) return 'spans';
    const field =
      first && opensDocument(first) && leadingFields.length === tried - 1 && LEADING_FIELD.exec(text)?.[1];
    if (field) leadingFields.push(field);
    const record = parseJson(field ? `{${leadingFields.join()}}` : text);
    if (asObject(asObject(record).result ?? record).resourceSpans) return 'spans';
    const agent = agentsOf('all').find(({ store }) => store.recognizes?.(asObject(record), Boolean(field)));
    if (agent) return agent;
    if (tried === 0 && !terminated && record === undefined && /^\{("|$)/.test(text)) return 'unfinished';
    first ??= text;
    if (++tried >= LINES_TO_TRY) break;
  }
  return first === undefined ? 'empty' : whyUnusable(first);
}

function whyUnusable(firstLine: string): Unusable {
  if (firstLine.includes('\0'))
    return {
      unusable: 'it is not UTF-8 text. If it is UTF-16, or compressed other than with zstd, convert it first',
    };
  if (firstLine.startsWith('{"error":'))
    return { unusable: `it is a server's error: ${firstLine.slice(0, 200).trim()}` };
  if (/^\s*</.test(firstLine)) return { unusable: "it is a web page, such as a server's error" };
  const unusable = firstLine.startsWith('{"data":')
    ? 'it is not OTLP. From Jaeger, fetch /api/v3/traces'
    : /^\s*(\[|\{\s*$)/.test(firstLine)
      ? 'it does not have one JSON object on each line. `jq -c` can convert it'
      : `it is neither OTLP/JSON lines nor a log of ${agentTitles()}`;
  return { unusable, isOther: true };
}

export function agentTitles(): string {
  return new Intl.ListFormat('en-GB', { type: 'disjunction' }).format(
    agentsOf('all').map(({ title }) => title),
  );
}
