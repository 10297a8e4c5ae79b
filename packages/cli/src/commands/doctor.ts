import { diagnose, fixClaudeSettings, type Status } from '@thinkspan/doctor';
import { printable } from '@thinkspan/helpers';
import { agentsOf } from '@thinkspan/agents';
import picocolors from 'picocolors';
import wrapAnsi from 'wrap-ansi';
import { otherAgents, type AgentFlag } from '../paths.js';
import { outputStyle, warn } from '../terminal.js';

export interface DoctorFlags extends AgentFlag {
  fix?: boolean;
}

export async function doctorCommand(flags: DoctorFlags): Promise<number> {
  if (flags.fix) {
    const changes = agentsOf(flags.agent).some(({ name }) => name === 'claude-code')
      ? fixClaudeSettings(process.env)
      : [];
    console.log(
      `${changes.map(printable).join('\n') || "Nothing was changed. --fix changes only Claude Code's settings, where they need it."}\n`,
    );
  }
  const { columns, colour } = outputStyle();
  const { green, yellow, red } = picocolors.createColors(colour);
  const labels: Record<Status, string> = { ok: green('ok  '), note: yellow('note'), fail: red('FAIL') };
  const others = otherAgents(flags);
  if (others) warn(others);
  const results = await diagnose(agentsOf(flags.agent), process.env, process.cwd());
  for (const { status, finding, advice } of results) {
    const text = [finding, advice]
      .flatMap((part) => (part ? wrapAnsi(printable(part), columns - 6) : []))
      .join('\n');
    console.log(`${labels[status]}  ${text.replaceAll('\n', '\n      ')}`);
  }
  return results.some(({ status }) => status === 'fail') ? 1 : 0;
}
