export * from './settings/settings-file.js';
