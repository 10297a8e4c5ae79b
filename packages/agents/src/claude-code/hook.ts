import { SCOPE } from '@thinkspan/core';
import { jsonHooks } from '../hooks/json-protocol.js';
import { HOOK_PROGRAMS, type HookPlugin, type HookProtocol } from '../hooks/protocol.js';
import { userSettingsPath } from './folders.js';

const GUARD_EVENT = 'PreToolUse';
const MANIFEST = '.claude-plugin/plugin.json';

const json = jsonHooks({
  path: userSettingsPath,
  events: {
    SessionStart: 'start',
    UserPromptSubmit: 'prompt',
    Stop: 'answer',
    StopFailure: 'answer',
    Interrupt: 'answer',
    SessionEnd: 'end',
  },
  guardEvent: GUARD_EVENT,
  hasExecForm: true,
  pidVariable: 'CLAUDE_PID',
});

const plugin: HookPlugin = {
  manifest: MANIFEST,
  files(folder) {
    const running = (program: string) => [
      {
        hooks: [{ type: 'command', command: 'node', args: [`\${CLAUDE_PLUGIN_ROOT}/${folder}/${program}`] }],
      },
    ];
    const exporting = Object.keys(json.events).map(
      (event) => [event, running(HOOK_PROGRAMS.export)] as const,
    );
    return {
      [MANIFEST]: {
        name: 'thinkspan',
        version: SCOPE.version,
        description:
          'Exports each session as OpenTelemetry spans that say how much reasoning the record holds.',
        author: { name: 'Thinkspan' },
        license: 'Apache-2.0',
      },
      'hooks/hooks.json': {
        hooks: { ...Object.fromEntries(exporting), [GUARD_EVENT]: running(HOOK_PROGRAMS.guard) },
      },
    };
  },
  variablesPlace: 'under "env" in Claude Code\'s settings',
  switchPlace: 'under "enabledPlugins"',
  loadedCheck: 'claude plugin list must show it',
  async inspect(env, cwd) {
    const { mergedSetting, pluginSetting, whyPluginIsSkipped } = await import('./settings.js');
    // Claude Code takes a number or a boolean for a variable, too.
    const set = Object.entries(mergedSetting('env', env, cwd)).map(
      ([name, value]) => [name, String(value)] as const,
    );
    const { isEnabled, paths } = pluginSetting(env, cwd);
    const obstacle = whyPluginIsSkipped(env, cwd);
    return { env: { ...env, ...Object.fromEntries(set) }, isEnabled, path: paths[0], obstacle };
  },
};

export const hook: HookProtocol = {
  ...json,
  plugin,
  async openSettings(env) {
    const [settings, { requireLoadable }] = await Promise.all([
      json.openSettings(env),
      import('./settings-values.js'),
    ]);
    return Object.assign(settings, { requireLoadable: () => void requireLoadable(settings.path) });
  },
  obstacle: async (env, cwd) => (await import('./settings.js')).whyUserHooksAreSkipped(env, cwd),
  async guardCautions(env, cwd) {
    const { value, path } = (await import('./settings.js')).claudeSetting('showThinkingSummaries', env, cwd);
    const warning = `your settings ask for no summaries, so the guard will hold nearly every sensitive call. Set "showThinkingSummaries": true in ${path}.`;
    return {
      warning: value === true ? undefined : warning,
      tip: 'With claude -p, also add --thinking-display summarized.',
    };
  },
};
