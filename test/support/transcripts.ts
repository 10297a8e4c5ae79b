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

  get id() {
    return this.common.sessionId;
  }

  get text() {
    return toLines(this.records);
  }
}

export const toLines = (records) => records.map((record) => `${JSON.stringify(record)}\n`).join('');
