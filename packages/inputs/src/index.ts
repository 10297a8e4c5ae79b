export { auditInputs } from './audit-inputs.js';
export { kindOf } from './file-kind.js';
export { exportInputs } from './export-inputs.js';
export { findInputs, requireAny, type Inputs } from './find-inputs.js';
