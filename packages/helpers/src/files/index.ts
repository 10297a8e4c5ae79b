export * from './claim.js';
export * from './folder.js';
export * from './lines.js';
export * from './private.js';
export * from './process-id.js';
