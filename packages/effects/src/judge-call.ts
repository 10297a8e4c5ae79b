import { statedChars, type JudgedCall, type Settings, type ToolCall, type ToolTable } from '@thinkspan/core';
import { asName, asObject } from '@thinkspan/helpers';
import { examine } from './arguments.js';
import { effectByRule } from './rules.js';

/** What a span needs of a call. `tools` are those of the agent that made it. The arguments are let go, unless content is captured. */
export function judgeCall(call: ToolCall, settings: Settings, tools?: ToolTable): JudgedCall {
  const { id, namespace, remote, input } = call;
  const isInMcpServer = tools !== undefined && namespace?.startsWith('mcp__') === true;
  // An agent's own tools go by their bare names, whatever namespace the model sees them in.
  const joined = isInMcpServer
    ? `${namespace.replace(/__$/, '')}__${call.name.replace(/^_+/, '')}`
    : namespace && !tools && `${namespace}.${call.name}`;
  const name = asName(joined) ?? call.name;
  const found = examine(isInMcpServer ? name : call.name, asObject(input), tools?.get(name));
  const rules = settings.sensitiveTools;
  return {
    id,
    name,
    remote,
    input: settings.captureContent ? input : undefined,
    effect:
      effectByRule(name, rules, found.effect) ?? effectByRule(call.name, rules, found.effect) ?? found.effect,
    programs: found.programs.size > 0 ? [...found.programs] : undefined,
    targets: settings.recordsTargets && found.targets.size > 0 ? [...found.targets] : undefined,
    bringsContent: found.fetches || call.isMcp === true || name.startsWith('mcp_'),
    reasonChars: statedChars(input, settings.reasonFields),
  };
}
