import { takeBackRequire } from './bundler-require.js';

export {
  ATTR,
  CAUSES,
  classify,
  VISIBILITIES,
  type Cause,
  type ClassifyOptions,
  type CutShort,
  type Effect,
  type ReasoningBlock,
  type ReasoningRequest,
  type Turn,
  type Verdict,
  type Visibility,
} from '@thinkspan/core';
export { JournalSpanProcessor, type JournalOptions } from '@thinkspan/exporter';
export {
  denyTool,
  flush,
  instrument,
  instrumentFetch,
  reasoningOf,
  shutdown,
  ThinkspanInstrumentation,
  ThinkspanSampler,
  traceTool,
  type CallReasoning,
  type ThinkspanConfig,
  type ToolUse,
} from '@thinkspan/instrumentation';

takeBackRequire();
