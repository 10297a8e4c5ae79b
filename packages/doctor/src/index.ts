import { existsSync } from 'node:fs';
import { dirname } from 'node:path';
import { agentsOf, fail, note, type Agent, type Check, type Result } from '@thinkspan/agents';
import type { Environment } from '@thinkspan/core';
import { namesEndpoint, thinkspanHome } from '@thinkspan/exporter';
import { messageOf } from '@thinkspan/helpers';
import { pluginFirstRunPath } from '@thinkspan/hook';
import { checkClients } from './clients.js';
import { checkEndpoint, checkHookJournal, checkJournal, checkJournalApplies } from './delivery.js';
import { checkHook } from './hook.js';
import { checkRecentLogs } from './recent-logs.js';

const NOTHING_HERE = note(
  'Found no coding agent on this machine, and no model client in this folder.',
  "To check an app, run this in the app's folder.",
);

/** The agents that have been used or set up on this machine, if only by their plugin. */
export async function presentAgents(env: Environment, cwd: string): Promise<Agent[]> {
  const present = [];
  for (const agent of agentsOf('all')) {
    const plugin = await agent.hook.plugin?.inspect(env, cwd);
    const signs = plugin ? [plugin.path ?? pluginFirstRunPath(thinkspanHome(plugin.env))] : [];
    if ([...agent.store.roots(env).map(dirname), ...signs].some(existsSync)) present.push(agent);
  }
  return present;
}

/** Checks the agents, and the app in `cwd` if there is one. Failures come first. */
export async function diagnose(agents: Agent[], env: Environment, cwd: string): Promise<Result[]> {
  const results: Result[] = [];
  const run = async (...checks: Check[]) => {
    for (const check of checks) {
      try {
        results.push(...(await check(env, cwd)));
      } catch (error) {
        // Several checks read the same settings, and one report of a broken file is enough.
        const finding = messageOf(error);
        if (!results.some((result) => result.finding === finding)) results.push(fail(finding));
      }
    }
  };
  await run(checkClients);
  const isApp = results.length > 0;
  if (isApp) await run(checkJournalApplies);
  else if (agents.length === 0) results.push(NOTHING_HERE);
  for (const agent of agents)
    await run(...((await agent.checks?.())?.checks ?? []), checkRecentLogs(agent), checkHook(agent));
  if (isApp || namesEndpoint(env)) await run(checkEndpoint);
  await run(checkHookJournal, checkJournal);
  return results.sort((left, right) => Number(right.status === 'fail') - Number(left.status === 'fail'));
}
