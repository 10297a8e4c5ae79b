export { auditInputs } from './audit-inputs.js';
export { kindOf } from './file-kind.js';
export { findInputs, requireAny, type Inputs } from './find-inputs.js';
