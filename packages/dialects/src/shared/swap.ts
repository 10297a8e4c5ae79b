import { isModelSwap } from '@thinkspan/core';
import type { RequestFacts } from '../dialect.js';
import type { TurnBuilder } from './turn-builder.js';

/** On Azure a request names a deployment, which its owner can point at any model. A gateway keeps the path or query. */
export function namesDeployment({ hostname, pathname, searchParams }: URL): boolean {
  return (
    /\.(azure\.(com|us|cn)|azure-api\.net|cognitive\.microsoft\.com)$/.test(hostname) ||
    pathname.includes('/deployments/') ||
    searchParams.has('api-version')
  );
}

export function wasSwapped(
  asked: Pick<RequestFacts, 'model' | 'isDeployment'>,
  { fellBack, model }: TurnBuilder,
): boolean | undefined {
  return fellBack || (asked.isDeployment ? undefined : isModelSwap(asked.model, model));
}
