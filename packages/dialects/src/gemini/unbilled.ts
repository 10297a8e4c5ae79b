import type { TurnBuilder } from '../shared/turn-builder.js';

/** Gemini signs a turn even when it did not think. Only the final usage tells the two apart. */
export function dropUnbilledSignatures(built: TurnBuilder): void {
  built.reasoning.splice(0, Infinity, ...built.reasoning.filter((block) => block.hasText));
}
