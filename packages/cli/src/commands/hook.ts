import { publicUrl } from '@thinkspan/exporter';
import { printable } from '@thinkspan/helpers';
import { formatsOf } from '@thinkspan/logs';
import { installHook, uninstallHook } from '@thinkspan/logs/export';
import type { AgentFlag } from '../paths.js';

export interface InstallFlags extends AgentFlag {
  endpoint?: string;
}

const say = (text: string) => {
  console.log(printable(text));
};

export async function installCommand({ agent, endpoint }: InstallFlags): Promise<number> {
  for (const format of formatsOf(agent)) {
    const { settingsPath, destination, hooks } = installHook(
      format,
      process.env,
      import.meta.dirname,
      endpoint,
    );
    say(`The hook is in ${settingsPath}.`);
    const obstacle = await format.hook.obstacle(process.env, process.cwd(), hooks);
    if (obstacle)
      say(
        `It does not run yet: ${obstacle.finding}. ${obstacle.advice} Then check with: thinkspan doctor --agent ${format.name}`,
      );
    else say(`New ${format.title} sessions are exported to ${publicUrl(destination)}.`);
  }
  return 0;
}

export function uninstallCommand({ agent }: AgentFlag): number {
  for (const format of formatsOf(agent)) {
    const { settingsPath, removed } = uninstallHook(format, process.env);
    say(`${removed ? 'Removed the hook from' : 'The hook is not in'} ${settingsPath}.`);
  }
  return 0;
}
