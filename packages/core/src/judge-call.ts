import { asName } from '@thinkspan/helpers';
import type { ToolTable } from './effect.js';
import { isSensitive, sensitiveByRule } from './sensitive-tools.js';
import type { Settings } from './settings.js';
import type { JudgedCall, ToolCall } from './span-attributes.js';
import { statedChars } from './stated-reason.js';

/** What a span needs of a call. The arguments are let go here, unless content is captured. */
export function judgeCall(
  { id, name, namespace, remote, input }: ToolCall,
  settings: Settings,
  tools?: ToolTable,
): JudgedCall {
  const { sensitiveTools: rules } = settings;
  const isMcp = tools !== undefined && namespace?.startsWith('mcp__') === true;
  // An agent's own tools go by their bare names, whatever namespace the model sees them in.
  const joined = isMcp
    ? `${namespace.replace(/__$/, '')}__${name.replace(/^_+/, '')}`
    : namespace && !tools && `${namespace}.${name}`;
  const fullName = asName(joined) ?? name;
  return {
    id,
    name: fullName,
    remote,
    input: settings.captureContent ? input : undefined,
    sensitive:
      sensitiveByRule(fullName, rules) ??
      sensitiveByRule(name, rules) ??
      isSensitive(isMcp ? fullName : name, tools, rules),
    reasonChars: statedChars(input, settings.reasonFields),
  };
}
