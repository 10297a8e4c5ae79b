import { asCount, asObject, hasText, isObject, type JsonObject } from '@thinkspan/helpers';
import { readToolCall } from '../openai-chat/messages.js';
import { ResponseReader, type Tokens } from '../shared/response-reader.js';

export class OllamaReader extends ResponseReader {
  protected override readonly traits = { hasPlainEvents: true, rawText: 'any' } as const;

  protected readTokens(usage: JsonObject): Tokens {
    return { input: asCount(usage.input), output: asCount(usage.output) };
  }

  /** A whole response has the form of a stream's last line. */
  protected readBody(body: unknown): void {
    this.readEvent(asObject(body));
  }

  protected readEvent(line: JsonObject): void {
    if (line.error) this.fail(line.error);
    if (typeof line.done !== 'boolean') return;
    this.identify(undefined, line.model);
    this.isUnmistakable ||= isObject(line.message);
    // /api/generate has the same fields, with no message around them.
    for (const message of this.objects([line.message ?? line])) {
      const thinking = this.text(message.thinking);
      if (hasText(thinking) || this.built.reasoning.length > 0)
        this.built.unsignedReasoning().append(thinking);
      this.built.addText(this.text(message.content ?? message.response));
      for (const entry of this.objects(message.tool_calls))
        this.built.add({ type: 'call', call: readToolCall(entry) });
    }
    if (!line.done) return;
    this.built.mergeUsage({ input: line.prompt_eval_count, output: line.eval_count });
    this.stop(line.done_reason, 'length');
    this.whole = this.done = true;
  }
}
