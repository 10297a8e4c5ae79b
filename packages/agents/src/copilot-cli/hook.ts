import { join } from 'node:path';
import { asText } from '@thinkspan/helpers';
import type { HookProtocol } from '../hooks/protocol.js';
import { copilotHome, logOf } from './folders.js';

export const hook: HookProtocol = {
  events: { agentStop: 'answer', sessionEnd: 'end' },
  guardEvent: 'preToolUse',
  readInput({ sessionId, agentId, stopReason }, env) {
    const id = asText(sessionId);
    // The input does not name its event. A subagent stops too, while its session goes on.
    return id && !agentId
      ? { session: logOf(id, env), event: stopReason ? 'agentStop' : 'sessionEnd' }
      : undefined;
  },
  openSettings: async (env) =>
    new (await import('./hooks-file.js')).HooksFile(join(copilotHome(env), 'hooks', 'thinkspan.json'), hook),
  async obstacle(env, cwd) {
    const { SettingsFile } = await import('../settings/settings-file.js');
    const deciding = [
      ...['settings.local.json', 'settings.json'].map((name) => join(cwd, '.github/copilot', name)),
      ...['settings.json', 'config.json'].map((name) => join(copilotHome(env), name)),
    ]
      .map((path) => ({ path, isOff: new SettingsFile(path).values.disableAllHooks }))
      .find(({ isOff }) => isOff !== undefined);
    return deciding?.isOff === true
      ? { finding: 'all hooks are turned off', advice: `Take "disableAllHooks" out of ${deciding.path}.` }
      : undefined;
  },
};
