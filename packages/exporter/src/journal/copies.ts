import {
  defaultResource,
  detectResources,
  envDetector,
  resourceFromAttributes,
} from '@opentelemetry/resources';
import { isOff, readSettings, SEMCONV, type SpanRecord } from '@thinkspan/core';
import { asName, asObject, messageOf } from '@thinkspan/helpers';
import { journalRoot, thinkspanHome } from '../home.js';
import { identityResource } from '../identity.js';
import { encodeLine } from '../otlp/encode.js';
import { toSpan } from '../otlp/records.js';
import { exporterKind } from '../otlp/settings.js';
import { LOCAL, DestinationStore } from './layout.js';
import { readLimits, warn } from './limits.js';
import { JournalSpanProcessor } from './processor.js';
import { openWriter, type SegmentWriter } from './writer.js';

/** Writes the turns and tool calls that no journal has taken: those of an app's own provider, and those that a sampler dropped. */
export class JournalCopies {
  readonly #fromEnvironment = detectResources({ detectors: [envDetector] });
  #resource = defaultResource()
    .merge(identityResource(readSettings(process.env)))
    .merge(this.#fromEnvironment);
  readonly #isOn = !isOff(process.env.THINKSPAN_JOURNAL);
  #delivering: JournalSpanProcessor | undefined;
  #writer: SegmentWriter | undefined;
  #warned = false;

  /** `original` is the provider's span. Returns whether the copy will be delivered. */
  add(record: SpanRecord, original: object, deliver: boolean): boolean {
    // Only the name, since the rest of an app's resource can hold its command line.
    const service = asName(asObject(asObject(asObject(original).resource).attributes)[SEMCONV.SERVICE_NAME]);
    if (service !== undefined && service !== this.#resource.attributes[SEMCONV.SERVICE_NAME])
      this.#resource = this.#resource.merge(resourceFromAttributes({ [SEMCONV.SERVICE_NAME]: service }));
    const span = toSpan(record, this.#resource);
    if (deliver && exporterKind(process.env) !== 'other') {
      (this.#delivering ??= new JournalSpanProcessor()).onEnd(span);
      return true;
    }
    try {
      if (this.#isOn) (this.#writer ??= openCopies()).append(encodeLine([span]));
    } catch (error) {
      if (!this.#warned)
        warn(`cannot write the journal (${messageOf(error)}), so audits of it will miss turns.`);
      this.#warned = true;
    }
    return false;
  }

  async flush(): Promise<void> {
    await this.#delivering?.forceFlush();
  }

  async stop(): Promise<void> {
    this.#writer?.close();
    await this.#delivering?.shutdown();
  }
}

/** Sending these is the provider's job, so they are filed as delivered: they expire, and nothing waits for them. */
function openCopies(): SegmentWriter {
  const store = new DestinationStore(journalRoot(thinkspanHome(process.env)), LOCAL);
  return openWriter(store, store.delivered, readLimits(process.env));
}
