import type { Report, ReportOptions } from './report.js';

/** Each format, loaded only when it is asked for. */
export const REPORTS = {
  table: async () => (await import('./table.js')).tableReport,
  json: async () => (await import('./json.js')).jsonReport,
  csv: async () => (await import('./csv.js')).csvReport,
  html: async () => (await import('./html/index.js')).htmlReport,
} satisfies Record<string, () => Promise<(options: ReportOptions) => Report>>;

export type Format = keyof typeof REPORTS;
