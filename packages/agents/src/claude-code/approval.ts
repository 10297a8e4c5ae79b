import type { Approval } from '@thinkspan/core';
import { asString, type JsonObject } from '@thinkspan/helpers';

/**
 * Who let a call run, by the `permissionDecision` on its result and the permission mode at the time.
 * Older versions record no decision, and then only a mode that asks nobody tells.
 */
export function approvalOf(
  { decision, source, reasonType }: JsonObject,
  mode: string | undefined,
): Approval | undefined {
  const bypass = mode === 'bypassPermissions' ? 'bypass' : undefined;
  if (decision === undefined) return bypass;
  if (decision !== 'accept') return undefined;
  if (/^user_(temporary|permanent)$/.test(asString(source) ?? '')) return 'person';
  if (source === 'hook' || reasonType === 'hook') return 'hook';
  if (source === 'classifier' || reasonType === 'classifier') return 'model';
  if (source !== 'config') return undefined;
  if (reasonType === 'rule') return 'rule';
  // Any other mode, such as acceptEdits, allows some kinds of call and asks about the rest, as a rule does.
  return bypass ?? (reasonType === 'mode' && mode === undefined ? undefined : 'rule');
}
