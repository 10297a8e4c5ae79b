export { watchFiles } from './shared/follow.js';
export {
  findGuards,
  findHooks,
  hookEvents,
  installHook,
  readHookSettings,
  uninstallHook,
} from './shared/hook/install.js';
export {
  destinationFolders,
  LostSessions,
  PendingSessions,
  SkippedLines,
  type PendingSession,
} from './shared/hook/pending.js';
export { hookSettingsPath } from './shared/hook/settings-path.js';
export { SettingsFile } from './shared/hook/settings-file.js';
export { SessionExporter } from './shared/session-exporter.js';
export { InputExporter } from './shared/input-exporter.js';
export { readCodexConfig } from './codex/config.js';
export { writePlugin } from './claude-code/plugin.js';
export {
  claudeSetting,
  mergedSetting,
  pluginSetting,
  requireLoadable,
  settingsPaths,
  whyPluginIsSkipped,
} from './claude-code/settings.js';
export { pluginFirstRunPath, pluginProblemPath, pluginSettings } from './shared/hook/plugin-settings.js';
