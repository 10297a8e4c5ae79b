export { watchTranscripts } from './follow.js';
export { ClaudeSettings, userSettingsPath } from './hook/claude-settings.js';
export {
  findHooks,
  HOOK_EVENTS,
  hookWords,
  installHook,
  readHookSettings,
  uninstallHook,
} from './hook/install.js';
export { PendingSessions } from './hook/pending.js';
export { SessionExporter } from './session-exporter.js';
export * from './read.js';
