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
export { SessionReader, type ReadOptions } from './spans/session-reader.js';
export {
  groupSessions,
  mainPathOf,
  projectsFolder,
  sessionAt,
  sessionIdOf,
  type Session,
} from './transcript/sessions.js';
