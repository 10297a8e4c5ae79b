import { asName } from '@thinkspan/helpers';
import { isSensitive, sensitiveByRule } from './sensitive-tools.js';
import type { Settings } from './settings.js';
import type { JudgedCall, ToolCall } from './span-attributes.js';
import { statedChars } from './stated-reason.js';

/** What a span needs of a call. The arguments are let go here, unless content is captured. */
export function judgeCall(
  { id, name, namespace, remote, input }: ToolCall,
  source: string,
  settings: Settings,
): JudgedCall {
  const { sensitiveTools: rules } = settings;
  // Each agent spells a namespace in its own way.
  const fullName = (namespace && source === 'app' ? asName(`${namespace}.${name}`) : undefined) ?? name;
  return {
    id,
    name: fullName,
    remote,
    input: settings.captureContent ? input : undefined,
    sensitive: sensitiveByRule(fullName, rules) ?? isSensitive(name, source, rules),
    reasonChars: statedChars(input, settings.reasonFields),
  };
}
