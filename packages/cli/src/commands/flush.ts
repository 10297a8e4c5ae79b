import { flushJournal, readDestination, thinkspanHome } from '@thinkspan/exporter';
import { counted } from '@thinkspan/helpers';
import { warn } from '../terminal.js';

export async function flushCommand(): Promise<number> {
  const { env } = process;
  const { delivered, refused, waiting } = await flushJournal({
    home: thinkspanHome(env),
    current: readDestination(env),
    warn,
  });
  const rest = [
    refused > 0 && `${counted(refused, 'span')} refused.`,
    waiting > 0 && `${counted(waiting, 'span')} still waiting.`,
  ];
  console.log([`Delivered ${counted(delivered, 'span')}.`, ...rest].filter(Boolean).join(' '));
  return refused + waiting > 0 ? 1 : 0;
}
