import { toolTable } from '@thinkspan/core';

/** `sql` reaches only the session's own database of to-dos and notes: Copilot CLI refuses ATTACH and VACUUM INTO. */
export const tools = toolTable({
  shell: 'bash powershell',
  read: `view grep rg glob read_bash list_bash read_powershell list_powershell task task_complete read_agent
    write_agent list_agents skill ask_user report_intent update_todo exit_plan_mode sql session_store_sql
    fetch_copilot_cli_documentation`,
  fetch: 'web_fetch web_search',
  write: 'create edit apply_patch store_memory stop_bash stop_powershell',
  run: 'write_bash write_powershell',
});
