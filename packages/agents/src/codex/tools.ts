import { toolTable } from '@thinkspan/core';

export const tools = toolTable({
  // A hook is told of any of these as Bash.
  shell: 'exec_command shell shell_command local_shell Bash',
  read: `update_plan view_image request_user_input spawn_agent wait wait_agent resume_agent close_agent send_message send_input
    followup_task interrupt_agent list_agents request_user_input_async send_message_to_user_async request_permissions
    tool_search sleep wait_for_environment get_context_remaining list_mcp_resources list_mcp_resource_templates
    list_agent_models curr_time`,
  fetch: 'web_search read_mcp_resource',
  write: 'apply_patch',
  run: 'exec write_stdin js_repl request_plugin_install',
});
