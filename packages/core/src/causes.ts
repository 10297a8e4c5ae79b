import type { Visibility } from './visibility.js';

interface CauseEntry {
  visibility: Visibility;
  when: string;
  remedy: string;
}

const ASK_IN_API = 'Set thinking.display to "summarized" in the request.';

/** Each cause with its one remedy. The audit, the alerts and the docs all show this text. */
export const CAUSES = {
  no_block: {
    visibility: 'withheld',
    when: 'Reasoning was billed and no thinking block came, or a block has neither text nor signature.',
    remedy: 'Make the gateway or proxy in front of the API pass thinking blocks through unchanged.',
  },
  redacted: {
    visibility: 'encrypted',
    when: 'The response has a redacted_thinking block.',
    remedy: 'No setting reveals a redacted block. Review the prompt and the actions of that turn instead.',
  },
  partial: {
    visibility: 'encrypted',
    when: 'Some reasoning blocks are readable and some are not.',
    remedy: `${ASK_IN_API} If it is set, the API gave no summary for some blocks: treat the rest as incomplete.`,
  },
  display_omitted: {
    visibility: 'encrypted',
    when: 'The request asked for display "omitted".',
    remedy: `${ASK_IN_API} With claude -p, add --thinking-display summarized.`,
  },
  updates_only: {
    visibility: 'encrypted',
    when: 'The request asked for display "updates", which gives only progress notes.',
    remedy: `${ASK_IN_API} In interactive Claude Code, set "showThinkingSummaries": true in settings.json.`,
  },
  titles_only: {
    visibility: 'encrypted',
    when: 'The request asked for display "titles", which gives only status lines.',
    remedy: `${ASK_IN_API} Titles are status lines, not an account of the reasoning.`,
  },
  empty_summary: {
    visibility: 'encrypted',
    when: 'The request asked for a summary and got none.',
    remedy: 'The request is right. If this is frequent, check that no gateway drops thinking.display.',
  },
  model_default: {
    visibility: 'encrypted',
    when: 'The request set no display.',
    remedy: `${ASK_IN_API} Newer models omit the summary unless asked.`,
  },
  unrecorded: {
    visibility: 'encrypted',
    when: 'The source does not say what was asked, or names a display that Thinkspan does not know.',
    remedy: `Update Claude Code and set "showThinkingSummaries": true in settings.json. In an app, set thinking.display to "summarized".`,
  },
  request_failed: {
    visibility: 'unknown',
    when: 'The request failed before any output was seen.',
    remedy: 'Read error.type on the span, and fix or retry the request.',
  },
  interrupted: {
    visibility: 'unknown',
    when: 'The call was aborted before any output was seen.',
    remedy: 'Let the response finish. Look for early aborts and short timeouts.',
  },
  not_observed: {
    visibility: 'unknown',
    when: 'The app took the raw response, or never read it.',
    remedy: 'Use .withResponse() in place of .asResponse(), and read every stream.',
  },
  unlisted_model: {
    visibility: 'unknown',
    when: 'There is text, but from a model that is not Claude.',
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
    remedy: 'Import thinkspan/register in that service. For Claude Code, run thinkspan hook install.',
  },
} as const satisfies Record<string, CauseEntry>;

export type Cause = keyof typeof CAUSES;

export const CAUSE_NAMES = Object.keys(CAUSES) as Cause[];
