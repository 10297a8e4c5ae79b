import { join } from 'node:path';
import { AGENTS } from '@thinkspan/agents';
import { expect, test } from 'vitest';
import { PEERS } from '../support/claude-code.js';

test("each of the Agent SDK's built-in tools has an effect in Claude Code's table", async () => {
  const { BUILTIN_TOOL_NAMES } = await import(join(PEERS, '@anthropic-ai/claude-agent-sdk/sdk.mjs'));
  const { tools } = AGENTS['claude-code'];
  expect(BUILTIN_TOOL_NAMES).toContain('Projects');
  expect([...BUILTIN_TOOL_NAMES].filter((name) => !tools.has(name))).toEqual([]);
  expect(tools.get('Projects')).toBe('publish');
});
