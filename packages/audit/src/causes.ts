import { CAUSES, type Cause, type Visibility } from '@thinkspan/core';
import { remedyFor } from './remedies.js';
import type { Row } from './row.js';
import { compareText } from './tally.js';

export interface CauseFinding {
  cause: Cause;
  visibility: Visibility;
  turns: number;
  /** All of `remedies` in one text. Where they differ, each is led by the names of its origins. */
  remedy: string;
  /** For each API or agent in which the cause was found. */
  remedies: { origin: string; turns: number; remedy: string }[];
}

/** Counts turns by their cause, and within that by the API or agent whose remedy fits. */
export class CauseTally {
  readonly #counts = new Map<Cause, Map<string, CauseFinding['remedies'][number]>>();

  add(cause: Cause, row: Row): void {
    const { origin, remedy } = remedyFor(cause, row);
    const origins = this.#counts.get(cause) ?? new Map<string, CauseFinding['remedies'][number]>();
    const count = origins.get(origin) ?? { origin, turns: 0, remedy };
    count.turns++;
    this.#counts.set(cause, origins.set(origin, count));
  }

  /** The most frequent first. */
  findings(): CauseFinding[] {
    return [...this.#counts]
      .map(([cause, origins]) => {
        const remedies = [...origins.values()].sort(
          (left, right) => right.turns - left.turns || compareText(left.origin, right.origin),
        );
        const turns = remedies.reduce((sum, each) => sum + each.turns, 0);
        return {
          cause,
          visibility: CAUSES[cause].visibility,
          turns,
          remedy: remedyLines(remedies).join(' '),
          remedies,
        };
      })
      .sort((left, right) => right.turns - left.turns || compareText(left.cause, right.cause));
  }
}

/** One line for each distinct remedy. Where there are several, each opens with its origins. */
export function remedyLines(remedies: CauseFinding['remedies'], alwaysNamesOrigins = false): string[] {
  const texts = [...new Set(remedies.map(({ remedy }) => remedy))];
  if (texts.length === 1 && !alwaysNamesOrigins) return texts;
  return texts.map((text) => {
    const origins = remedies.flatMap(({ origin, remedy }) => (remedy === text ? origin : [])).join(', ');
    return text.startsWith(`${origins} `) ? text : `${origins}: ${text}`;
  });
}
