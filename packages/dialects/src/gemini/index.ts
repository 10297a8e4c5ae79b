import { asArray, asCount, asName, asObject, isObject } from '@thinkspan/helpers';
import type { Dialect } from '../dialect.js';
import { modelInPath } from '../shared/model-in-path.js';
import { switchOr, switchRemedies } from '../summaries/remedies.js';
import { askForSummary } from './ask.js';
import { field, readMessage } from './parts.js';
import { GeminiReader } from './reader.js';

const ASK = 'thinkingConfig.includeThoughts to true in the request.';
const DISPLAYS = new Map<unknown, string>([
  [true, 'summarized'],
  [false, 'omitted'],
]);

export const gemini: Dialect = {
  api: 'gemini',
  title: 'Gemini generateContent',
  provider: 'gcp.gemini',
  path: /:(streamG|g)enerateContent$/,
  isRequest: () => true,
  readRequest(outer, path) {
    // The Code Assist API wraps the request.
    const body = isObject(outer.request) ? outer.request : outer;
    const config = field(body, 'generationConfig');
    const thinking = field(config, 'thinkingConfig');
    const system = field(body, 'systemInstruction');
    return {
      model: modelInPath(path) ?? asName(outer.model),
      reasoning: { display: DISPLAYS.get(field(thinking, 'includeThoughts')) },
      maxTokens: asCount(field(config, 'maxOutputTokens')),
      effort: asName(field(thinking, 'thinkingLevel')),
      stream: path.endsWith(':streamGenerateContent'),
      continuationToken: asName(field(body, 'continuationToken')),
      history: isObject(body.contents) ? [body.contents] : asArray(body.contents),
      system: system ? asObject(system) : undefined,
    };
  },
  readMessage,
  reader: (options) => new GeminiReader(options),
  askForSummary,
  remedies: { ...switchRemedies(ASK), not_returned: switchOr('always', ASK) },
  dropRemedy: 'Send the parts of the model back as they came, each with its own thoughtSignature.',
};
