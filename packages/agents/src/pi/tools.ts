import { toolTable } from '@thinkspan/core';

/** It runs a script, which can act only by calling the other tools. */
export const SCRIPT_TOOL = 'codemode';

export const tools = toolTable({
  shell: 'bash powershell',
  read: 'read grep find ls tool_search',
  write: 'edit write',
  run: SCRIPT_TOOL,
});
