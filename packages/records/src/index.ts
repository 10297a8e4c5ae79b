export * from './copies.js';
export * from './file-kind.js';
export * from './filters.js';
export * from './find-inputs.js';
export * from './session-reader.js';
