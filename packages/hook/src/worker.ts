// The detached process that a hook starts. Its arguments are the agent, its log, the hook's event, the time, and the agent's pid.

import { existsSync } from 'node:fs';
import { text } from 'node:stream/consumers';
import { asObject, parseJson } from '@thinkspan/helpers';
import { setTimeout as sleep } from 'node:timers/promises';
import { readDestination, thinkspanHome } from '@thinkspan/exporter';
import { claim, hasExited, processId } from '@thinkspan/helpers/files';
import { agentNamed, agentsOf } from '@thinkspan/agents';
import { LostSessions, PendingSessions, SkippedLines, type PendingSession } from './pending.js';
import { usePluginSettings } from './plugin-settings.js';
import { SessionCourier } from './session-courier.js';

/** A hook can fire before the last message is on disk, so the worker waits, and then waits while there is more. */
const STEP_MS = 500;
const MAX_STEPS = 30;
const FOLLOW_STEP_MS = 2000;
const RETRY_MS = 10_000;
/** A follower leaves when the agent has had nothing to do for this long. The next prompt starts another. */
const REST_MS = 20_000;
/** One failure can be that session's own. This many mean that the backend is down. */
const MAX_FAILURES = 3;
const KEEP_LOST_MS = 30 * 86_400_000;

const { env } = process;
const [launcher, name, time] = process.argv.slice(2);
const named = agentsOf('all').find((each) => (name ? each.name === name : each.hook.isUnnamed));
const input = named?.hook.readInput(asObject(parseJson(await text(process.stdin))), env);
if (!named || !input || (launcher === 'plugin' && !usePluginSettings(env))) process.exit();
const [agent, event, pid] = [named.name, named.hook.events[input.event], launcher !== 'app' && input.pid];
const [home, destination] = [thinkspanHome(env), readDestination(env)];
const pending = new PendingSessions(home, destination);
const lost = new LostSessions(home, destination);
const resource = env.OTEL_RESOURCE_ATTRIBUTES ?? '';

const wasKilled = ({ owner }: PendingSession) => owner !== undefined && hasExited(owner);
const endOf = (session: PendingSession) => session.endedAt ?? (wasKilled(session) ? Infinity : undefined);

/** Returns whether the backend took everything. */
async function exportAtRest(session: PendingSession, maxSteps: number): Promise<boolean> {
  const courier = new SessionCourier(env);
  for (let step = 0; step < maxSteps && courier.isBusy && courier.failure === undefined; step++) {
    await sleep(STEP_MS);
    await courier.step(session, { endedAt: endOf(session), restedAt: session.at });
  }
  return courier.failure === undefined;
}

/** Exports a prompt's work as it is done. One worker at a time does so for a session. */
async function follow(session: PendingSession): Promise<void> {
  // The follower of the prompt before may be just leaving.
  const release =
    claim(pending.claimPath(session)) ?? (await sleep(FOLLOW_STEP_MS * 2), claim(pending.claimPath(session)));
  if (!release) return;
  const courier = new SessionCourier(env);
  for (let busyAt = performance.now(); performance.now() - busyAt < REST_MS;) {
    await sleep(courier.failure === undefined ? FOLLOW_STEP_MS : RETRY_MS);
    const endedAt = endOf(pending.get(session.path) ?? session);
    const isAlive = endedAt === undefined && session.owner !== undefined;
    await courier.step(session, { endedAt, isAlive, isLive: true });
    if (endedAt !== undefined) break;
    if (courier.isBusy && (isAlive || courier.failure === undefined)) busyAt = performance.now();
  }
  release();
}

function noteIfLost({ path }: PendingSession): void {
  if (!agentNamed(agent).store.sessionOf(path).hasMain) lost.put({ path, agent, at: Date.now() });
}

/** Sends this agent's sessions that found the backend down, or were killed. Other agents have their own settings. */
async function exportLeftOver(): Promise<void> {
  const left = pending.list().filter((other) => other.agent === agent && pending.isLeftOver(other));
  for (let failures = 0; failures < MAX_FAILURES;) {
    // In a fixed order, sessions that the backend always refuses would keep the rest waiting for good.
    const [other] = left.splice(Math.floor(Math.random() * left.length), 1);
    if (!other) break;
    // OpenTelemetry reads the resource from the environment.
    env.OTEL_RESOURCE_ATTRIBUTES = other.resource ?? resource;
    if (other.failure !== undefined) noteIfLost(other);
    if (!(await exportAtRest(other, 1))) failures++;
  }
  for (const note of lost.list()) if (Date.now() - note.at > KEEP_LOST_MS) lost.delete(note);
  const skipped = new SkippedLines(home, destination);
  for (const note of skipped.list()) if (!existsSync(note.path)) skipped.delete(note);
}

const at = Number(time);
const owner = pid ? processId(pid) : undefined;
const own = {
  path: input.session,
  agent,
  at,
  owner,
  resource,
  endedAt: event === 'end' ? at : undefined,
};
if (event === 'start') {
  await exportLeftOver();
} else {
  const hasWorked = event !== 'end' || pending.get(own.path)?.failure !== undefined;
  pending.put(own);
  if (event === 'prompt') await follow(own);
  else if (await exportAtRest(own, MAX_STEPS)) {
    // A session that ends with no prompt has no log either, and nothing to lose.
    if (hasWorked) noteIfLost(own);
    await exportLeftOver();
  }
}
