// The pure helpers. Those that touch the disk are in ./files.

export * from './attempt.js';
export * from './bounded-json.js';
export * from './fingerprint.js';
export * from './group-by.js';
export * from './id-set.js';
export * from './json.js';
export * from './keyed-lists.js';
export type * from './problem.js';
export * from './text.js';
export * from './usage-error.js';
export { LOOPBACK } from './loopback.js';
