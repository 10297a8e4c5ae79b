import type { Agent } from '../agent.js';
import { EventsParser } from './events-parser.js';
import { hook } from './hook.js';
import { remedies } from './remedies.js';
import { store } from './sessions.js';
import { tools } from './tools.js';

export const copilotCli: Agent = {
  name: 'copilot-cli',
  title: 'Copilot CLI',
  tools,
  isResponseId: (id) => !id.startsWith('copilot-'),
  remedies,
  store,
  open: (context) => ({ knowsCallOf: () => false, openFile: (path) => new EventsParser(path, context) }),
  hook,
};
