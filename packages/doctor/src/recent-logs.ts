import { coverageSentence } from '@thinkspan/audit';
import { auditInputs } from '@thinkspan/audit/read';
import { readSettings } from '@thinkspan/core';
import { counted, type Problem } from '@thinkspan/helpers';
import { sessionsSince } from '@thinkspan/records';
import { note, type Agent, type Check, type Result } from '@thinkspan/agents';

const RECENT_DAYS = 7;

export const recentSince = () => Date.now() - RECENT_DAYS * 86_400_000;

export const checkRecentLogs =
  (agent: Agent): Check =>
  async (env) => {
    const roots = agent.store.roots(env);
    const since = recentSince();
    const problems: Problem[] = [];
    const onProblem = (problem: Problem) => problems.push(problem);
    const sessions = sessionsSince(agent, env, since, onProblem);
    const unchecked = sessions.flatMap(({ path, unreadable }): Result[] =>
      unreadable ? [note(`${path} was not checked: ${unreadable}.`)] : [],
    );
    const settings = { ...readSettings(env), captureContent: false };
    const auditor = await auditInputs(
      { sessions: sessions.filter(({ unreadable }) => !unreadable), spanFiles: [] },
      { settings, filters: { since }, onProblem },
    );
    const findings = auditor.findings({ skippedLines: 0, skippedFiles: 0 });
    const when = `the last ${counted(RECENT_DAYS, 'day')}`;
    const unread =
      problems.length > 0
        ? ` Some lines or files could not be read: thinkspan audit --agent ${agent.name} lists them.`
        : '';
    if (findings.turns === 0 && unchecked.length > 0) return unchecked;
    if (findings.turns === 0) return [note(`There are no turns from ${when} in ${roots[0] ?? ''}.${unread}`)];
    return [
      ...unchecked,
      {
        status:
          findings.missing > 0 || findings.visibility.unknown > findings.readable || unread ? 'note' : 'ok',
        finding: `${agent.title}'s logs of ${when}: ${coverageSentence(findings)}${unread}`,
        advice: findings.causes[0]?.remedy,
      },
    ];
  };
