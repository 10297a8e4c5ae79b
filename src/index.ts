import './bundler-require.js';

export {
  ATTR,
  CAUSES,
  classify,
  VISIBILITIES,
  type Cause,
  type ClassifyOptions,
  type CutShort,
  type ReasoningBlock,
  type ReasoningRequest,
  type Turn,
  type Verdict,
  type Visibility,
} from '@thinkspan/core';
export { JournalSpanProcessor, type JournalOptions } from '@thinkspan/exporter';
export {
  instrument,
  shutdown,
  ThinkspanInstrumentation,
  traceTool,
  type ThinkspanConfig,
  type ToolUse,
} from '@thinkspan/instrumentation';
