import { existsSync } from 'node:fs';
import { journalRoot, thinkspanHome } from '@thinkspan/exporter/home';
import { guard } from '../guard.js';
import { appRegistry, setFallback } from '../otel-globals.js';
import { runtime } from '../runtime.js';
import type { ModuleFormat } from '../taps/anthropic-sdk/copies.js';
import type * as Pipeline from './pipeline.js';
import { standInForContext, standInForProvider } from './stand-in.js';

/**
 * Starts the taps, and stands ready to start a pipeline at the first span. That pipeline is never
 * registered, because the API takes only one registration, and the app's own may come at any time.
 */
export function register(appFormat: ModuleFormat): void {
  guard(() => {
    const state = runtime();
    const { recorder } = state;
    state.attach(appFormat);
    if (state.disabled || recorder.ensureProvider) return;

    let decided = false;
    const start = () => {
      const pipeline = loadPipeline().startPipeline(() => recorder.settings.captureContent);
      state.stopPipeline = () => pipeline.stop();
      setFallback(pipeline.parts);
      standInForProvider(ensureProvider);
      standInForContext(pipeline.parts);
      recorder.otherTracers.watchContextManager();
    };
    const ensureProvider = () => {
      if (decided) return;
      decided = true;
      if (!appRegistry().trace) guard(start);
    };
    recorder.ensureProvider = ensureProvider;
    // A run that makes no span still delivers what an earlier one left.
    process.once('beforeExit', () => {
      if (!decided && guard(() => existsSync(journalRoot(thinkspanHome(process.env)))))
        setImmediate(ensureProvider);
    });
    standInForProvider(ensureProvider);
  });
}

function loadPipeline(): typeof Pipeline {
  // eslint-disable-next-line @typescript-eslint/no-require-imports -- It must load at once, and only if needed.
  return require('./pipeline.js') as typeof Pipeline;
}
