import { CAUSES, type Cause } from './causes.js';
import type { ReasoningBlock, ReasoningRequest, Turn } from './turn.js';
import { VISIBILITIES, type Visibility } from './visibility.js';

export interface ClassifyOptions {
  /** Ids of the models that the operator knows to return their own reasoning. */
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

type BlockKind = 'readable' | 'encrypted' | 'redacted' | 'note' | 'blank';
type Outcome = Cause | 'full' | 'summarized' | 'none';

/** Each known display, with the cause that it gives to a block that cannot be read. */
const CAUSE_BY_DISPLAY = new Map<string, Cause>([
  ['omitted', 'display_omitted'],
  ['updates', 'updates_only'],
  ['titles', 'titles_only'],
  ['summarized', 'empty_summary'],
]);

const CLAUDE = /claude/i;
/** The only Claude model whose thinking blocks hold its own words. */
const SONNET_3_7 = /claude-3[-.]7-sonnet/i;

/** Says how much of a turn's reasoning its record holds. It judges the blocks, never the settings. */
export function classify(turn: Turn, { fullModels = [] }: ClassifyOptions = {}): Verdict {
  const byKind: Record<BlockKind, ReasoningBlock[]> = {
    readable: [],
    encrypted: [],
    redacted: [],
    note: [],
    blank: [],
  };
  for (const block of turn.blocks) {
    const notYetFilled = block.open && !block.textLength && !block.signature;
    if (!notYetFilled) byKind[kindOf(block, turn.request)].push(block);
  }

  const outcome = decide(turn, byKind, fullModels);
  const visibility = isCause(outcome) ? CAUSES[outcome].visibility : outcome;
  return {
    visibility,
    missing: VISIBILITIES[visibility].missing,
    ...(isCause(outcome) && { cause: outcome }),
    blocks: {
      readable: byKind.readable.length,
      encrypted: byKind.encrypted.length,
      redacted: byKind.redacted.length,
      notes: byKind.note.length,
    },
    readableChars: byKind.readable.reduce((sum, block) => sum + block.textLength, 0),
  };
}

function kindOf(block: ReasoningBlock, request: ReasoningRequest | undefined): BlockKind {
  if (block.redacted) return 'redacted';
  if (!block.textLength) return block.signature ? 'encrypted' : 'blank';
  if (request?.notesOnly || request?.display === 'updates') return 'note';
  return request?.display === 'titles' ? 'encrypted' : 'readable';
}

/** The least readable block decides, so the checks run from least readable to most. */
function decide(
  turn: Turn,
  { blank, redacted, encrypted, readable, note }: Record<BlockKind, ReasoningBlock[]>,
  fullModels: readonly string[],
): Outcome {
  if (blank.length > 0) return 'no_block';
  if (redacted.length > 0) return 'redacted';
  if (encrypted.length > 0) return readable.length > 0 ? 'partial' : whyEncrypted(turn.request);
  if (readable.length > 0) return judgeText(turn, readable, fullModels);
  if (note.length > 0) return 'none';
  if (turn.reasoningTokens) return 'no_block';
  return turn.cutShort && !turn.hasOtherOutput ? turn.cutShort : 'none';
}

function whyEncrypted(request: ReasoningRequest | undefined): Cause {
  if (!request) return 'unrecorded';
  if (request.display === undefined) return 'model_default';
  return CAUSE_BY_DISPLAY.get(request.display) ?? 'unrecorded';
}

function judgeText(turn: Turn, readable: ReasoningBlock[], fullModels: readonly string[]): Outcome {
  const summarizing = readable
    .map((block) => block.model ?? turn.model ?? '')
    .filter((model) => !SONNET_3_7.test(model) && !fullModels.includes(model));
  if (summarizing.some((model) => !CLAUDE.test(model))) return 'unlisted_model';

  const display = turn.request?.display;
  if (display !== undefined && !CAUSE_BY_DISPLAY.has(display)) return 'unrecognized_display';
  return summarizing.length > 0 ? 'summarized' : 'full';
}

function isCause(outcome: Outcome): outcome is Cause {
  return outcome in CAUSES;
}
