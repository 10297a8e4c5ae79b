import { asArray, asName, asObject, isObject, type JsonObject } from '@thinkspan/helpers';
import { otherPart, reasoningPart, textPart, toolCall, type Message, type Part } from '../shared/message.js';

/** Google's REST API takes each field in either spelling. */
export function field(holder: unknown, camelCase: string): unknown {
  const object = asObject(holder);
  return object[camelCase] ?? object[toSnakeCase(camelCase)];
}

/** The spelling under which `holder` has a field, or is to be given it. */
export function keyOf(holder: unknown, camelCase: string): string {
  const [object, snakeCase] = [asObject(holder), toSnakeCase(camelCase)];
  return snakeCase in object && (object[camelCase] ?? null) === null ? snakeCase : camelCase;
}

const toSnakeCase = (name: string) => name.replace(/[A-Z]/g, (capital) => `_${capital.toLowerCase()}`);

const CODE_EXECUTION = 'code_execution';

export function readPart(part: JsonObject): Part {
  if (typeof part.text === 'string') return part.thought ? reasoningPart(part.text) : textPart(part.text);
  const call = field(part, 'functionCall');
  if (isObject(call)) return { type: 'call', call: toolCall(call.id, call.name, call.args) };
  const answer = field(part, 'functionResponse');
  if (isObject(answer)) {
    const { id, name, response } = answer;
    const failed = Boolean(asObject(response).error);
    return { type: 'result', result: { callId: asName(id), name: asName(name), failed, content: response } };
  }
  return readServerTool(part) ?? otherPart(Object.keys(part).find((name) => !name.startsWith('thought')));
}

function readServerTool({
  executableCode: code,
  codeExecutionResult: run,
  toolCall: call,
  toolResponse: answer,
}: JsonObject): Part | undefined {
  if (isObject(code)) return { type: 'call', call: toolCall(code.id, CODE_EXECUTION, code.code, true) };
  if (isObject(call)) return { type: 'call', call: toolCall(call.id, call.toolType, call.args, true) };
  if (isObject(run)) {
    const failed = run.outcome !== 'OUTCOME_OK' && run.outcome !== 1;
    return {
      type: 'result',
      result: { callId: asName(run.id), name: CODE_EXECUTION, failed, content: run.output },
    };
  }
  if (!isObject(answer)) return undefined;
  return {
    type: 'result',
    result: { callId: asName(answer.id), name: asName(answer.toolType), content: answer.response },
  };
}

export function readMessage({ role, parts }: JsonObject): Message {
  return {
    role: role === 'model' ? 'assistant' : (asName(role) ?? 'user'),
    parts: (isObject(parts) ? [parts] : asArray(parts)).map(asObject).flatMap((part) => {
      const signature = field(part, 'thoughtSignature');
      return signature ? [reasoningPart('', signature), readPart(part)] : readPart(part);
    }),
  };
}
