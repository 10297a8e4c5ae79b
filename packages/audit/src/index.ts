export { Auditor, type Findings } from './findings.js';
export { REPORTS, type Format } from './reports/index.js';
export { NOT_RECORDED } from './not-recorded.js';
export { toRow, type Row } from './row.js';
export { hasGate, judgeGates, type Limits } from './gates.js';
export { coverageSentence, percent } from './sentences.js';
export { coverageOf } from './tally.js';
export { ORIGINS, remedyFor } from './remedies.js';
