/** One block of reasoning in a response, reduced to what the verdict needs. */
export interface ReasoningBlock {
  /** Length of the block's text, or 0 when it has none or only white space. */
  textLength: number;
  /** The opaque signature or encrypted payload. It is measured and hashed, never read. */
  signature?: string;
  /** The vendor flagged the block and sent only its encrypted form. */
  redacted?: boolean;
  /** The turn stopped before the block did. */
  open?: boolean;
  /** The model that wrote the block, when another model finished the turn. */
  model?: string;
}

/** What the request asked to be shown of the reasoning. */
export interface ReasoningRequest {
  /** The requested display, left out when the request set none. */
  display?: string;
  /** The request asked for progress notes by some means other than the display. */
  notesOnly?: boolean;
}

/** Why a turn was not seen to its end. */
export type CutShort = 'request_failed' | 'interrupted' | 'not_observed';

/** One model response, in terms that belong to no vendor. */
export interface Turn {
  model?: string;
  /** Left out when the source does not record the request. */
  request?: ReasoningRequest;
  blocks: readonly ReasoningBlock[];
  /** Billed reasoning tokens, left out when not known. */
  reasoningTokens?: number;
  /** Left out for a turn that ran to its end. */
  cutShort?: CutShort;
  /** An answer or a tool call was seen. This matters only for a turn that was cut short. */
  hasOtherOutput?: boolean;
}
