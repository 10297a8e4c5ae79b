/** One block of reasoning in a response, reduced to what the verdict needs. */
export interface ReasoningBlock {
  /** Length of the block's text, or 0 when it has none or only white space. */
  textLength: number;
  /** The format itself calls the text a summary. Otherwise the model decides what the text is. */
  isSummary?: boolean;
  /** The text is nothing but headings. */
  onlyHeadings?: boolean;
  /** The opaque signature or encrypted payload. It is measured and hashed, never read. */
  signature?: string;
  /** The vendor flagged the block, and sent only its encrypted form or a placeholder. */
  redacted?: boolean;
  /** The turn stopped before the block did. */
  open?: boolean;
  /** The vendor gave the block up unfinished, at a limit or for another model, and still billed it. */
  abandoned?: boolean;
  /** The model that wrote the block, when another model finished the turn. */
  model?: string;
}

/** What the request asked to be shown of the reasoning. */
export interface ReasoningRequest {
  /** `summarized`, `omitted`, `updates` or `titles`. It is left out when the request set none. */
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
  /** It is normal for this format to bill reasoning and return nothing of it. */
  mayOmitReasoning?: boolean;
  /** In this format only the final usage can show that a turn reasoned, and it did not come. */
  lacksUsage?: boolean;
  /** A part of the response could not be understood. */
  malformed?: boolean;
}
