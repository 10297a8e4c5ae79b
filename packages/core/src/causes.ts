import type { Visibility } from './visibility.js';

interface CauseEntry {
  visibility: Visibility;
  when: string;
  /** What helps whatever the source. A dialect or an agent replaces it with one that names its own setting. */
  remedy: string;
}

const ASK = 'Ask for reasoning summaries in the request, if the API has a setting for that.';

export const CAUSES = {
  no_block: {
    visibility: 'withheld',
    when: 'Reasoning was billed and no thinking block came, or a block has neither text nor signature.',
    remedy: 'Make the gateway or proxy in front of the API pass thinking blocks through unchanged.',
  },
  not_returned: {
    visibility: 'withheld',
    when: 'The model reasoned and nothing of it came, as is normal for this API or log.',
    remedy: 'No setting is known to help. Review the prompt and the actions of that turn instead.',
  },
  redacted: {
    visibility: 'encrypted',
    when: 'The vendor redacted a block of reasoning.',
    remedy: 'No setting reveals a redacted block. Review the prompt and the actions of that turn instead.',
  },
  partial: {
    visibility: 'encrypted',
    when: 'Some reasoning blocks are readable and some are not.',
    remedy: 'No setting makes the API summarise every block. Treat the readable part as incomplete.',
  },
  display_omitted: {
    visibility: 'encrypted',
    when: 'The request asked for no summary.',
    remedy: ASK,
  },
  updates_only: {
    visibility: 'encrypted',
    when: 'The request asked for display "updates", which gives only progress notes.',
    remedy: ASK,
  },
  titles_only: {
    visibility: 'encrypted',
    when: 'The request asked for display "titles", or the summary is only headings.',
    remedy: 'No setting is known to turn headings into a summary. Treat them as status lines.',
  },
  empty_summary: {
    visibility: 'encrypted',
    when: 'The request asked for a summary and got none.',
    remedy: 'The request is right, and the API leaves some turns without a summary. No setting helps.',
  },
  model_default: {
    visibility: 'encrypted',
    when: 'The request did not ask for a summary.',
    remedy: ASK,
  },
  unrecorded: {
    visibility: 'encrypted',
    when: 'The source does not say what was asked, or names a display that Thinkspan does not know.',
    remedy: ASK,
  },
  request_failed: {
    visibility: 'unknown',
    when: 'The request failed before it showed whether the model reasoned.',
    remedy: 'Read error.type on the span, and fix or retry the request.',
  },
  interrupted: {
    visibility: 'unknown',
    when: 'The response was stopped before its reasoning could be judged.',
    remedy: 'Let the response finish. Look for early aborts, short timeouts and a low output limit.',
  },
  not_observed: {
    visibility: 'unknown',
    when: 'The app took the raw response, or never read it.',
    remedy: 'Read every response to its end, and poll a background response until it is done.',
  },
  not_reported: {
    visibility: 'unknown',
    when: 'Only usage could have shown reasoning, and none came.',
    remedy: 'Make the server or gateway report usage with each response.',
  },
  unreadable: {
    visibility: 'unknown',
    when: 'The response or record is malformed, or past the size limit.',
    remedy: 'Look for a gateway or tool that rewrites or cuts it. If it is sound, update Thinkspan.',
  },
  unlisted_model: {
    visibility: 'unknown',
    when: 'There is text, but from a model that is in no listed family.',
    remedy: 'If the model returns its own reasoning, add it to THINKSPAN_FULL_MODELS.',
  },
  unrecognized_display: {
    visibility: 'unknown',
    when: 'There is text, but under a display value that Thinkspan does not know.',
    remedy: 'Update Thinkspan, or set thinking.display to "summarized" in the request.',
  },
  not_instrumented: {
    visibility: 'unknown',
    when: "The Collector plugin found billed reasoning on another tracer's span.",
    remedy: 'Import thinkspan/register in that service. For a coding agent, run thinkspan hook install.',
  },
} as const satisfies Record<string, CauseEntry>;

export type Cause = keyof typeof CAUSES;
export type Remedies = Partial<Record<Cause, string>>;

export const CAUSE_NAMES = Object.keys(CAUSES) as Cause[];

/** The remedies for every cause that comes down to a summary that was not asked for. */
export function askForSummaries(how: string): Remedies {
  return { display_omitted: how, updates_only: how, model_default: how, unrecorded: how };
}
