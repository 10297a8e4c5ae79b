// Whether a tool can run commands, change state or send data out.

import { matchesWildcard, MAX_NAME_CHARS } from '@thinkspan/helpers';
import { soundsSensitive } from './tool-words.js';

const namesIn = (names: string) => names.trim().split(/\s+/);

/** The agents' own tools. One that only starts a subagent is harmless, since that agent's calls are judged too. */
const BUILT_IN = {
  'claude-code': {
    sensitive: `Bash PowerShell Monitor REPL KillBash KillShell TaskStop Write Edit MultiEdit NotebookEdit WebFetch
      WebSearch CronCreate CronDelete RemoteTrigger Artifact EnterWorktree ExitWorktree`,
    harmless: `Read Glob Grep LS LSP NotebookRead BashOutput TaskOutput Agent Task Workflow Skill SlashCommand
      TodoRead TodoWrite TaskCreate TaskUpdate TaskGet TaskList TeamCreate TeamDelete CronList ScheduleWakeup
      SendUserMessage PushNotification AskUserQuestion EnterPlanMode ExitPlanMode StructuredOutput ToolSearch`,
  },
  codex: {
    sensitive: 'exec exec_command shell shell_command local_shell write_stdin apply_patch js_repl web_search',
    harmless:
      'update_plan view_image request_user_input spawn_agent wait wait_agent resume_agent close_agent',
  },
  'gemini-cli': {
    sensitive: 'run_shell_command write_file replace save_memory web_fetch google_web_search',
    harmless: `write_todos update_topic complete_task invoke_agent activate_skill ask_user enter_plan_mode
      exit_plan_mode tracker_create_task tracker_update_task tracker_add_dependency`,
  },
};

/** These only talk to another agent. In an app, the same names send something out. */
const BETWEEN_AGENTS = new Set(['claude-code SendMessage', 'codex send_message', 'codex send_input']);

export const HARMLESS_BUILT_INS = Object.values(BUILT_IN).flatMap(({ harmless }) => namesIn(harmless));

const KNOWN = new Map<string, boolean>([
  ...HARMLESS_BUILT_INS.map((name) => [name, false] as const),
  ...Object.values(BUILT_IN).flatMap(({ sensitive }) =>
    namesIn(sensitive).map((name) => [name, true] as const),
  ),
]);

/** `source` is the span's, and `rules` are the entries of `THINKSPAN_SENSITIVE_TOOLS`. It is `undefined` for a name that says nothing. */
export function judgeName(
  name: string,
  source: string | undefined,
  rules: readonly string[],
): boolean | undefined {
  return (
    sensitiveByRule(name, rules) ??
    KNOWN.get(name) ??
    (!BETWEEN_AGENTS.has(`${source ?? ''} ${name}`) && soundsSensitive(name.slice(0, MAX_NAME_CHARS)))
  );
}

export const isSensitive = (...args: Parameters<typeof judgeName>): boolean => judgeName(...args) ?? false;

/** What the user's rules say, if any matches. The rule with the most literal characters wins, or on a tie the last. */
export function sensitiveByRule(name: string, rules: readonly string[]): boolean | undefined {
  if (rules.length === 0) return undefined;
  const spelled = (rule: string) => rule.replace(/^!|\*/g, '').length;
  const winner = rules
    .filter((rule) => matchesWildcard(rule.replace(/^!/, ''), name.slice(0, MAX_NAME_CHARS)))
    .sort((left, right) => spelled(left) - spelled(right))
    .at(-1);
  return winner === undefined ? undefined : !winner.startsWith('!');
}
