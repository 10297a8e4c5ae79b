import { expect, test } from 'vitest';
import { judge } from './judge.js';

test.each(
  Object.entries({
    read: `list_deployments get_credit_balance mcp__shell__list_files mcp__deploy__getStatus searchCommands GetWebhook github_list_runs
      slack_get_post order_status deploy_list git_log fetch_user movie_info merge_request_diffs get_workflow_run compute_list_instances
      get_terms_and_conditions query-docs directory_tree API-post-search open_nodes get_order_and_customer`,
    fetch: 'fetch_url mcp__fetch__fetch web_search http_get browser_navigate',
    write:
      'files.write edit_file create_directory git_commit find_and_replace search_replace remove_label read_write_file check_out create_draft draft_email delete_observations',
    run: 'weather fetch_and_execute browser_click code_execution computer use_aws mcp__pg__query read_and_frobnicate 天気 browser_close browser_drop transfer_to_billing_agent add_numbers list_add search_index_rebuild',
    publish: `mcp__stripe__create_refund mcp__k8s__apply transfer-funds s3PutObject refund_order git_push get_or_create_user update_status
      deploy_search_service view_create fork_repository slack_post_message edit_issue resolve_ticket snooze_search`,
    destroy:
      'mcp__db__drop_table mcp__aws__terminate_instances mcp_search_delete_index DELETE_USER delete_list delete_logs compute_delete_instance',
    send: 'sendEmail send_messages upload_file http_post email_customer',
  }),
)('names that %s', (effect, names) => {
  const judged = names.split(/\s+/).map((name) => [name, judge(name).effect]);
  expect(judged.filter(([, found]) => found !== effect)).toEqual([]);
});

test.each([
  ["SELECT 'DROP TABLE a' AS note -- ; DELETE FROM a", 'read'],
  ['WITH recent(id) AS (SELECT max(id) FROM a) SELECT * FROM recent;', 'read'],
  ['select updated_at, "delete" from a for update', 'read'],
  ['SELECT * INTO b FROM a', 'write'],
  ['EXPLAIN ANALYZE UPDATE a SET b = 1', 'write'],
  ['CREATE TABLE a (b int REFERENCES c ON DELETE CASCADE)', 'write'],
  ['SELECT my_function()', 'run'],
  ['CALL tidy()', 'run'],
  ["SELECT 'never closed", 'run'],
  ['GRANT ALL ON a TO b', 'publish'],
  ['/* tidy */ dRoP TABLE a', 'destroy'],
  ['WITH gone AS (DELETE FROM a RETURNING *) SELECT * FROM gone', 'destroy'],
  ['ALTER TABLE a DROP COLUMN b', 'destroy'],
  [String.raw`SELECT '\''; DROP TABLE a; -- '`, 'destroy'],
  [String.raw`SELECT '\'; DROP TABLE a; -- '`, 'destroy'],
])('the SQL %s is %s', (sql, effect) => {
  expect([
    judge('mcp__postgres__query', { query: sql }).effect,
    judge('execute_sql', { sql }).effect,
  ]).toEqual([effect, effect]);
});

test.each([
  ['search_docs', { query: 'DROP TABLE syntax' }, 'read'],
  ['delete_rows', { sql: 'SELECT 1' }, 'destroy'],
  ['list_rows', { sql: 'DROP TABLE a' }, 'destroy'],
  ['frobnicate', { command: 'ls' }, 'run'],
  ['mcp__box__run_in_sandbox', { command: 'rm -r a' }, 'destroy'],
  ['str_replace_based_edit_tool', { command: 'view' }, 'read'],
  ['str_replace_based_edit_tool', { command: 'create' }, 'write'],
  ['fetch', { url: 'http://localhost:3000' }, 'run'],
  ['fetch', { url: 'https://example.com', method: 'POST' }, 'send'],
])('%s with %j is %s', (name, input, effect) => {
  expect(judge(name, input).effect).toBe(effect);
});

test.each([
  ['frob', 'frob, other', 'publish'],
  ['delete_all', 'delete_all', 'destroy'],
  ['frobs', 'frob', 'run'],
  ['frob', ' ! frob ', 'read'],
  ['frob', 'frob = Fetch', 'fetch'],
  ['get_row', 'get_row=raed', 'publish'],
  ['mcp__db__get_row', 'mcp__db__*=send', 'send'],
  ['mcp__db__get_row', '!mcp__db__get_*,mcp__db__*', 'read'],
  ['axb', 'a.b', 'run'],
])('%s with the setting "%s" is %s', (name, setting, effect) => {
  expect(judge(name, {}, { THINKSPAN_SENSITIVE_TOOLS: setting }).effect).toBe(effect);
});
