import type { TextKind } from '@thinkspan/core';
import type { ReasoningText } from '../shared/reasoning-text.js';
import type { TurnBuilder } from '../shared/turn-builder.js';
import { digestOf } from './digest.js';

/** A block of reasoning that an app can send back, as digests. */
export interface GivenBlock {
  /** Any one of these carries it. */
  digests: number[];
  /** Its id, where the server can keep it. */
  id: number | undefined;
  /** To leave it out is a drop. Otherwise it may be only a summary, or of no use to the API. */
  isRequired: boolean;
}

/** What a turn gave the app to send back. */
export interface GivenReasoning {
  blocks: GivenBlock[];
  callIds: number[];
  isSigned: boolean;
  /** Whether the server kept the turn, if it said. */
  isStored: boolean | undefined;
  /** One block can have come as several blobs, so the lack of some proves nothing. */
  mayRepeatBlobs: boolean;
  /** It can be fetched again, with new blobs each time. */
  inBackground: boolean;
}

export interface CarryRules {
  /** Whose unsigned text the format must have back: any model's, or that of one known to give its own. */
  rawText?: 'any' | 'known';
  mayRepeatBlobs?: boolean;
}

export function givenBy(
  built: TurnBuilder,
  rules: CarryRules,
  turn: { kind: TextKind | undefined; billed: number | undefined; inBackground: boolean },
): GivenReasoning | undefined {
  // Of several answers, the app goes on with one.
  if (built.choice !== 0 || built.reasoning.some(({ choice }) => choice !== 0)) return undefined;
  // A block has a model of its own when it came before a fallback.
  const whole = built.reasoning.filter(
    (block) => !block.abandoned && !block.model && (block.signature || !block.open),
  );
  const signsCall = whole.some((block) => block.signsCall);
  const isSigned = whole.some((block) => block.signature);
  const textIsRaw = rules.rawText === 'any' || (rules.rawText === 'known' && turn.kind === 'full');

  const describe = (block: ReasoningText): GivenBlock => {
    const { signature, itemId } = block;
    const text = block.isSummary || turn.kind === 'summarized' ? 0 : block.textDigest;
    const blobs = [signature, ...block.otherBlobs].map((blob) => digestOf(blob));
    const canBeReturned = signature !== '' || (itemId !== undefined && built.isStored !== false);
    // OpenAI gives an item even for a turn that did not reason.
    const isEmpty = itemId !== undefined && turn.billed === 0 && !block.hasText;
    return {
      digests: [...blobs, signature ? 0 : text].filter(Boolean),
      id: itemId === undefined ? undefined : digestOf(itemId),
      isRequired: !isEmpty && (canBeReturned || (textIsRaw && text !== 0)),
    };
  };
  const blocks = whole
    .filter((block) => (signsCall ? block.signsCall : !isSigned || block.signature || block.itemId))
    .map(describe)
    .filter(({ digests, isRequired }) => isRequired || digests.length > 0);
  if (blocks.length === 0) return undefined;
  return {
    blocks,
    callIds: built.callIds.map((id) => digestOf(id)),
    isSigned,
    isStored: built.isStored,
    mayRepeatBlobs: rules.mayRepeatBlobs === true,
    inBackground: turn.inBackground,
  };
}
