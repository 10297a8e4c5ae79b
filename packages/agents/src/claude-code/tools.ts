import { toolTable } from '@thinkspan/core';

export const tools = toolTable({
  shell: 'Bash Monitor',
  read: `Read Glob Grep LS LSP NotebookRead BashOutput TaskOutput Agent Task Workflow Skill SlashCommand
    TodoRead TodoWrite TaskCreate TaskUpdate TaskGet TaskList TeamCreate TeamDelete CronList ScheduleWakeup
    SendMessage SendUserMessage PushNotification AskUserQuestion EnterPlanMode ExitPlanMode StructuredOutput ToolSearch
    EndConversation ListAgents ListMcpResourcesTool ReadNotifications ReportFindings SetGoal SubagentHandback WaitForMcpServers
    OfferChromeSetup ShowOnboardingRolePicker propose_skills`,
  fetch: 'WebFetch WebSearch ReadMcpResourceTool ReadMcpResourceDirTool',
  write:
    'Write Edit MultiEdit NotebookEdit KillBash KillShell TaskStop CronCreate CronDelete EnterWorktree ExitWorktree',
  run: 'PowerShell REPL',
  publish: 'RemoteTrigger Artifact ClaudeDesign Projects SendFeedback SendUserFile ShareOnboardingGuide',
});
