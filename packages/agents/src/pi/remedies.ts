import { askForSummaries, type Remedies } from '@thinkspan/core';

export const remedies: Remedies = {
  ...askForSummaries('pi already asks for summaries, and no setting is known to get more.'),
  not_reported: 'pi recorded no count of reasoning tokens. Update pi, and make the provider report usage.',
};
