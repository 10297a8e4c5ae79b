import { flushJournal, readDestination, Sender, thinkspanHome } from '@thinkspan/exporter';
import { counted } from '@thinkspan/helpers';
import { catchUp, storedHooks } from '@thinkspan/hook';
import { tell } from '../terminal.js';

interface FlushFlags {
  retry?: string;
  adopt?: string;
  endpoint?: string;
}

export async function flushCommand({ retry, adopt, endpoint }: FlushFlags): Promise<number> {
  const [home, current] = [thinkspanHome(process.env), readDestination(process.env, endpoint)];
  const hooks = storedHooks(home);
  for (const hook of hooks) await catchUp(hook, home, process.env);
  const { delivered, left, lastUrl, local } = await flushJournal({
    home,
    current,
    hooks: hooks.map(({ variables: env }) => new Sender(readDestination(env), { env })),
    only: retry ?? adopt,
    adopt: adopt === undefined ? undefined : endpoint === undefined ? 'headers' : 'endpoint',
  });
  for (const { finding, advice } of left) tell(`${finding} ${advice}`);
  if (adopt !== undefined && delivered > 0 && lastUrl) tell(`They went to ${lastUrl}.`);
  if (local > 0)
    tell(
      `The journal also has ${counted(local, 'span')} with no destination. To send them: npx thinkspan export --journal`,
    );
  const describe = (state: string, words: string) => {
    const spans = left.reduce((sum, each) => sum + (each.state === state ? each.spans : 0), 0);
    return spans > 0 ? ` ${counted(spans, 'span')} ${words}.` : '';
  };
  console.log(
    `Delivered ${counted(delivered, 'span')}.${describe('refused', 'set aside')}${describe('waiting', 'still waiting')}`,
  );
  return left.length > 0 ? 1 : 0;
}
