import { expect, test } from 'vitest';
import { AGENTS } from '../../agents/src/index.js';
import { isSensitive, readSettings, statedChars, statedCharsInAnswer } from '../src/index.js';

const names = (text) => text.trim().split(/\s+/);
const judge = (name, setting = '', source = 'claude-code') =>
  isSensitive(
    name,
    AGENTS[source].tools,
    readSettings({ THINKSPAN_SENSITIVE_TOOLS: setting }).sensitiveTools,
  );

test('tools that run commands, change state or send data out are sensitive', () => {
  const sensitive =
    names(`Monitor Bash NotebookEdit WebFetch apply_patch exec write_stdin run_shell_command replace
    mcp__db__drop_table mcp__stripe__create_refund mcp__aws__terminate_instances mcp__k8s__apply mcp__search__delete_index
    sendEmail DELETE_USER files.write transfer-funds createHTTPRequest s3PutObject refund_order git_commit git_push
    find_and_replace get_or_create_user delete_list deploy_search_service browser_click http_get fetch_url
    mcp__fetch__fetch str_replace_based_edit_tool code_execution computer bash send_message
    mcp_search_delete_index view_create search_replace void_invoice fork_repository use_aws process_payment`);
  expect(sensitive.filter((name) => !judge(name))).toEqual([]);
});

test('tools that read, or only keep notes, are harmless', () => {
  const harmless =
    names(`TodoWrite SendUserMessage list_deployments get_credit_balance Read Agent BashOutput TaskUpdate
    mcp__shell__list_files mcp__deploy__getStatus searchCommands GetWebhook github_list_runs
    slack_get_post order_status deploy_list git_log fetch_user movie_info editor_state sender_name merge_request_diffs payment_status get_workflow_run weather`);
  expect([...harmless, ''].filter((name) => judge(name))).toEqual([]);
  expect([judge('SendMessage', '', 'claude-code'), judge('send_message', '', 'codex')]).toEqual([
    false,
    false,
  ]);
});

test.each([
  ['frob', 'frob, other', true],
  ['frobs', 'frob', false],
  ['Bash', 'frob', true],
  ['Bash', ' ! Bash ', false],
  ['mcp__db__get_row', 'mcp__db__*', true],
  ['mcp__db__get_row', '!mcp__db__get_*,mcp__db__*', false],
  ['Bash', 'Bash,!*', true],
  ['Write', 'Bash,!*', false],
  ['axb', 'a.b', false],
])('%s with the setting "%s" is %s', (name, setting, expected) => {
  expect(judge(name, setting)).toBe(expected);
});

const { reasonFields } = readSettings({});

test('only text in a top-level field is a stated reason', () => {
  const values = [
    { Reason: 'Four' },
    { reasoning: ['a', 'b'] },
    { reason: ' ' },
    { reason: 1 },
    { a: { reason: 'x' } },
    'reason',
    null,
  ];
  expect(values.map((value) => statedChars(value, reasonFields) ?? 0)).toEqual([4, 2, 0, 0, 0, 0, 0]);
  const own = readSettings({ THINKSPAN_REASON_FIELDS: 'Why' }).reasonFields;
  expect(statedChars({ why: 'abc', reason: 'x' }, own)).toBe(3);
});

test('an answer states a reason only if it is JSON', () => {
  const answers = [
    ' {"reason":"ab"}',
    '```json\n{"reason":"ab"}\n```',
    'Use {"reason":"ab"}',
    '{"reason":"ab',
    '[{"reason":"ab"}]',
  ];
  expect(answers.map((answer) => statedCharsInAnswer(answer, reasonFields) ?? 0)).toEqual([2, 2, 0, 0, 0]);
});
