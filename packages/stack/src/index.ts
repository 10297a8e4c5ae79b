export { alerts } from './alerts.js';
export { stackFiles } from './files.js';
export { DEFAULT_SETTINGS } from './settings.js';
export { SETTINGS_FILE, writeStack } from './write-stack.js';
