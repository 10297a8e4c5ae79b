import { SCOPE } from '@thinkspan/core';
import { jsonHooks } from '../hooks/json-protocol.js';
import { HOOK_PROGRAMS, placesOf, type HookPlugin, type HookProtocol } from '../hooks/protocol.js';
import { userSettingsPath } from './folders.js';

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
  guardEvent: 'PreToolUse',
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
    const hooks = placesOf(json).map(({ role, event }) => [event, running(HOOK_PROGRAMS[role])] as const);
    return {
      [MANIFEST]: {
        name: 'thinkspan',
        version: SCOPE.version,
        description:
          'Exports each session as OpenTelemetry spans that say how much reasoning the record holds.',
        author: { name: 'Thinkspan' },
        license: 'Apache-2.0',
      },
      'hooks/hooks.json': { hooks: Object.fromEntries(hooks) },
    };
  },
  variablesPlace: 'under "env" in Claude Code\'s settings',
  switchPlace: 'under "enabledPlugins"',
  loadedCheck: 'claude plugin list must show it',
  inspect: async (env, cwd) => (await import('./settings.js')).inspectPlugin(env, cwd),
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
