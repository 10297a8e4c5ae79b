// What the workloads of live calls share: one provider for every tracer, the peers, and a round that checks its counts.

import { createRequire } from 'node:module';
import { isAbsolute } from 'node:path';
import { ExportResultCode } from '@opentelemetry/core';
import { NodeSDK } from '@opentelemetry/sdk-node';
import { BatchSpanProcessor } from '@opentelemetry/sdk-trace';
import { ATTR } from '@thinkspan/core';
import { cpuMicroseconds, serveRounds } from './rounds.js';

const [named = '', work = '', peers = ''] = process.argv.slice(2);
/** Another version of Thinkspan is named by the path of its entry point. */
const isOtherVersion = isAbsolute(named);
const tracer = isOtherVersion ? 'thinkspan' : named;
export { tracer, work };

const seen = { spans: 0, verdicts: 0, deltas: 0 };
const processor = new BatchSpanProcessor({
  exporter: {
    export(batch, done) {
      seen.spans += batch.length;
      seen.verdicts += batch.filter(({ attributes }) => attributes[ATTR.MISSING] === false).length;
      done({ code: ExportResultCode.SUCCESS });
    },
    shutdown: () => Promise.resolve(),
  },
});
const sdk = new NodeSDK({
  spanProcessors: [processor],
  autoDetectResources: false,
  metricReaders: [],
  logRecordProcessors: [],
});
if (tracer !== 'bare') sdk.start();
if (isOtherVersion) createRequire(named)(named);
else if (tracer === 'thinkspan') await import('thinkspan/register');

interface Peer {
  new (config?: object): Record<'manuallyInstrument' | 'manualPatch', (sdk: unknown) => void>;
  updateConfig(config: object): void;
}
export const requireFromPeers = createRequire(peers);
export const peer = (module: string, name: string) =>
  (requireFromPeers(module) as Record<string, Peer>)[name] ?? process.exit(1);
export const WITHOUT_CONTENT = { traceConfig: { hideInputs: true, hideOutputs: true } };

/** Answers each round with the CPU microseconds of one call. `call` returns how many deltas it read. */
export function serveCalls(calls: number, deltas: number, call: () => Promise<number>): void {
  const expected = JSON.stringify({
    spans: tracer === 'bare' ? 0 : calls,
    verdicts: tracer === 'thinkspan' ? calls : 0,
    deltas: deltas * calls,
  });
  async function callMany(): Promise<void> {
    for (let count = 0; count < calls; count++) {
      seen.deltas += await call();
      await new Promise(setImmediate);
    }
    await processor.forceFlush();
  }
  serveRounds(async () => {
    seen.spans = seen.verdicts = seen.deltas = 0;
    const total = await cpuMicroseconds(callMany);
    if (JSON.stringify(seen) !== expected) throw new Error(`${JSON.stringify(seen)} is not ${expected}.`);
    return total / calls;
  });
}
