import { existsSync, statSync } from 'node:fs';
import { coverageSentence } from '@thinkspan/audit';
import { auditInputs } from '@thinkspan/audit/read';
import { readSettings, type Environment } from '@thinkspan/core';
import { counted, type Problem } from '@thinkspan/helpers';
import { findInputs } from '@thinkspan/records';
import type { Agent, Check, Session } from '@thinkspan/agents';

const RECENT_DAYS = 7;

export const recentSince = () => Date.now() - RECENT_DAYS * 86_400_000;
export const modifiedAt = (path: string) => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;

export function recentSessions(
  format: Agent,
  env: Environment,
  since: number,
  onProblem: (problem: Problem) => void,
): Session[] {
  const { sessions } = findInputs(format.store.roots(env).filter(existsSync), onProblem);
  return sessions.filter((session) => format.store.modifiedAt(session) >= since);
}

export const checkRecentLogs =
  (format: Agent): Check =>
  async (env) => {
    const roots = format.store.roots(env);
    const since = recentSince();
    const problems: Problem[] = [];
    const onProblem = (problem: Problem) => problems.push(problem);
    const sessions = recentSessions(format, env, since, onProblem);
    const settings = { ...readSettings(env), captureContent: false };
    const auditor = await auditInputs(
      { sessions, spanFiles: [] },
      { settings, filters: { since }, onProblem },
    );
    const findings = auditor.findings({ skippedLines: 0, skippedFiles: 0 });
    const when = `the last ${counted(RECENT_DAYS, 'day')}`;
    const unread =
      problems.length > 0
        ? ` Some lines or files could not be read: thinkspan audit --agent ${format.name} lists them.`
        : '';
    if (findings.turns === 0)
      return [{ status: 'note', finding: `There are no turns from ${when} in ${roots[0] ?? ''}.${unread}` }];
    return [
      {
        status:
          findings.missing > 0 || findings.visibility.unknown > findings.readable || unread ? 'note' : 'ok',
        finding: `${format.title}'s logs of ${when}: ${coverageSentence(findings)}${unread}`,
        advice: findings.causes[0]?.remedy,
      },
    ];
  };
