import type { Remedies } from '@thinkspan/core';

export const remedies: Remedies = {
  not_returned: 'Gemini CLI already asks for summaries, and its log drops signatures. No setting helps.',
  not_reported: 'Gemini CLI recorded no usage for this response. No setting helps.',
};
