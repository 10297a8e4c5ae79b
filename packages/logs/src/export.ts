export { watchFiles } from './shared/follow.js';
export {
  findGuards,
  findHooks,
  hookEvents,
  hookWords,
  installHook,
  readHookSettings,
  uninstallHook,
} from './shared/hook/install.js';
export { PendingSessions, SkippedLines } from './shared/hook/pending.js';
export { SettingsFile } from './shared/hook/settings-file.js';
export { InputExporter } from './shared/input-exporter.js';
export { readCodexConfig } from './codex/config.js';
