import { formatCount } from '@thinkspan/helpers';
import type { Findings } from './findings.js';
import { NOT_RECORDED } from './not-recorded.js';
import { dollars, percent } from './sentences.js';
import type { Group } from './tally.js';

export interface Breakdown {
  title: string;
  /** `where` holds the values that a group's rows have. */
  groups: (Group & { where: Record<string, string> })[];
}

/** The tables that a report shows. Agents are named only where there are several. */
export function breakdowns({
  byAgent,
  byModel,
  byProject,
  byClientVersion,
  byAttribute,
}: Findings): Breakdown[] {
  const several = byAgent.length > 1;
  const table = (title: string, field: string, groups: Group[]): Breakdown => ({
    title,
    groups: groups.map((group) => ({ ...group, where: { [field]: group.name } })),
  });
  const versions = byClientVersion.map((group) => ({
    ...group,
    name: several ? `${group.agent} ${group.name}` : group.name,
    where: { agent: group.agent, clientVersion: group.name },
  }));
  return [
    ...(byAttribute ? [table(byAttribute.name, 'attribute', byAttribute.groups)] : []),
    ...(several ? [table('Agent', 'agent', byAgent)] : []),
    table('Model', 'model', byModel),
    table('Project', 'project', byProject),
    ...(byClientVersion.some(({ name }) => name !== NOT_RECORDED)
      ? [{ title: 'Client version', groups: versions }]
      : []),
  ];
}

export const GROUP_KEY = 'Hidden cost prices the hidden tokens. + is at least, ? not known, - none.';

/** The figures of a group, by their headings. A `+` marks a figure that leaves out uncounted turns or unpriced tokens. */
export const GROUP_COLUMNS: Record<string, (group: Group) => string> = {
  Turns: ({ turns }) => formatCount(turns),
  Missing: ({ missing }) => formatCount(missing),
  Coverage: ({ coverage }) => percent(coverage),
  'Hidden tokens': ({ hiddenTokens, turnsWithoutCount }) => {
    if (turnsWithoutCount === 0) return formatCount(hiddenTokens);
    return hiddenTokens === 0 ? '?' : `${formatCount(hiddenTokens)}+`;
  },
  'Hidden cost': ({ hiddenTokens, turnsWithoutCount, hiddenCost: { usd, unpricedTokens } }) => {
    if (hiddenTokens === 0) return turnsWithoutCount > 0 ? '?' : '-';
    return unpricedTokens === hiddenTokens
      ? 'unpriced'
      : `${dollars(usd)}${unpricedTokens + turnsWithoutCount > 0 ? '+' : ''}`;
  },
  'Sensitive calls': ({ actions }) => formatCount(actions.total),
};
