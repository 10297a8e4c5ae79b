import { isModelSwap } from '@thinkspan/core';
import type { RequestFacts } from '../dialect.js';
import { providerAt } from './providers.js';
import type { TurnBuilder } from './turn-builder.js';

/** The model that a request names. On Azure it names a deployment, which its owner can point at any model. */
export function modelAskedFor({ model, isDeployment }: RequestFacts, hostname = ''): string | undefined {
  return isDeployment || providerAt(hostname)?.startsWith('azure') ? undefined : model;
}

export function wasSwapped(asked: string | undefined, { fellBack, model }: TurnBuilder): boolean | undefined {
  return fellBack || isModelSwap(asked, model);
}
