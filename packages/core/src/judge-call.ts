import { isSensitive } from './sensitive-tools.js';
import type { Settings } from './settings.js';
import type { JudgedCall, ToolCall } from './span-attributes.js';
import { statedChars } from './stated-reason.js';

/** What a span needs of a call. The arguments are let go here, unless content is captured. */
export function judgeCall(
  { id, name, remote, input }: ToolCall,
  source: string,
  settings: Settings,
): JudgedCall {
  return {
    id,
    name,
    remote,
    input: settings.captureContent ? input : undefined,
    sensitive: isSensitive(name, source, settings.sensitiveTools),
    reasonChars: statedChars(input, settings.reasonFields),
  };
}
