import { publicUrl } from '@thinkspan/exporter';
import { printable, UsageError } from '@thinkspan/helpers';
import { agentsOf } from '@thinkspan/agents';
import { claudeSetting, requireLoadable } from '@thinkspan/agents/claude-code/settings';
import { installHook, uninstallHook, writePlugin } from '@thinkspan/hook';
import type { AgentFlag } from '../paths.js';
import { warn } from '../terminal.js';

export interface InstallFlags extends AgentFlag {
  endpoint?: string;
  guard?: string;
}

const say = (text: string) => {
  console.log(printable(text));
};

export async function installCommand({ agent, endpoint, guard: mode }: InstallFlags): Promise<number> {
  const formats = agentsOf(agent);
  if (mode && !formats.some(({ name }) => name === 'claude-code'))
    throw new UsageError('--guard works only with Claude Code.');
  for (const format of formats) {
    if (format.name === 'claude-code') requireLoadable(format.hook.settingsPath(process.env));
    const { settingsPath, destination, hooks, guard, sensitiveTools } = installHook(
      format,
      process.env,
      import.meta.dirname,
      {
        endpoint,
        guard: format.name === 'claude-code' ? mode : undefined,
      },
    );
    say(`The hook is in ${settingsPath}.`);
    const obstacle = await format.hook.obstacle(process.env, process.cwd(), hooks);
    if (obstacle)
      say(
        `It does not run yet: ${obstacle.finding}. ${obstacle.advice} Then check with: thinkspan doctor --agent ${format.name}`,
      );
    else say(`New ${format.title} sessions are exported to ${publicUrl(destination)}.`);
    if (sensitiveTools) say(`It runs with THINKSPAN_SENSITIVE_TOOLS=${sensitiveTools}`);
    if (guard && !obstacle) describeGuard(guard);
    else if (mode && !guard) say(`${format.title} has no guard.`);
  }
  return 0;
}

function describeGuard(mode: string): void {
  say(
    `The guard ${mode === 'ask' ? 'asks you before' : 'refuses'} a sensitive tool call whose reasoning is missing. It is no sandbox. To remove it: thinkspan hook uninstall`,
  );
  const { value, path } = claudeSetting('showThinkingSummaries', process.env, process.cwd());
  if (value !== true)
    warn(
      `your settings ask for no summaries, so the guard will hold nearly every sensitive call. Set "showThinkingSummaries": true in ${path}.`,
    );
  say('With claude -p, also add --thinking-display summarized.');
}

export function pluginCommand(folder: string): void {
  writePlugin(folder, import.meta.dirname);
  say(
    `The plugin is in ${folder}. It needs node on the PATH, and THINKSPAN_ENDPOINT under "env" in Claude Code's settings.`,
  );
}

export function uninstallCommand({ agent }: AgentFlag): number {
  for (const format of agentsOf(agent)) {
    const { settingsPath, removed } = uninstallHook(format, process.env);
    say(`${removed ? 'Removed the hook from' : 'The hook is not in'} ${settingsPath}.`);
  }
  return 0;
}
