import { SamplingDecision, type Sampler, type SamplingResult } from '@opentelemetry/sdk-trace';
import { SEMCONV } from '@thinkspan/core';

const ALWAYS_KEPT = new Set<unknown>(['chat', 'execute_tool']);

/** Keeps every turn and tool call, and leaves all other spans to the app's own sampler. */
export class ThinkspanSampler implements Sampler {
  readonly #others: Sampler;

  constructor(others: Sampler) {
    this.#others = others;
  }

  shouldSample(...span: Parameters<Sampler['shouldSample']>): SamplingResult {
    const result = this.#others.shouldSample(...span);
    const [, , , , attributes] = span;
    return ALWAYS_KEPT.has(attributes[SEMCONV.OPERATION])
      ? { ...result, decision: SamplingDecision.RECORD_AND_SAMPLED }
      : result;
  }

  toString(): string {
    return `ThinkspanSampler{${this.#others.toString()}}`;
  }
}
