import { askForSummaries, type Remedies } from '@thinkspan/core';

export const remedies: Remedies = {
  ...askForSummaries('Copilot CLI already asks for summaries, and no setting is known to get more.'),
  not_reported: 'Copilot CLI recorded no usage for this response. Version 1.0.102 records it, so update.',
};
