// The findings in words, which the terminal, the page and the doctor all share.

import { counted, formatCount } from '@thinkspan/helpers';
import type { Change } from './changes.js';
import type { Findings } from './findings.js';

/** Rounds, but never to 0% or 100% unless that is exact. */
export function percent(share: number | null): string {
  if (share === null) return '-';
  if (share > 0 && share < 0.001) return '<0.1%';
  return share < 1 && share > 0.999 ? '>99.9%' : `${String(Math.round(share * 1000) / 10)}%`;
}

export function coverageSentence({ turns, readable, missing, coverage, visibility }: Findings): string {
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
  const { missing, hidden, changes, skippedLines, skippedFiles } = findings;
  const uncounted = `for ${counted(hidden.turnsWithoutCount, 'turn')} the count is not known`;
  const tokens =
    hidden.tokens === 0
      ? `Hidden reasoning is billed, but ${uncounted}.`
      : `Billed with no readable account: ${counted(hidden.tokens, 'reasoning token')}${hidden.turnsWithoutCount > 0 ? `, and ${uncounted}` : ''}.`;
  const earlier = changes.length - 2;
  return [
    ...actionSentences(findings),
    earlier > 0 && `Coverage changed ${counted(changes.length, 'time')}. The last two:`,
    ...changes.slice(-2).map((change) => changeSentence(change, findings.byAgent.length > 1)),
    missing > 0 && tokens,
    skippedLines > 0 && `${counted(skippedLines, 'line')} could not be read.`,
    skippedFiles > 0 && `${counted(skippedFiles, 'file')} could not be read.`,
  ].filter((sentence) => sentence !== false);
}

function actionSentences({ actions, toolCalls, statedTurns }: Findings): (string | false)[] {
  const { total, readable, missing, none, unknown, stated } = actions;
  const parts = `${formatCount(readable)} with readable reasoning, ${formatCount(missing)} with hidden reasoning, ${formatCount(none)} with none`;
  return [
    total === 0 && toolCalls > 0 && 'No sensitive tool call ran.',
    total > 0 &&
      `${counted(total, 'sensitive tool call')} ran: ${parts}${unknown > 0 ? `, ${formatCount(unknown)} unknown` : ''}.`,
    stated > 0 &&
      `Of ${counted(total - readable, 'call')} with no readable reasoning, ${formatCount(stated)} ${stated === 1 ? 'states' : 'state'} a reason.`,
    statedTurns > 0 && `A reason is stated in ${counted(statedTurns, 'JSON answer')}. That is not reasoning.`,
  ];
}

function changeSentence({ agent, by, at, date, before, after }: Change, namesAgent: boolean): string {
  const where = {
    clientVersion: `at version ${at}, on ${date}`,
    model: `with ${at}, on ${date}`,
    day: `on ${date}`,
  }[by];
  const verb = after > before ? 'start' : after === 0 ? 'stop' : 'mostly stop';
  return `${namesAgent ? `In ${agent}, summaries` : 'Summaries'} ${verb} ${where} (${percent(before)} to ${percent(after)}).`;
}
