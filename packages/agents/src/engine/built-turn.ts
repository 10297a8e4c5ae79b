import { textKindOf, type Settings, type ToolCall } from '@thinkspan/core';
import { TurnBuilder, type ReasoningText } from '@thinkspan/dialects';

/** A response that a log keeps in separate fields. Reasoning that a server left in the answer is taken out of it. */
export function buildTurn(
  reasoning: ReasoningText[],
  answer: string,
  calls: ToolCall[],
  model: string | undefined,
  { captureContent, fullModels }: Settings,
): TurnBuilder {
  const built = new TurnBuilder(captureContent);
  built.reasoning.push(...reasoning);
  if (captureContent) built.parts.push(...reasoning);
  built.addText(answer);
  for (const call of calls) built.add({ type: 'call', call });
  built.separateInlineReasoning(model ?? '', textKindOf(model, fullModels));
  return built;
}
