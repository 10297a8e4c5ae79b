// How an installed command, or the plugin's variables, set the guard.

import type { InstalledHook } from '@thinkspan/agents';
import type { GuardMode } from '@thinkspan/agents/hooks/guard-protocol';
import { EFFECTS, isOff, type Effect, type Environment } from '@thinkspan/core';
import { hasText, UsageError } from '@thinkspan/helpers';

export interface GuardSetting {
  mode: GuardMode;
  /** The lowest effect to hold, if it is not the lowest above `read`. */
  floor?: Effect | undefined;
}

export const GUARD_FLOORS: readonly Effect[] = EFFECTS.filter((effect) => effect !== 'read');
const FLOOR_FLAG = '--from=';

/** A mistyped mode or floor must not leave a session unguarded. */
function toSetting(mode = '', floor = ''): GuardSetting | undefined {
  if (!hasText(mode) || isOff(mode)) return undefined;
  return {
    mode: mode.trim().toLowerCase() === 'deny' ? 'deny' : 'ask',
    floor: GUARD_FLOORS.find((effect) => effect === floor.trim().toLowerCase()),
  };
}

export const pluginGuard = (env: Environment) => toSetting(env.THINKSPAN_GUARD, env.THINKSPAN_GUARD_FROM);

/** The guard program's arguments. `agent` is its name, or nothing for the agent whose commands do not name it. */
export function guardArguments(home: string, { mode, floor }: GuardSetting, agent: string[]): string[] {
  return [home, mode, ...agent, ...(floor ? [FLOOR_FLAG + floor] : [])];
}

export function readGuardArguments([home, mode, ...rest]: string[]) {
  const flag = rest.find((word) => word.startsWith(FLOOR_FLAG));
  return {
    home,
    agent: rest.find((word) => word !== flag),
    setting: toSetting(mode, flag?.slice(FLOOR_FLAG.length)),
  };
}

export const installedGuard = (hooks: InstalledHook[]) =>
  readGuardArguments(hooks.find(({ role }) => role === 'guard')?.words.slice(2) ?? []).setting;

export interface GuardFlags {
  guard?: GuardMode | 'off';
  guardFrom?: Effect;
}

/** What the flags do not name stays as it is installed. */
export function chooseGuard(
  { guard, guardFrom }: GuardFlags,
  installed: GuardSetting | undefined,
): GuardSetting | undefined {
  const setting = toSetting(guard ?? installed?.mode, guardFrom ?? installed?.floor);
  if (guardFrom && !setting)
    throw new UsageError('--guard-from needs a guard. Add --guard ask or --guard deny.');
  return setting;
}

export const describeSetting = ({ mode, floor }: GuardSetting) =>
  floor ? `${mode}, from the effect ${floor} up` : mode;
