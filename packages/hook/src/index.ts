export * from './guard-setting.js';
export * from './install.js';
export * from './pending.js';
export * from './plugin.js';
export * from './plugin-settings.js';
export * from './stored-variables.js';
export { readCoverage } from './catch-up.js';
export * from './stored-hooks.js';
