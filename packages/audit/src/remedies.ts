import { CAUSES, type Cause, type Remedies } from '@thinkspan/core';
import { anthropic, DIALECTS } from '@thinkspan/dialects';
import { agentsOf } from '@thinkspan/agents';

/** An API or an agent, which has settings and so remedies of its own. */
export interface Origin {
  /** The label of a span or a series that picks this origin, and that label's value. */
  by: 'api' | 'source';
  name: string;
  title: string;
  remedies: Remedies;
  /** Only for an API, since no log shows a drop. */
  dropRemedy?: string;
}

/** The first that fits a span is its origin. Spans of Anthropic's SDK can lack `api`. */
export const ORIGINS: readonly Origin[] = [
  ...DIALECTS.map(
    ({ api, title, remedies, dropRemedy }) =>
      ({ by: 'api', name: api, title, remedies, dropRemedy }) as const,
  ),
  ...agentsOf('all').map(({ name, title, remedies }) => ({ by: 'source', name, title, remedies }) as const),
  ...['anthropic-sdk', 'collector'].map(
    (name) => ({ by: 'source', name, title: anthropic.title, remedies: anthropic.remedies }) as const,
  ),
];

export function remedyFor(
  cause: Cause,
  labels: { api?: string; source?: string },
): { origin: string; remedy: string } {
  const origin = ORIGINS.find(({ by, name }) => labels[by] === name);
  return {
    origin: origin?.title ?? 'Other sources',
    remedy: origin?.remedies[cause] ?? CAUSES[cause].remedy,
  };
}
