import { diagnose, presentAgents } from '@thinkspan/doctor';
import { printable } from '@thinkspan/helpers';
import { agentsOf, type Status } from '@thinkspan/agents';
import picocolors from 'picocolors';
import wrapAnsi from 'wrap-ansi';
import type { AgentFlag } from '../paths.js';
import { outputStyle } from '../terminal.js';

interface DoctorFlags extends AgentFlag {
  fix?: boolean;
}

export async function doctorCommand(flags: DoctorFlags): Promise<number> {
  const { env } = process;
  const isNamed = flags.agent !== undefined && flags.agent !== 'all';
  const agents = isNamed ? agentsOf(flags.agent) : await presentAgents(env, process.cwd());
  if (flags.fix) {
    const changes = [];
    for (const agent of agents) changes.push(...((await agent.checks?.())?.fix?.(env) ?? []));
    console.log(
      `${changes.map(printable).join('\n') || 'Nothing was changed: there is no setting that --fix would correct.'}\n`,
    );
  }
  const { columns, colour } = outputStyle();
  const { green, yellow, red } = picocolors.createColors(colour);
  const labels: Record<Status, string> = { ok: green('ok  '), note: yellow('note'), fail: red('FAIL') };
  const results = await diagnose(agents, env, process.cwd());
  for (const { status, finding, advice } of results) {
    const text = [finding, advice]
      .flatMap((part) => (part ? wrapAnsi(printable(part), columns - 6) : []))
      .join('\n');
    console.log(`${labels[status]}  ${text.replaceAll('\n', '\n      ')}`);
  }
  return results.some(({ status }) => status === 'fail') ? 1 : 0;
}
