import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { asText } from '@thinkspan/helpers';
import type { HookProtocol } from '../hooks/protocol.js';
import { configFolder } from './folders.js';
import { logOf, sessionOf } from './sessions.js';
import { LACKS_SQLITE, loadSqlite, NEEDED_NODE } from './sqlite.js';

/** 1.x calls `server`, and 2.x `setup`. Both give the programs the same input. */
const PLUGIN = `
const IDLE = /^session\\.(idle|execution\\.(succeeded|failed|interrupted))$/;
const exporting = new Set();
let hasBegun = false;

async function guard(tool, sessionID, callID, args) {
  const answer = COMMANDS.guard && (await run('guard', { tool, sessionID, callID, args }));
  if (answer?.reason) throw new Error(answer.reason);
}

function exportAt(event, sessionID) {
  const started = run('export', { event, sessionID });
  exporting.add(started);
  started.then(() => exporting.delete(started));
}

function observe({ type, properties, data = properties }) {
  if (!data?.sessionID) return;
  if (!hasBegun) exportAt('load', data.sessionID);
  hasBegun = true;
  if (IDLE.test(type)) exportAt('session.idle', data.sessionID);
}

const dispose = async () => void (await Promise.all(exporting));

export default {
  id: 'thinkspan',
  server: async () => ({
    'tool.execute.before': ({ tool, sessionID, callID }, { args }) => guard(tool, sessionID, callID, args),
    event: async ({ event }) => observe(event),
    dispose,
  }),
  async setup(context) {
    if (!context.tool?.hook) return;
    await context.tool.hook('execute.before', ({ tool, sessionID, id, input }) => guard(tool, sessionID, id, input));
    (async () => {
      for await (const event of context.event.subscribe()) observe(event);
    })().catch(() => {});
    return dispose;
  },
};`;

export const hook: HookProtocol = {
  events: { load: 'start', 'session.idle': 'answer' },
  guardEvent: 'tool.execute.before',
  readInput({ sessionID, event }, env) {
    const id = asText(sessionID);
    return id ? { session: sessionOf(logOf(id, env)).path, event: String(event) } : undefined;
  },
  async openSettings(env) {
    const { HookScript } = await import('../hooks/hook-script.js');
    return new HookScript(join(configFolder(env), 'plugins', 'thinkspan.js'), hook, PLUGIN);
  },
  // The plugin keeps using the Node.js that installs it.
  whyNotInstallable: () => (loadSqlite() ? undefined : LACKS_SQLITE),
  obstacle(_env, _cwd, hooks) {
    const node = hooks[0]?.words[0] ?? process.execPath;
    if (spawnSync(node, ['-e', "require('node:sqlite')"]).status === 0) return undefined;
    const guarded = hooks.some(({ role }) => role === 'guard')
      ? ', so its guard refuses what it would check'
      : '';
    return {
      finding: `${node} cannot read opencode's database${guarded}`,
      advice: `Install the hook again with ${NEEDED_NODE}.`,
    };
  },
};
