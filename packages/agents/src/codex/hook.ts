import { join } from 'node:path';
import { jsonHooks } from '../hooks/json-protocol.js';
import type { JsonHook } from '../hooks/json-settings.js';
import type { HookProtocol } from '../hooks/protocol.js';
import { codexHome } from './sessions.js';

export const hook: HookProtocol = {
  ...jsonHooks({
    path: (env) => join(codexHome(env), 'hooks.json'),
    events: { Stop: 'answer', SessionEnd: 'end' },
    guardEvent: 'PreToolUse',
  }),
  guardCautions: () => ({
    tip: 'Current models seldom give Codex a readable summary, so expect it to refuse most such calls. With --guard-from publish, it leaves ordinary work alone.',
  }),
  obstacle: async (env, _cwd, hooks: JsonHook[]) =>
    (await import('./trust.js')).whyHooksAreSkipped(env, hooks),
};
