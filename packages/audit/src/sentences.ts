// The findings in words, which the terminal, the page and the doctor all share.

import { GRAVE_EFFECTS } from '@thinkspan/core';
import { counted, formatCount } from '@thinkspan/helpers';
import type { Change } from './changes.js';
import type { Findings } from './findings.js';
import { NOT_RECORDED } from './not-recorded.js';

/** Rounds, but never to 0% or 100% unless that is exact. */
export function percent(share: number | null): string {
  if (share === null) return '-';
  if (share > 0 && share < 0.001) return '<0.1%';
  return share < 1 && share > 0.999 ? '>99.9%' : `${String(Math.round(share * 1000) / 10)}%`;
}

export function dollars(usd: number): string {
  return usd > 0 && usd < 0.01
    ? '<$0.01'
    : usd.toLocaleString('en-US', { style: 'currency', currency: 'USD' });
}

const filterFlags = ({ filters }: Findings) =>
  Object.entries<string | undefined>(filters).flatMap(([name, value]) =>
    value === undefined ? [] : `--${name} ${value}`,
  );

export function sourceSentence(findings: Findings): string {
  const { inputs } = findings;
  const flags = filterFlags(findings);
  const named = inputs.length > 4 ? [...inputs.slice(0, 3), counted(inputs.length - 3, 'more path')] : inputs;
  return `Read from ${named.join(', ')}, ${flags.length > 0 ? `with only ${flags.join(' ')}` : 'with no filter'}.`;
}

export function coverageSentence(findings: Findings): string {
  const { turns, readable, missing, coverage, visibility, unmarked } = findings;
  if (turns === 0 && filterFlags(findings).length > 0) return 'No turns were found with these filters.';
  if (turns === 0 && unmarked.spans > 0 && findings.toolCalls + findings.failedRequests === 0)
    return `Found ${counted(unmarked.spans, 'span')} without Thinkspan's attributes, so there is no turn to judge.`;
  if (turns === 0) return 'No turns were found.';
  if (coverage === null) return `No turn is known to have reasoned, so there is no coverage to measure.`;
  const reasoned = counted(readable + missing, 'turn');
  if (readable === 0) return `Of ${reasoned} that reasoned, none left a readable account: coverage is 0%.`;
  const what = visibility.full === 0 ? 'a readable summary' : 'a readable account';
  return `Of ${reasoned} that reasoned, ${formatCount(readable)} left ${what}: coverage is ${percent(coverage)}.`;
}

export function scopeSentence({ turns, toolCalls, failedRequests, sessions, period }: Findings): string {
  const parts = [
    counted(turns, 'turn'),
    counted(toolCalls, 'tool call'),
    failedRequests && counted(failedRequests, 'failed request'),
    sessions && counted(sessions, 'session'),
  ];
  const days = period && [...new Set([period.from, period.to].map((time) => time.slice(0, 10)))].join(' to ');
  return `${[...parts, days].filter(Boolean).join(', ')}.`;
}

/** What else a reader must know, each as a sentence. */
export function remarks(findings: Findings): string[] {
  const { missing, hidden, unmarked, byAttribute, skippedLines, skippedFiles } = findings;
  const uncounted = `for ${counted(hidden.turnsWithoutCount, 'turn')} the count is not known`;
  const tokens =
    hidden.tokens === 0
      ? `Hidden reasoning is billed, but ${uncounted}.`
      : `Billed with no readable account: ${counted(hidden.tokens, 'reasoning token')}${hidden.turnsWithoutCount > 0 ? `, and ${uncounted}` : ''}.`;
  return [
    ...actionSentences(findings),
    missing > 0 && tokens,
    hidden.tokens > 0 && costSentence(findings),
    ...fidelitySentences(findings),
    findings.turns > 0 &&
      unmarked.turns > 0 &&
      `Left out: ${counted(unmarked.turns, 'chat span')} with no marks.`,
    findings.turns + filterFlags(findings).length === 0 && unmarked.turns > 0 && billedSentence(unmarked),
    (findings.turns + filterFlags(findings).length > 0 ? unmarked.turns : unmarked.spans) > 0 &&
      "To record an app's turns, start it with thinkspan run -- COMMAND, or import thinkspan/register in it.",
    findings.possibleRepeats > 0 &&
      `Up to ${counted(findings.possibleRepeats, 'turn')} may be counted twice: with no response id, a turn cannot be matched with the proxy's.`,
    byAttribute?.groups.every(({ name }) => name === NOT_RECORDED) === true &&
      `No turn has the attribute ${byAttribute.name}. Logs get resource attributes only when they are exported.`,
    skippedLines > 0 && `${counted(skippedLines, 'line')} could not be read.`,
    skippedFiles > 0 && `${counted(skippedFiles, 'file')} could not be read.`,
  ].filter((sentence) => sentence !== false);
}

function billedSentence({ turns, byModel }: Findings['unmarked']): string {
  const calls = counted(turns, 'model call');
  if (byModel.length === 0) return `Other tracers recorded ${calls}, with no count of reasoning tokens.`;
  const models = byModel.map(({ name, reasoningTokens }) => `${formatCount(reasoningTokens)} for ${name}`);
  return `Other tracers recorded ${calls}. Reasoning tokens billed: ${models.join(', ')}.`;
}

function costSentence({ hidden, pricesFile, hiddenCost: { usd, unpricedTokens } }: Findings): string {
  const unpriced = `${counted(unpricedTokens, 'token')} had no price: see THINKSPAN_PRICES.`;
  if (unpricedTokens === hidden.tokens) return `Their cost is not known, as ${unpriced}`;
  return `At ${pricesFile ? `the prices in ${pricesFile}, and otherwise at ` : ''}list price that is ${dollars(usd)}, which is a lower bound.${unpricedTokens > 0 ? ` ${unpriced}` : ''}`;
}

export function changeSentences({ changes, byAgent, visibility }: Findings): string[] {
  const what = visibility.full === 0 ? 'Summaries' : 'Readable accounts';
  return changes.map((change) =>
    changeSentence(change, byAgent.length > 1 ? `In ${change.agent}, ${what.toLowerCase()}` : what),
  );
}

/** The calls that publish, destroy or send. */
function graveSentence({ byEffect, filters }: Findings): string | false {
  const grave = byEffect.filter(({ name }) => GRAVE_EFFECTS.includes(name));
  const total = grave.reduce((sum, each) => sum + each.total, 0);
  if (total === 0)
    return filters.effect === undefined && 'No call is known to have published, destroyed or sent.';
  const unexplained = grave.reduce((sum, each) => sum + each.total - each.readable, 0);
  const kinds = grave.map((each) => `${each.name} ${formatCount(each.total)}`).join(', ');
  return `${counted(total, 'call')} published, destroyed or sent (${kinds}), ${formatCount(unexplained)} with no readable reasoning.`;
}

function actionSentences(findings: Findings): (string | false)[] {
  const { actions, toolCalls, statedTurns, sentAfterFetch, filters } = findings;
  const { total, readable, missing, none, unknown, stated } = actions;
  const parts = `${formatCount(readable)} with readable reasoning, ${formatCount(missing)} with hidden reasoning, ${formatCount(none)} with none`;
  return [
    total === 0 &&
      (toolCalls > 0 || filters.effect !== undefined) &&
      `No sensitive tool call ran${filters.effect ? ' with such an effect' : ''}.`,
    total > 0 && graveSentence(findings),
    sentAfterFetch > 0 &&
      `${counted(sentAfterFetch, 'call')} sent data after a fetch. To list the calls that sent, add --effect send --format csv.`,
    total > 0 &&
      `${counted(total, 'sensitive tool call')} ran: ${parts}${unknown > 0 ? `, ${formatCount(unknown)} unknown` : ''}.`,
    stated > 0 &&
      `Of ${counted(total - readable, 'call')} with no readable reasoning, ${formatCount(stated)} ${stated === 1 ? 'states' : 'state'} a reason.`,
    statedTurns > 0 && `A reason is stated in ${counted(statedTurns, 'JSON answer')}. That is not reasoning.`,
  ];
}

function placeOf({ by, at, date }: Change<unknown>): string {
  return {
    clientVersion: `at version ${at}, on ${date}`,
    model: `with ${at}, on ${date}`,
    day: `on ${date}`,
  }[by];
}

function changeSentence(change: Change, subject: string): string {
  const { before, after } = change;
  const verb = after > before ? 'start' : after === 0 ? 'stop' : 'mostly stop';
  return `${subject} ${verb} ${placeOf(change)} (${percent(before)} to ${percent(after)}).`;
}

const SWAPS_NAMED = 3;

function fidelitySentences(findings: Findings): (string | false)[] {
  const { carried, swaps, effortChanges, reasoningFalls, byAgent } = findings;
  const swapped = swaps.reduce((sum, { turns }) => sum + turns, 0);
  const pairs = swaps
    .slice(0, SWAPS_NAMED)
    .map(
      ({ asked, served, turns }) =>
        `${served} in place of ${asked}${swaps.length > 1 ? ` (${formatCount(turns)})` : ''}`,
    );
  if (swaps.length > SWAPS_NAMED) pairs.push(`and ${counted(swaps.length - SWAPS_NAMED, 'more pair')}`);

  /** People change their effort often, so only each agent's last change is told. */
  const lastOfEachAgent = <Value>(changes: Change<Value>[], describe: (change: Change<Value>) => string) =>
    [...new Map(changes.map((change) => [change.agent, change]))].map(([agent, change]) => {
      const { length } = changes.filter((each) => each.agent === agent);
      return `${byAgent.length > 1 ? `In ${agent}, the` : 'The'} ${describe(change)} ${placeOf(change)}${length > 1 ? ` (the last of ${formatCount(length)} such changes)` : ''}.`;
    });

  return [
    carried.dropped > 0 &&
      `Earlier reasoning was dropped from ${counted(carried.dropped, 'request')} that answered tool calls: send the model's turn back unchanged.`,
    carried.cleared > 0 &&
      `The API reports that it cleared earlier reasoning from ${counted(carried.cleared, 'request')}.`,
    swapped > 0 &&
      `Another model than was asked for answered ${counted(swapped, 'turn')}: ${pairs.join(', ')}.`,
    ...lastOfEachAgent(
      effortChanges,
      ({ before, after }) => `commonest effort changes from ${before} to ${after}`,
    ),
    ...lastOfEachAgent(
      reasoningFalls,
      ({ before, after }) =>
        `median of billed reasoning tokens falls from ${formatCount(before)} to ${formatCount(after)}`,
    ),
  ];
}
