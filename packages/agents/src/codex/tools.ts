import { toolTable } from '@thinkspan/core';

export const tools = toolTable({
  // A hook is told of any of these as Bash.
  shell: 'exec_command shell shell_command local_shell Bash',
  read: 'update_plan view_image request_user_input spawn_agent wait wait_agent resume_agent close_agent send_message send_input',
  fetch: 'web_search',
  write: 'apply_patch',
  run: 'exec write_stdin js_repl',
});
