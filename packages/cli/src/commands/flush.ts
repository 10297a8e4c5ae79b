import { flushJournal, readDestination, thinkspanHome } from '@thinkspan/exporter';
import { counted } from '@thinkspan/helpers';
import { tell, warn } from '../terminal.js';

export interface FlushFlags {
  retry?: string;
  adopt?: string;
}

export async function flushCommand({ retry, adopt }: FlushFlags): Promise<number> {
  const { env } = process;
  const { delivered, left } = await flushJournal({
    home: thinkspanHome(env),
    current: readDestination(env),
    only: retry ?? adopt,
    adopt: adopt !== undefined,
    warn,
  });
  for (const { finding, advice } of left) tell(`${finding} ${advice}`);
  const describe = (state: string, words: string) => {
    const spans = left.reduce((sum, each) => sum + (each.state === state ? each.spans : 0), 0);
    return spans > 0 ? ` ${counted(spans, 'span')} ${words}.` : '';
  };
  console.log(
    `Delivered ${counted(delivered, 'span')}.${describe('refused', 'set aside')}${describe('waiting', 'still waiting')}`,
  );
  return left.length > 0 ? 1 : 0;
}
