import { VISIBILITIES } from '@thinkspan/core';
import { printable } from '@thinkspan/helpers';
import { stringify } from 'csv-stringify/sync';
import type { Row } from '../row.js';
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
};

const ROWS_A_WRITE = 1000;
// Some spreadsheets split on semicolons, where an unquoted field could start a formula midway.
const OPTIONS = { escape_formulas: true, quoted_match: ';', cast: { string: printable } };

export function csvReport({ write, onlyCalls }: ReportOptions): Report {
  const readers = Object.values(COLUMNS);
  const pending: unknown[][] = [Object.keys(COLUMNS)];
  const flush = () => {
    write(stringify(pending.splice(0), OPTIONS));
  };
  return {
    add(row) {
      if (row.kind !== 'tool' && (row.kind !== 'turn' || onlyCalls)) return;
      if (pending.push(readers.map((read) => read(row))) >= ROWS_A_WRITE) flush();
    },
    finish: flush,
  };
}
