import type { Findings } from './findings.js';
import type { Group } from './tally.js';

/** The tables that a report shows, by their titles. Agents are named only where there are several. */
export function breakdowns({
  byAgent,
  byModel,
  byProject,
  byClientVersion,
}: Findings): [title: string, groups: Group[]][] {
  const several = byAgent.length > 1;
  const versions = byClientVersion.map((group) =>
    several ? { ...group, name: `${group.agent} ${group.name}` } : group,
  );
  const tables: [string, Group[]][] = [
    ['Agent', byAgent],
    ['Model', byModel],
    ['Project', byProject],
    ['Client version', versions],
  ];
  return several ? tables : tables.slice(1);
}
