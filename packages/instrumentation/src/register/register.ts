/* eslint-disable @typescript-eslint/no-require-imports -- Each part must load at once, and only if needed. */
import { existsSync } from 'node:fs';
import type * as Exporter from '@thinkspan/exporter';
import { isJournaled, journalRoot, thinkspanHome } from '@thinkspan/exporter/home';
import { withRequire } from '@thinkspan/helpers/require';
import { guard, warnOnce } from '../guard.js';
import { appProvider, setFallback, standInForProvider } from '../otel-globals.js';
import { runtime, type Runtime } from '../runtime.js';
import type * as Pipeline from './pipeline.js';

/**
 * Starts the taps, and stands ready to start a pipeline at the first span. That pipeline is never
 * registered, because the API takes only one registration, and the app's own may come at any time.
 */
export function register(): void {
  guard(() => {
    const state = runtime();
    state.attach();
    if (!state.disabled && !state.ownRecord) standBy(state);
  });
}

function standBy(state: Runtime): void {
  const { recorder } = state;
  const hadProvider = appProvider() !== undefined;
  const deliversAlways = readDeliver();
  let pipeline: Pipeline.Pipeline | undefined;
  let copies: Exporter.JournalCopies | undefined;
  let decided = false;

  const ensureProvider = () => {
    if (decided) return;
    decided = true;
    if (appProvider()) return;
    guard(() => {
      const { startPipeline } = withRequire(() => require('./pipeline.js') as typeof Pipeline);
      pipeline = startPipeline(() => recorder.settings.captureContent);
      setFallback(pipeline.parts);
      standInForProvider(ensureProvider);
    });
  };
  recorder.ensureProvider = ensureProvider;
  standInForProvider(ensureProvider);

  state.ownRecord = {
    keep(span, record) {
      if (isJournaled(span)) return true;
      const isOurs = !appProvider() && !recorder.provider;
      copies ??= new (withRequire(() => require('@thinkspan/exporter') as typeof Exporter).JournalCopies)();
      const delivered = copies.add(record(), span, isOurs || deliversAlways);
      if (!isOurs && !deliversAlways && !hadProvider)
        warnOnce(
          'takeover',
          'the app has registered a tracer provider, so spans now go there. The journal still has each turn and tool call. To send those to the OTLP endpoint too, set THINKSPAN_DELIVER=always.',
        );
      return delivered;
    },
    flush: async () => copies?.flush(),
    async stop() {
      const stopping = [pipeline, copies].map(async (part) => part?.stop());
      // A later call starts both again.
      [pipeline, copies, decided] = [undefined, undefined, false];
      await Promise.all(stopping);
    },
  };
  // A run that makes no span still delivers what an earlier one left.
  process.once('beforeExit', () => {
    if (!decided && guard(() => existsSync(journalRoot(thinkspanHome(process.env)))))
      setImmediate(ensureProvider);
  });
}

function readDeliver(): boolean {
  const value = process.env.THINKSPAN_DELIVER?.trim().toLowerCase();
  if (value && value !== 'always')
    warnOnce('deliver', 'THINKSPAN_DELIVER is ignored, since its only value is "always".');
  return value === 'always';
}
