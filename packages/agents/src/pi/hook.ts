import { basename, join, resolve } from 'node:path';
import { asArray, asCount, asString, asText } from '@thinkspan/helpers';
import type { HookProtocol } from '../hooks/protocol.js';
import { EXTENSION } from './extension.js';
import { agentFolder, readUserSettings, sessionsFolder, settingsPath } from './folders.js';

/** What `pi config` writes to turn the extension off. */
const TURNED_OFF = /^[-!](.*[\\/])?thinkspan\.js$/;

export const hook: HookProtocol = {
  events: { agent_settled: 'answer', session_shutdown: 'end' },
  guardEvent: 'tool_call',
  readInput({ type, log, sessionId, pid }, env) {
    const id = asText(sessionId);
    // A session that is not saved is given a log that does not exist, so that `doctor` tells of it.
    const path = asText(log) ?? (id && join(sessionsFolder(env), `${basename(id)}.jsonl`));
    return path ? { session: resolve(path), event: asString(type) ?? '', pid: asCount(pid) } : undefined;
  },
  async openSettings(env) {
    const { HookScript } = await import('../hooks/hook-script.js');
    return new HookScript(join(agentFolder(env), 'extensions', 'thinkspan.js'), hook, EXTENSION);
  },
  obstacle: (env) =>
    asArray(readUserSettings(env).extensions).some((entry) => TURNED_OFF.test(String(entry)))
      ? { finding: 'it is turned off', advice: `Take it out of "extensions" in ${settingsPath(env)}.` }
      : undefined,
};
