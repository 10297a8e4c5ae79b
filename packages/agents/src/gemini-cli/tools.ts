import { toolTable } from '@thinkspan/core';

export const tools = toolTable({
  shell: 'run_shell_command',
  read: `write_todos update_topic complete_task invoke_agent activate_skill ask_user enter_plan_mode
    exit_plan_mode tracker_create_task tracker_update_task tracker_add_dependency tracker_visualize`,
  fetch: 'web_fetch google_web_search read_mcp_resource',
  write: 'write_file replace save_memory',
});
