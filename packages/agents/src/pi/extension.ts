/** pi's part of the file that it loads. A throw in `tool_call` blocks the call, so exporting has no handler there. */
export const EXTENSION = `
export default function (pi) {
  const about = ({ sessionManager }) => ({ log: sessionManager.getSessionFile(), sessionId: sessionManager.getSessionId() });
  for (const type of ['agent_settled', 'session_shutdown'])
    pi.on(type, async (_event, ctx) => void (await run('export', { type, pid: process.pid, ...about(ctx) })));
  if (!COMMANDS.guard) return;

  // The calls of a script reach the log only when it ends.
  let steps = [];
  pi.on('tool_call', async ({ toolCallId: id, toolName: name, input, parentToolCallId }, ctx) => {
    if (!parentToolCallId) steps = [];
    const call = { id, name, arguments: input };
    const held = await run('guard', { call, steps, ...about(ctx) });
    const isAllowed = !held || (held.mode === 'ask' && ctx.hasUI && (await ctx.ui.confirm('Run ' + name + '?', held.reason)));
    if (!isAllowed) return { block: true, reason: held.reason };
    if (parentToolCallId) steps.push(call);
  });
}`;
