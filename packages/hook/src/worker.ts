// The detached process that a hook starts. Its arguments are its launcher, the agent and the time, and it reads the hook's input.

import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { agentsOf } from '@thinkspan/agents';
import { thinkspanHome } from '@thinkspan/exporter';
import { asObject, parseJson } from '@thinkspan/helpers';
import { claim, processId } from '@thinkspan/helpers/files';
import { isCheckedSinceInstall, writeLeftOver, writeMissed } from './catch-up.js';
import { endOf, type PendingSession } from './pending.js';
import { startPlugin } from './plugin-settings.js';
import { openHook, SessionWriter } from './session-writer.js';

/** A hook can fire before the last message is on disk, so the worker waits, and then waits while there is more. */
const STEP_MS = 500;
const MAX_STEPS = 30;
const FOLLOW_STEP_MS = 2000;
/** A follower leaves when the agent has had nothing to do for this long. The next prompt starts another. */
const REST_MS = 20_000;

const [launcher, name, time] = process.argv.slice(2);
const agent = agentsOf('all').find((each) => each.name === name);
const input = agent?.hook.readInput(asObject(parseJson(await text(process.stdin))), process.env);
const env = launcher === 'plugin' ? startPlugin(process.env) : { ...process.env };
if (!agent || !input || !env) process.exit();

const hook = openHook(agent, thinkspanHome(env), env);
const { pending } = hook;
const [moment = 'answer', at] = [agent.hook.events[input.event], Number(time)];
const session: PendingSession = {
  path: input.session,
  agent: agent.name,
  at,
  // An app can have inherited the pid from an agent that started it.
  owner: input.pid && launcher !== 'app' ? processId(input.pid) : undefined,
  resource: env.OTEL_RESOURCE_ATTRIBUTES ?? '',
  recording: {
    THINKSPAN_RECORD: env.THINKSPAN_RECORD ?? '',
    OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT:
      env.OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT ?? '',
  },
  endedAt: moment === 'end' ? at : undefined,
};
const writer = new SessionWriter(hook, session);

/** Writes a prompt's work as it is done. One worker at a time does so for a session. */
async function follow(): Promise<void> {
  pending.put(session);
  // The follower of the prompt before may be just leaving.
  const release =
    claim(pending.claimPath(session)) ?? (await sleep(FOLLOW_STEP_MS * 2), claim(pending.claimPath(session)));
  if (!release) return;
  for (let busyAt = performance.now(); performance.now() - busyAt < REST_MS;) {
    await sleep(FOLLOW_STEP_MS);
    const endedAt = endOf(pending.get(session.path) ?? session);
    await writer.step({
      endedAt,
      isAlive: endedAt === undefined && session.owner !== undefined,
      isLive: true,
    });
    if (endedAt !== undefined) break;
    if (writer.isBusy) busyAt = performance.now();
  }
  release();
}

async function writeAtRest(): Promise<void> {
  // A session that ends with no prompt has no log either, and nothing to lose.
  const before = pending.get(session.path);
  const hasWorked = moment !== 'end' || before?.isLost === true || before?.failure !== undefined;
  pending.put(session);
  for (let step = 0; step < MAX_STEPS && writer.isBusy; step++) {
    await sleep(STEP_MS);
    await writer.step({ endedAt: endOf(session), restedAt: at });
  }
  if (hasWorked) writer.noteIfLost();
}

await hook.journal.deliverDuring(async () => {
  if (moment === 'prompt') return follow();
  if (moment !== 'start') await writeAtRest();
  await writeLeftOver(hook);
  // The plugin and an app can have another destination in each project, so other logs are not theirs to send.
  if (launcher === 'installed' && (moment !== 'answer' || !isCheckedSinceInstall(hook)))
    await writeMissed(hook);
});
