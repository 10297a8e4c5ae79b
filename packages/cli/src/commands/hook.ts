import { installHook, uninstallHook } from '@thinkspan/claude-code';
import { publicUrl } from '@thinkspan/exporter';
import { printable } from '@thinkspan/helpers';

export function installCommand({ endpoint }: { endpoint?: string }): number {
  const { settingsPath, destination } = installHook(process.env, import.meta.dirname, endpoint);
  console.log(`The hook is in ${printable(settingsPath)}.`);
  console.log(`New Claude Code sessions are exported to ${publicUrl(destination)}.`);
  return 0;
}

export function uninstallCommand(): number {
  const { settingsPath, removed } = uninstallHook(process.env);
  console.log(`${removed ? 'Removed the hook from' : 'The hook is not in'} ${printable(settingsPath)}.`);
  return 0;
}
