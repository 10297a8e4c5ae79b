import { asArray, asCount, asName, asObject } from '@thinkspan/helpers';
import { askForSummary } from '../anthropic/ask.js';
import { readReasoningRequest } from '../anthropic/blocks.js';
import type { Dialect } from '../dialect.js';
import { modelInPath } from '../shared/model-in-path.js';
import { switchRemedies } from '../summaries/remedies.js';
import { readMessage } from './blocks.js';
import { ConverseReader } from './reader.js';

export const bedrockConverse: Dialect = {
  api: 'bedrock-converse',
  title: 'Bedrock Converse',
  provider: 'aws.bedrock',
  path: /\/model\/.+\/converse(-stream)?$/,
  isRequest: () => true,
  readRequest(body, path) {
    const ofModel = asObject(body.additionalModelRequestFields);
    return {
      model: modelInPath(path),
      reasoning: readReasoningRequest(ofModel.thinking),
      maxTokens: asCount(asObject(body.inferenceConfig).maxTokens),
      effort: asName(
        asObject(body.outputConfig).effort ??
          asObject(ofModel.output_config).effort ??
          ofModel.reasoning_effort,
      ),
      stream: path.endsWith('-stream'),
      history: asArray(body.messages),
      system: asArray(body.system).length > 0 ? { content: body.system } : undefined,
    };
  },
  readMessage,
  reader: (options) => new ConverseReader(options),
  askForSummary(body, model = '') {
    // An ARN can stand for any vendor's model.
    if (!/claude|^arn:/.test(model)) return undefined;
    const plan = askForSummary(asObject(body.additionalModelRequestFields), model);
    return plan && 'path' in plan ? { ...plan, path: ['additionalModelRequestFields', ...plan.path] } : plan;
  },
  remedies: switchRemedies(
    'thinking.display to "summarized" in additionalModelRequestFields. That works only for Claude.',
  ),
  dropRemedy:
    'Send the assistant message back as it came, with every reasoningContent block and its signature.',
};
