export * from './agent.js';
export * from './default-agent.js';
export * from './engine/run.js';
export * from './engine/timing.js';
export * from './files/log-file.js';
export * from './store.js';
export * from './hooks/protocol.js';
export * from './table.js';
export type * from './check.js';
