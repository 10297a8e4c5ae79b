import {
  statedCharsInAnswer,
  textKindOf,
  type Settings,
  type ToolCall,
  type TurnRecord,
} from '@thinkspan/core';
import { TurnBuilder, type Part, type ReasoningText } from '@thinkspan/dialects';

/** A response that a log keeps in separate fields. Reasoning that a server left in the answer is taken out of it. */
export function buildTurn(
  reasoning: ReasoningText[],
  answer: string,
  calls: ToolCall[],
  model: string | undefined,
  { captureContent, fullModels }: Settings,
): TurnBuilder {
  const built = new TurnBuilder(captureContent);
  built.model = model;
  built.reasoning.push(...reasoning);
  if (captureContent) built.parts.push(...reasoning);
  built.addText(answer);
  for (const call of calls) built.add({ type: 'call', call });
  built.separateInlineReasoning(model ?? '', textKindOf(model, fullModels));
  return built;
}

export interface ModelResponse {
  record: TurnRecord;
  content: (Part | ReasoningText)[];
}

/** For an agent that calls many vendors. `logged` is what its log says beside the response's content. */
export function finishTurn(
  built: TurnBuilder,
  settings: Settings,
  logged: Omit<TurnRecord, 'blocks'>,
): ModelResponse {
  const record = {
    model: built.model,
    blocks: built.reasoning.map((block) => block.toBlock()),
    hasOtherOutput: built.hasOtherOutput,
    mayOmitReasoning: !/claude/i.test(built.model ?? ''),
    reasonChars: statedCharsInAnswer(built.answer, settings.reasonFields),
    ...logged,
  };
  return { record, content: built.parts };
}
