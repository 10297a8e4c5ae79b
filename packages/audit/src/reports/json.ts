import { printable } from '@thinkspan/helpers';
import type { Report, ReportOptions } from './report.js';

export function jsonReport({ write }: ReportOptions): Report {
  return {
    finish(findings) {
      // JSON leaves some control characters raw. `printable` spells them as JSON's own escapes.
      write(`${JSON.stringify(findings, null, 2).split('\n').map(printable).join('\n')}\n`);
    },
  };
}
