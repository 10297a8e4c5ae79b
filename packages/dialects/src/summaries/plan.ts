import { namesLanguageModel, textKindOf } from '@thinkspan/core';

/** The one field with which a request asks for a summary. */
export interface SummaryField {
  path: string[];
  value: unknown;
  /** The request asks for less there, which only `always` overrides. */
  overrides?: boolean;
  /** The server wants this request to match an earlier one, which may have been changed. */
  followsEarlier?: boolean;
  /** What a refusal usually means. */
  ifRefused?: string;
}

/** The field to set, or why none can be. It is `undefined` where the request already asks, or will not reason. */
export type SummaryPlan = SummaryField | { obstacle: string } | undefined;

/** Whether a model may have a summary to give. A name that says nothing, such as a deployment's, may stand for one. */
export function maySummarize(model: string | undefined): boolean {
  return textKindOf(model) === 'summarized' || !namesLanguageModel(model);
}

export function mightStartReasoning(setting: string): SummaryPlan {
  return {
    obstacle: `the request has no ${setting}, and with this model, asking might start reasoning. If the model reasons, set ${setting} in the request.`,
  };
}
