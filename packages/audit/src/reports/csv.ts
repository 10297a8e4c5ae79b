import { VISIBILITIES } from '@thinkspan/core';
import { formatCount, printable, printableLines, UsageError } from '@thinkspan/helpers';
import { stringify } from 'csv-stringify/sync';
import { CONTENT_FIELDS, MAX_CONTENT_CHARS, shortened } from '../row-content.js';
import { NOT_RECORDED } from '../not-recorded.js';
import { isLoggedSubagent, type Row } from '../row.js';
import type { Report, ReportOptions } from './report.js';

const COLUMNS: Record<string, (row: Row) => string | number | undefined> = {
  kind: (row) => row.kind,
  start: (row) => new Date(row.start).toISOString(),
  duration_ms: (row) => row.end - row.start,
  timing: (row) => row.timing,
  source: (row) => row.source,
  session: (row) => row.session,
  project: (row) => row.project,
  client_version: (row) => row.clientVersion,
  model: (row) => row.model,
  turn_id: (row) => row.turnId,
  tool: (row) => (row.kind === 'tool' ? row.name : undefined),
  tool_call_id: (row) => row.callId,
  outcome: (row) => row.outcome,
  visibility: (row) => row.visibility,
  missing: (row) => String(VISIBILITIES[row.visibility].missing),
  cause: (row) => row.cause,
  incomplete: (row) => String(row.incomplete),
  input_tokens: (row) => row.inputTokens,
  output_tokens: (row) => row.outputTokens,
  reasoning_tokens: (row) => row.reasoningTokens,
  signature_digests: (row) => row.digests?.join(' '),
  trace_id: (row) => row.traceId,
  span_id: (row) => row.spanId,
  sensitive: (row) => row.sensitive?.toString(),
  reason_stated: (row) => String(row.reasonChars !== undefined),
  reason_chars: (row) => row.reasonChars,
  hidden_usd: (row) => (row.hiddenUsd === undefined ? undefined : Number(row.hiddenUsd.toFixed(6))),
  attribute: (row) => row.attribute,
  effect: (row) => row.effect,
  programs: (row) => row.programs?.join(', '),
  approval: (row) => row.approval,
  after_fetch: (row) => row.afterFetch?.toString(),
  carried: (row) => row.carried,
  swapped: (row) => row.swapped?.toString(),
  effort: (row) => row.effort,
  user: (row) => row.user,
  host: (row) => row.host,
  targets: (row) => row.targets?.join(', '),
};

type TimelineRow = Row & { subagent?: string };

const CONTENT_COLUMNS: Record<string, (row: TimelineRow) => string | undefined> = {
  // A subagent's prompt is a model's words, and must not pass for the user's.
  subagent: (row) => row.subagent,
  prompt: (row) => row.prompt,
  reasoning_text: (row) => (row.kind === 'turn' ? row.content : undefined),
  command: (row) => row.command,
  arguments: (row) => (row.kind === 'tool' ? row.content : undefined),
  result: (row) => row.result,
};

const ROWS_A_WRITE = 1000;
/** Excel spills a cell of more than 32,767 characters into new rows. */
const LONGEST_CELL = 32_000;
// Some spreadsheets split on semicolons, where an unquoted field could start a formula midway.
const OPTIONS = { escape_formulas: true, quoted_match: /[;\t]/ };

export function csvReport({ write, onlyCalls, content }: ReportOptions): Report {
  const [readers, contentReaders] = [Object.values(COLUMNS), content ? Object.values(CONTENT_COLUMNS) : []];
  const pending: unknown[][] = [Object.keys({ ...COLUMNS, ...(content && CONTENT_COLUMNS) })];
  const flush = () => {
    write(stringify(pending.splice(0), OPTIONS));
  };
  const isListed = ({ kind }: Row) => kind === 'tool' || (kind === 'turn' && !onlyCalls);
  const report = {
    add(row: Row) {
      if (!isListed(row)) return;
      const cells = [
        ...readers
          .map((read) => read(row))
          .map((cell) => (typeof cell === 'string' ? printable(cell) : cell)),
        ...contentReaders.map((read) => shortened(printableLines(read(row) ?? ''), LONGEST_CELL)),
      ];
      if (pending.push(cells) >= ROWS_A_WRITE) flush();
    },
    finish: flush,
  };
  return content ? inTimeOrder(report, isListed) : report;
}

/** Holds the rows back to sort them. A prompt goes on the first row of the work that answers it. */
function inTimeOrder(report: Required<Report>, isListed: (row: Row) => boolean): Report {
  const rows: Row[] = [];
  const prompts = new Map<string | undefined, string | undefined>();
  const subagents = new Map<string | undefined, string | undefined>();
  let chars = 0;
  return {
    add(row) {
      if (row.kind === 'agent') prompts.set(row.spanId, row.prompt);
      if (isLoggedSubagent(row)) subagents.set(row.spanId, row.name ?? NOT_RECORDED);
      if (!isListed(row)) return;
      rows.push(row);
      for (const field of CONTENT_FIELDS) chars += row[field]?.length ?? 0;
      if (chars > MAX_CONTENT_CHARS)
        throw new UsageError(
          `A CSV holds at most ${formatCount(MAX_CONTENT_CHARS)} characters of content. Narrow it with --since or --session.`,
        );
    },
    finish(findings) {
      for (const row of rows.sort((left, right) => left.start - right.start || left.end - right.end)) {
        const subagent = subagents.get(row.parentSpanId);
        if (subagent && row.hasNestedCalls) subagents.set(row.spanId, subagent);
        const placed: TimelineRow = { ...row, subagent, prompt: row.prompt ?? prompts.get(row.parentSpanId) };
        report.add(placed);
        prompts.delete(row.parentSpanId);
      }
      report.finish(findings);
    },
  };
}
