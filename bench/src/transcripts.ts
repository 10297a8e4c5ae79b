// Makes transcripts in today's format, the same for the same arguments. As in real logs, 56% of the
// bytes are tools' results, 20% are answers and 19% are `progress` records.

import { appendFileSync, mkdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { CODE, Filler, LISTING, PROSE, SIGNATURES } from './filler.js';
import { shellCommand } from './shell-commands.js';

const TOOLS = ['Bash', 'Read', 'Edit', 'Bash', 'Read', 'Grep', 'Bash', 'Edit'];
const BYTES_A_CALL = 20_000;
const USAGE = {
  input_tokens: 5,
  cache_creation_input_tokens: 900,
  cache_read_input_tokens: 60_000,
  output_tokens: 300,
  output_tokens_details: { thinking_tokens: 120 },
  service_tier: 'standard',
  cache_creation: { ephemeral_1h_input_tokens: 0, ephemeral_5m_input_tokens: 900 },
};

interface Call {
  input: object;
  /** What the model is told, and what Claude Code keeps beside that. */
  told: string;
  kept: object;
}

export class TranscriptWriter {
  turns = 0;
  readonly #filler = new Filler();
  #sessionId = '';
  #commands = 0;
  #now = Date.parse('2026-01-01T00:00:00Z');

  /** Writes one session of about this size, or a subagent of the session before. */
  session(folder: string, bytes: number, isSidechain = false): void {
    const id = this.#filler.id();
    if (!isSidechain) this.#sessionId = id;
    const path = join(folder, isSidechain ? `${this.#sessionId}/subagents/agent-${id}.jsonl` : `${id}.jsonl`);
    mkdirSync(dirname(path), { recursive: true });
    const calls = Math.min(TOOLS.length, Math.floor(bytes / BYTES_A_CALL));
    for (let written = 0; written < bytes;) written += this.prompt(path, this.#sessionId, calls, isSidechain);
  }

  /** Appends the work on one prompt, and returns its size. */
  prompt(path: string, sessionId: string, calls = TOOLS.length, isSidechain = false): number {
    const filler = this.#filler;
    let parentUuid: string | null = null;
    let lines = '';
    const add = (fields: object) => {
      const [uuid, timestamp] = [filler.id(), new Date((this.#now += 2000)).toISOString()];
      const place = {
        userType: 'external',
        cwd: '/srv/shop',
        sessionId,
        version: '2.1.358',
        gitBranch: 'main',
      };
      lines += `${JSON.stringify({ parentUuid, isSidechain, ...fields, uuid, timestamp, ...place })}\n`;
      parentUuid = uuid;
    };
    add({ type: 'user', message: { role: 'user', content: filler.text(PROSE, 600) } });
    add({ type: 'attachment', attachment: { type: 'file', content: filler.text(CODE, 4000) } });
    for (const name of TOOLS.slice(0, calls)) {
      const [id, { input, told, kept }] = [`toolu_${filler.id()}`, this.#call(name)];
      this.#answer({ type: 'tool_use', id, name, input }).forEach(add);
      for (const data of this.#progress(name, told)) add({ type: 'progress', data, toolUseID: id });
      const content = [{ tool_use_id: id, type: 'tool_result', content: told }];
      add({ type: 'user', message: { role: 'user', content }, toolUseResult: kept });
    }
    this.#answer({ type: 'text', text: filler.text(PROSE, 600) }).forEach(add);
    add({ type: 'system', subtype: 'turn_duration', durationMs: 60_000 });
    appendFileSync(path, lines);
    return Buffer.byteLength(lines);
  }

  #answer(action: { type: string } & Record<string, unknown>): object[] {
    const id = `msg_${this.#filler.id()}`;
    const thinking = {
      type: 'thinking',
      thinking: this.turns++ % 4 ? '' : this.#filler.text(PROSE, 400),
      signature: id + SIGNATURES.slice(0, this.#filler.size(700)),
    };
    return [thinking, action].map((block) => ({
      message: {
        id,
        type: 'message',
        role: 'assistant',
        model: 'claude-opus-5-6',
        content: [block],
        stop_reason: action.type === 'tool_use' ? 'tool_use' : 'end_turn',
        stop_sequence: null,
        usage: USAGE,
      },
      requestId: `req_${id}`,
      type: 'assistant',
    }));
  }

  #call(tool: string): Call {
    const text = (source: string, median: number) => this.#filler.text(source, median);
    const filePath = `/srv/shop/src/step${String(this.turns)}.ts`;
    if (tool === 'Read') {
      const told = text(LISTING, 5500);
      const file = { filePath, content: CODE.slice(0, told.length * 0.85) };
      return { input: { file_path: filePath }, told, kept: { type: 'text', file } };
    }
    if (tool === 'Edit') {
      const [before, after] = [text(CODE, 200), text(CODE, 300)];
      const structuredPatch = [{ oldStart: 1, newStart: 1, lines: (before + after).split('\n') }];
      return {
        input: { file_path: filePath, old_string: before, new_string: after },
        told: `The file ${filePath} has been updated.`,
        kept: {
          filePath,
          oldString: before,
          newString: after,
          originalFile: text(CODE, 9000),
          structuredPatch,
        },
      };
    }
    const told = text(CODE, 1300);
    const input = tool === 'Bash' ? { command: shellCommand(this.#commands++) } : { pattern: 'load' };
    return { input, told, kept: { stdout: told, stderr: '', interrupted: false } };
  }

  /** A hook ran, a command has printed something, or a subagent's message is copied. */
  #progress(tool: string, output: string): object[] {
    const hook = { type: 'hook_progress', hookEvent: 'PostToolUse', hookName: tool, command: 'callback' };
    if (tool === 'Bash')
      return [{ type: 'bash_progress', output: output.slice(-200), fullOutput: output, totalLines: 9 }, hook];
    if (tool !== 'Grep') return [hook];
    return [LISTING, CODE, PROSE].map((source) => {
      const content = [{ type: 'tool_result', content: this.#filler.text(source, 3500) }];
      return { type: 'agent_progress', message: { type: 'user', message: { role: 'user', content } } };
    });
  }
}

/** Fills a Claude Code config folder, and returns how many turns it holds. */
export function writeTranscripts(
  config: string,
  megabytes: number,
  sessionMegabytes = 2.5,
  writer = new TranscriptWriter(),
): number {
  for (let index = 0; index < megabytes / sessionMegabytes; index++) {
    writer.session(join(config, 'projects', `project-${String(index % 10)}`), sessionMegabytes * 1e6);
  }
  return writer.turns;
}

/** As real folders are: most files are small, half are subagents', and a few hold most of the bytes. */
export function writeSmallTranscripts(
  config: string,
  files: number,
  writer = new TranscriptWriter(),
): number {
  const sizes = new Filler();
  for (let index = 0; index < files; index++) {
    const project = join(config, 'projects', `project-${String(Math.floor(index / 40))}`);
    writer.session(project, sizes.size(125) ** 2, index % 2 === 1);
  }
  return writer.turns;
}
