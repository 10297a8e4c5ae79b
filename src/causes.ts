import { CAUSE_NAMES, CAUSES as NEUTRAL, type Cause, type Visibility } from '@thinkspan/core';
import { anthropic } from '@thinkspan/dialects';

/** Each cause. Where the remedy differs by vendor, `remedy` is that for Anthropic's API. */
export const CAUSES = Object.fromEntries(
  CAUSE_NAMES.map((name) => [
    name,
    { ...NEUTRAL[name], remedy: anthropic.remedies[name] ?? NEUTRAL[name].remedy },
  ]),
) as Record<Cause, { visibility: Visibility; when: string; remedy: string }>;
