import type { Findings } from '../findings.js';
import type { Row } from '../row.js';

export interface ReportOptions {
  /** The user has asked about certain tool calls, so a list leaves the turns out. */
  onlyCalls?: boolean;
  write: (text: string) => void;
  /** The terminal's width, and whether it takes colour. */
  columns: number;
  colour: boolean;
  /** Whether rows have content. */
  content: boolean;
  /** Whether the report goes into a signed bag. */
  sealed?: boolean;
  /** Reads a built file of the HTML page. */
  readAsset: (name: 'report.js' | 'report.css') => string;
}

/** A format. It is given each row as it is read, and then the findings. */
export interface Report {
  add?(row: Row): void;
  finish(findings: Findings): void;
}
