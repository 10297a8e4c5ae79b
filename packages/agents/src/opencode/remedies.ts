import { askForSummaries, type Remedies } from '@thinkspan/core';

export const remedies: Remedies = {
  ...askForSummaries(
    'For Claude, opencode asks for summaries only under a variant: use --variant high, or in 2.x -m PROVIDER/MODEL#high. For OpenAI it already asks.',
  ),
  not_reported: 'opencode recorded no usage for this response. Make the provider report it.',
};
