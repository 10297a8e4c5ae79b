export * from './follow.js';
export * from './input-exporter.js';
export * from './session-exporter.js';
