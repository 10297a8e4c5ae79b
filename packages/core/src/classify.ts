import { CAUSES, type Cause } from './causes.js';
import { textKindOf, type TextKind } from './model-families.js';
import type { ReasoningBlock, ReasoningRequest, Turn } from './turn.js';
import { VISIBILITIES, type Visibility } from './visibility.js';

export interface ClassifyOptions {
  /** Ids of the models that the operator knows to return their own reasoning. `*` stands for any text. */
  fullModels?: readonly string[];
}

/** What the record of a turn holds, and why. */
export interface Verdict {
  visibility: Visibility;
  missing: boolean;
  /** Present for `encrypted`, `withheld` and `unknown`. */
  cause?: Cause;
  blocks: { readable: number; encrypted: number; redacted: number; notes: number };
  readableChars: number;
}

type BlockKind = 'readable' | 'title' | 'encrypted' | 'redacted' | 'note' | 'blank' | 'unfilled';
type Outcome = Cause | TextKind | 'none';
type KindOfText = (block: ReasoningBlock) => TextKind | undefined;

/** Each known display, with the cause that it gives to a block that cannot be read. */
const CAUSE_BY_DISPLAY = new Map<string, Cause>([
  ['omitted', 'display_omitted'],
  ['updates', 'updates_only'],
  ['titles', 'titles_only'],
  ['summarized', 'empty_summary'],
]);

/** Says how much of a turn's reasoning its record holds. It judges the blocks, never the settings. */
export function classify(turn: Turn, { fullModels }: ClassifyOptions = {}): Verdict {
  const kindOfText: KindOfText = (block) =>
    block.isSummary ? 'summarized' : textKindOf(block.model ?? turn.model, fullModels);
  const byKind: Record<BlockKind, ReasoningBlock[]> = {
    readable: [],
    title: [],
    encrypted: [],
    redacted: [],
    note: [],
    blank: [],
    unfilled: [],
  };
  for (const block of turn.blocks) byKind[kindOf(block, turn.request, kindOfText)].push(block);

  const outcome = decide(turn, byKind, kindOfText);
  const visibility = isCause(outcome) ? CAUSES[outcome].visibility : outcome;
  const verdict: Verdict = {
    visibility,
    missing: VISIBILITIES[visibility].missing,
    blocks: {
      readable: byKind.readable.length,
      encrypted: byKind.encrypted.length + byKind.title.length,
      redacted: byKind.redacted.length,
      notes: byKind.note.length,
    },
    readableChars: byKind.readable.reduce((sum, block) => sum + block.textLength, 0),
  };
  if (isCause(outcome)) verdict.cause = outcome;
  return verdict;
}

function kindOf(
  block: ReasoningBlock,
  request: ReasoningRequest | undefined,
  kindOfText: KindOfText,
): BlockKind {
  if ((block.open || block.abandoned) && !block.textLength && !block.signature) return 'unfilled';
  if (block.redacted) return 'redacted';
  if (request?.notesOnly) return 'note';
  if (!block.textLength) return block.signature ? 'encrypted' : 'blank';
  if (request?.display === 'updates') return 'note';
  if (request?.display === 'titles') return 'title';
  return block.onlyHeadings && kindOfText(block) === 'summarized' ? 'title' : 'readable';
}

/** The least readable block decides, so the checks run from least readable to most. */
function decide(
  turn: Turn,
  { blank, redacted, encrypted, title, readable, note, unfilled }: Record<BlockKind, ReasoningBlock[]>,
  kindOfText: KindOfText,
): Outcome {
  const withheld = turn.mayOmitReasoning ? 'not_returned' : 'no_block';
  if (blank.length > 0) return turn.malformed ? 'unreadable' : withheld;
  if (redacted.length > 0) return 'redacted';
  if (encrypted.length + title.length > 0) {
    if (readable.length > 0) return 'partial';
    return title.length > 0 ? 'titles_only' : whyEncrypted(turn.request);
  }
  // What could not be understood may have been a less readable block.
  if (turn.malformed) return 'unreadable';
  if (readable.length > 0) return judgeText(readable.map(kindOfText), turn.request);
  if (note.length > 0) return 'none';
  if (unfilled.some((block) => block.abandoned)) return turn.cutShort ?? 'interrupted';
  if (turn.reasoningTokens) return withheld;
  if (turn.lacksUsage) return turn.cutShort ?? 'not_reported';
  return turn.cutShort && !turn.hasOtherOutput ? turn.cutShort : 'none';
}

function whyEncrypted(request: ReasoningRequest | undefined): Cause {
  if (!request) return 'unrecorded';
  if (request.display === undefined) return 'model_default';
  return CAUSE_BY_DISPLAY.get(request.display) ?? 'unrecorded';
}

function judgeText(kinds: (TextKind | undefined)[], request: ReasoningRequest | undefined): Outcome {
  if (kinds.includes(undefined)) return 'unlisted_model';
  if (request?.display !== undefined && !CAUSE_BY_DISPLAY.has(request.display)) return 'unrecognized_display';
  return kinds.includes('summarized') ? 'summarized' : 'full';
}

function isCause(outcome: Outcome): outcome is Cause {
  return outcome in CAUSES;
}
