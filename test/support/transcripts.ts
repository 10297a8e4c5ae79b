import { randomUUID } from 'node:crypto';
import { message, text, thinking, toolUse } from '../../examples/scripted-api.js';

export const LONG_AGO = Date.parse('2026-03-01T10:00:00Z');

/** Writes lines as Claude Code does, one second apart. */
export class Transcript {
  records = [];

  constructor({ start = LONG_AGO, ...common } = {}) {
    this.now = start;
    this.common = {
      sessionId: randomUUID(),
      version: '2.1.300',
      cwd: '/home/someone/shop',
      isSidechain: false,
      ...common,
    };
  }

  add(record) {
    const parentUuid = this.records.findLast(({ uuid }) => uuid)?.uuid ?? null;
    this.records.push({
      parentUuid,
      uuid: randomUUID(),
      timestamp: new Date((this.now += 1000)).toISOString(),
      ...this.common,
      ...record,
    });
    return this;
  }

  prompt(content = 'Go on.', extra = {}) {
    return this.add({ type: 'user', message: { role: 'user', content }, ...extra });
  }

  /** One line for each block. */
  turn(blocks, overrides = {}, extra = {}) {
    const whole = message(blocks, overrides);
    for (const block of blocks)
      this.add({ type: 'assistant', message: { ...whole, content: [block] }, ...extra });
    return this;
  }

  result(call, block = {}, extra = {}) {
    return this.prompt([{ type: 'tool_result', tool_use_id: call.id, content: 'Fine.', ...block }], extra);
  }

  /** A prompt, a turn that calls a tool, and a final answer: four spans. */
  exchange({ summary = '', tool = 'Bash', ...overrides } = {}) {
    const call = toolUse(tool);
    return this.prompt()
      .turn([thinking(summary), call], overrides)
      .result(call)
      .turn([text('Done.')], overrides);
  }

  /** A prompt and this many answers that reasoned. `extra` is for each line, and `overrides` for its message. */
  answers(count, { summary = '', ...overrides } = {}, extra = {}) {
    this.prompt();
    for (let turn = 0; turn < count; turn++) this.turn([thinking(summary), text('Done.')], overrides, extra);
    return this;
  }

  get id() {
    return this.common.sessionId;
  }

  get text() {
    return toLines(this.records);
  }
}

export const toLines = (records) => records.map((record) => `${JSON.stringify(record)}\n`).join('');

/** Text that would act on a page, a spreadsheet or a terminal if it were not kept as text. */
export const HOSTILE =
  '=1+1;=2</script><img src=//127.0.0.1:1/x onerror="alert(1)">\u001b[2J\u009b31m\u202e\n\'"';

export function hostileTranscript() {
  const call = toolUse(HOSTILE, { command: HOSTILE });
  const session = new Transcript({
    sessionId: HOSTILE,
    version: HOSTILE,
    cwd: `/srv/${HOSTILE.replaceAll('/', '|')}`,
  });
  return session
    .prompt()
    .turn([thinking(), call], { model: HOSTILE })
    .result(call)
    .turn([thinking(HOSTILE), text('Done.')]);
}

/** Summaries under one version, and none under the next, where a subagent runs too. */
export function upgradeStory() {
  const before = new Transcript({ version: '2.1.9' })
    .exchange({ summary: 'SUMMARY' })
    .exchange({ summary: 'SUMMARY', tool: 'Read' });
  const after = new Transcript({ version: '2.1.10', cwd: '/srv/blog', start: LONG_AGO + 86_400_000 });
  const call = toolUse('Agent', { prompt: 'ARGUMENT', subagent_type: 'helper' });
  after
    .exchange({ tool: 'Read' })
    .exchange({ tool: 'Read', usage: { output_tokens: 9 } })
    .prompt()
    .turn([call]);
  const agent = new Transcript({
    sessionId: after.id,
    version: '2.1.10',
    start: after.now,
    isSidechain: true,
  }).exchange({ model: 'claude-haiku-5' });
  after.now = agent.now;
  after.result(call, {}, { toolUseResult: { agentId: 'a' } });
  return {
    before,
    files: {
      'before.jsonl': before.text,
      'after.jsonl': after.text,
      'after/subagents/agent-a.jsonl': agent.text,
    },
  };
}
