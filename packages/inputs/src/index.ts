export { exportInputs } from './export-inputs.js';
export { findInputs, requireAny, type Inputs } from './find-inputs.js';
