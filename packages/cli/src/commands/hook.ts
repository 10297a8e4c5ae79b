import { agentsOf, type Agent } from '@thinkspan/agents';
import { loadGuard } from '@thinkspan/agents/hooks/guard-protocol';
import { describeRecorded, readSettings } from '@thinkspan/core';
import { publicUrl, readDestination, readHookBacklog, Sender, thinkspanHome } from '@thinkspan/exporter';
import { counted, UsageError } from '@thinkspan/helpers';
import {
  describeVariables,
  installHook,
  uninstallHook,
  writePlugin,
  type GuardFlags,
  type GuardSetting,
} from '@thinkspan/hook';
import type { AgentFlag } from '../paths.js';
import { say, warn } from '../terminal.js';

interface InstallFlags extends AgentFlag, GuardFlags {
  endpoint?: string;
}

const { env } = process;

export async function installCommand(flags: InstallFlags): Promise<number> {
  for (const agent of agentsOf(flags.agent)) {
    const reason = agent.hook.whyNotInstallable?.();
    if (reason !== undefined) {
      const refusal = `${reason}, so the hook for ${agent.title} was not installed or changed.`;
      if (flags.agent !== 'all') throw new UsageError(refusal);
      warn(refusal);
      continue;
    }
    const { settingsPath, hooks, guard, variables, dropped } = await installHook(
      agent,
      env,
      import.meta.dirname,
      flags,
    );
    const destination = readDestination(variables);
    const url = publicUrl(destination);
    say(`The hook is in ${settingsPath}.`);
    const obstacle = await agent.hook.obstacle(env, process.cwd(), hooks);
    if (obstacle)
      say(
        `It does not run yet: ${obstacle.finding}. ${obstacle.advice} Then check with: thinkspan doctor --agent ${agent.name}`,
      );
    else say(`New ${agent.title} sessions are exported to ${url}.`);
    say(`It records ${describeRecorded(readSettings(variables))}.`);
    for (const variable of describeVariables(variables)) say(`It runs with ${variable}`);
    if (dropped.length > 0)
      warn(
        `the endpoint is new, so the stored ${dropped.join(', ')} was dropped. If ${url} needs it, set it and install again.`,
      );
    const failure = await new Sender(destination, { env: variables }).probe();
    if (failure !== undefined)
      warn(`${url} does not take spans now: ${failure}. They wait in the journal until it does.`);
    if (guard) await describeGuard(agent, guard, obstacle === undefined);
    else if (flags.guard ?? flags.guardFrom) say(`${agent.title} has no guard now.`);
  }
  return 0;
}

async function describeGuard(
  { name, title, hook }: Agent,
  { mode, floor }: GuardSetting,
  runs: boolean,
): Promise<void> {
  const asks = mode === 'ask' && (await loadGuard(name)).canAsk;
  const calls = floor ? `a call from the effect ${floor} up` : 'any call but a read';
  say(
    `${runs ? 'The' : 'Once it runs, the'} guard ${asks ? 'asks you before' : 'refuses'} ${calls} whose reasoning is missing, a send after a fetch, and a retry of either. It is no sandbox. To remove it: thinkspan hook install --agent ${name} --guard off`,
  );
  if (mode === 'ask' && !asks) say(`The guard cannot ask in ${title}, so it refuses.`);
  const { warning, tip } = (await hook.guardCautions?.(env, process.cwd())) ?? {};
  if (warning) warn(warning);
  if (tip) say(tip);
}

export function pluginCommand(folder: string): number {
  for (const plugin of agentsOf().flatMap(({ hook }) => hook.plugin ?? [])) {
    writePlugin(plugin, folder, import.meta.dirname);
    say(
      `The plugin is in ${folder}. It needs node on the PATH, and THINKSPAN_ENDPOINT ${plugin.variablesPlace}.`,
    );
  }
  return 0;
}

export async function uninstallCommand(flags: AgentFlag): Promise<number> {
  for (const agent of agentsOf(flags.agent)) {
    const { settingsPath, removed } = await uninstallHook(agent, env);
    say(`${removed ? 'Removed the hook from' : 'The hook is not in'} ${settingsPath}.`);
  }
  for (const { name, title, hook } of agentsOf('all')) {
    // Settings that cannot be read run no hook.
    const hooks = await hook
      .openSettings(env)
      .then((settings) => settings.find())
      .catch(() => []);
    if (hooks.length > 0)
      say(`${title} still has the hook. To remove it: thinkspan hook uninstall --agent ${name}`);
  }
  const { undelivered } = readHookBacklog(thinkspanHome(env), readDestination({}), []);
  const spans = undelivered.reduce((sum, each) => sum + each.spans, 0);
  if (spans > 0)
    warn(
      `the hooks' journal still has ${counted(spans, 'undelivered span')}. To send them: npx thinkspan flush`,
    );
  return 0;
}
