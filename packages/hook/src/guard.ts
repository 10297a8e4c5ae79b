// Decides whether to hold a tool call, for any agent. The agent waits for it, so its imports stay small.

import type { CallLog, GuardProtocol, LoggedCall, Prompt } from '@thinkspan/agents/hooks/guard-protocol';
import {
  CAUSES,
  classify,
  higherEffect,
  readSettings,
  type Effect,
  type Environment,
  type JudgedCall,
  type Settings,
  type TurnRecord,
} from '@thinkspan/core';
import { judgeCall } from '@thinkspan/effects';
import { thinkspanHome } from '@thinkspan/exporter/home';
import { asObject, attempt, messageOf } from '@thinkspan/helpers';
import { HeldCall } from './guard-memory.js';
import type { GuardSetting } from './guard-setting.js';

export interface GuardOptions extends GuardSetting {
  env: Environment;
}

/** In interactive use, lines reach the disk after the hook has started. */
const WAIT_MS = 2000;
const POLL_MS = 20;
/** A line that is late is likelier than one that is far back, so the search widens only after this many polls. */
const POLLS_A_WIDENING = 15;

const reaches = (effect: Effect, floor: Effect) => higherEffect(effect, floor) === effect;

/** The agent's answer that holds the call, or nothing. It never throws: what it cannot check, it holds. */
export async function guardCall<Answer extends object>(
  agent: GuardProtocol<Answer>,
  input: unknown,
  options: GuardOptions,
): Promise<Answer | undefined> {
  const message = await decide(agent, input, options).catch(
    (error: unknown) => `Thinkspan held this call, because it could not check it: ${messageOf(error)}`,
  );
  return message === undefined ? undefined : agent.answer(agent.canAsk ? options.mode : 'deny', message);
}

/** The model reads the message too, and must not take it for a request to explain itself. */
async function decide(
  agent: GuardProtocol,
  input: unknown,
  { floor = 'fetch', env }: GuardOptions,
): Promise<string | undefined> {
  const { call, log } = agent.readInput(asObject(input), env);
  if (!call) return "Thinkspan held this call, because the hook's input does not name the call.";
  const settings = { ...readSettings(env), recordsTargets: true };
  const judged = judgeCall(call, settings, agent.tools);
  if (!reaches(judged.effect, floor)) return undefined;
  const programs = judged.programs ? `; programs: ${judged.programs.join(', ')}` : '';
  const opening = `Thinkspan held this call (effect: ${judged.effect}${programs}), because`;
  if (!log) return `${opening} the hook's input does not name the call and its log.`;

  // Once the turn is in the log, so is all that came before it.
  const turn = await awaitTurn(log, settings, agent.waitMs);
  const held = new HeldCall(thinkspanHome(env), log.session, call, judged, agent.tools);
  const fault = faultOfTurn(turn, judged, agent, settings);
  // It can take 32 MiB of the log, so it is read once, and only if needed.
  let prompt: Prompt | undefined;
  const readPrompt = async () => (prompt ??= await log.readPrompt());
  const reason = await faultOfHistory(readPrompt, held, judged, agent, settings).then(
    (found) => (found && fault ? `${found} Also, ${fault}` : (found ?? fault)),
    (error: unknown) => fault ?? `it could not read what came before it: ${messageOf(error)}`,
  );
  if (reason === undefined) return undefined;

  const promptId = (await readPrompt().catch(() => undefined))?.id;
  try {
    held.remember(promptId);
    return `${opening} ${reason}`;
  } catch (error) {
    return `${opening} ${reason} For the user: the guard could not note this call, so set THINKSPAN_HOME to a folder that it can write (${messageOf(error)}).`;
  }
}

function faultOfTurn(
  turn: TurnRecord | undefined,
  { effect }: JudgedCall,
  { remedies, holdsUnseenFrom = 'read' }: GuardProtocol,
  settings: Settings,
): string | undefined {
  if (!turn)
    return reaches(effect, holdsUnseenFrom)
      ? 'it could not find its turn in the log in time. For the user: either the response was still streaming, or the session is not being saved.'
      : undefined;
  if (turn.malformed) return 'a line of its turn in the log cannot be read.';
  const { missing, visibility, cause } = classify(turn, settings);
  return missing && cause
    ? `its turn is ${visibility} (cause: ${cause}). For the user: ${remedies[cause] ?? CAUSES[cause].remedy}`
    : undefined;
}

/** The reasons that no reasoning answers. They are rare, so only they read the whole of the work on a prompt. */
async function faultOfHistory(
  readPrompt: () => Promise<Prompt>,
  held: HeldCall,
  { effect }: JudgedCall,
  { tools }: GuardProtocol,
  settings: Settings,
): Promise<string | undefined> {
  const earlier = held.recall();
  if (!earlier && effect !== 'send') return undefined;
  const prompt = await readPrompt();
  const calls = prompt.calls().filter(({ outcome }) => outcome !== 'denied');

  const broughtContent = ({ call, outcome }: LoggedCall) => {
    const judged = judgeCall(call, settings, tools);
    // A send with no result yet is this call, or one beside it.
    return judged.bringsContent && (outcome !== undefined || judged.effect !== 'send');
  };
  if (effect === 'send' && calls.some(broughtContent))
    return 'it sends data out after a fetch in the same prompt, and what was fetched may have asked for that. For the user: if you want it sent, say so in a new prompt.';

  // Only a person can have let a held call run.
  const wasApproved = calls.some(({ call, outcome }) => outcome && call.id && call.id === earlier?.callId);
  return earlier && (earlier.promptId ?? prompt.id) === prompt.id && !wasApproved
    ? 'it is a retry of a call that was held. For the user: a new prompt lifts this.'
    : undefined;
}

async function awaitTurn(
  log: CallLog,
  settings: Settings,
  waitMs = WAIT_MS,
): Promise<TurnRecord | undefined> {
  const deadline = performance.now() + waitMs;
  for (let polls = 0; ; polls++) {
    const isLast = performance.now() >= deadline;
    const reach = polls % POLLS_A_WIDENING === 0 ? 1 + polls / POLLS_A_WIDENING : 1;
    const turn = attempt(() => log.findTurn(settings, isLast ? Infinity : reach));
    if (turn || isLast) return turn;
    await new Promise((resolve) => setTimeout(resolve, POLL_MS));
  }
}
