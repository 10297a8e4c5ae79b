export { watchFiles } from './shared/follow.js';
export {
  findGuards,
  findHooks,
  hookEvents,
  installHook,
  readHookSettings,
  uninstallHook,
} from './shared/hook/install.js';
export { PendingSessions, SkippedLines } from './shared/hook/pending.js';
export { SettingsFile } from './shared/hook/settings-file.js';
export { InputExporter } from './shared/input-exporter.js';
export { SessionExporter } from './shared/session-exporter.js';
export { readCodexConfig } from './codex/config.js';
export { writePlugin } from './claude-code/plugin.js';
export { claudeSetting, mergedSetting, settingsPaths, whyHooksAreOff } from './claude-code/settings.js';
export { pluginProblemPath, pluginSettings } from './shared/hook/plugin-settings.js';
