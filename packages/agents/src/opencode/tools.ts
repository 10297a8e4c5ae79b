import { toolTable } from '@thinkspan/core';

/** The names of 1.x and of 2.x. */
export const tools = toolTable({
  shell: 'bash shell',
  read: `read grep glob list lsp task subagent skill question todoread todowrite plan_enter plan_exit invalid`,
  fetch: 'webfetch websearch codesearch',
  write: 'write edit multiedit patch apply_patch experimental_image_generate',
  run: 'execute',
});
