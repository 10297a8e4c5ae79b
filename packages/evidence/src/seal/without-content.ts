import type { Attributes } from '@opentelemetry/api';
import { resourceFromAttributes, type Resource } from '@opentelemetry/resources';
import type { ReadableSpan } from '@opentelemetry/sdk-trace';
import { ATTR, CONTENT_ATTRIBUTES, SEMCONV } from '@thinkspan/core';

const CONTENT = CONTENT_ATTRIBUTES.map(({ pattern }) => new RegExp(pattern));
/** Any attribute that Thinkspan does not know could hold content. */
const HARMLESS = new Set<string>(
  [...Object.values(ATTR), ...Object.values(SEMCONV)].filter(
    (name) => !CONTENT.some((pattern) => pattern.test(name)),
  ),
);

/** Takes whatever could be content out of stored spans, and notes what that was. */
export class ContentRemover {
  readonly removed = new Set<string>();
  readonly #resources = new WeakMap<Resource, Resource>();

  /** Returns nothing for a span that is not of an agent's work, whose very name could be a query or an address. */
  clean(span: ReadableSpan): ReadableSpan | undefined {
    if ((span.attributes[SEMCONV.OPERATION] ?? span.attributes[ATTR.SOURCE]) === undefined) {
      this.removed.add('spans of other work');
      return undefined;
    }
    if (span.events.length > 0) this.removed.add('events');
    if (span.links.some(({ attributes = {} }) => Object.keys(attributes).length > 0))
      this.removed.add('attributes of links');
    if (span.status.message) this.removed.add('error texts');
    return {
      ...span,
      attributes: this.#keep(span.attributes, (name) => HARMLESS.has(name)),
      events: [],
      links: span.links.map(({ context }) => ({ context })),
      status: { code: span.status.code },
      resource: this.#cleanResource(span.resource),
    };
  }

  #cleanResource(resource: Resource): Resource {
    // A prompt can be given on the command line.
    const cleaned =
      this.#resources.get(resource) ??
      resourceFromAttributes(this.#keep(resource.attributes, (name) => !name.includes('.command')));
    this.#resources.set(resource, cleaned);
    return cleaned;
  }

  #keep(attributes: Attributes, keeps: (name: string) => boolean): Attributes {
    const entries = Object.entries(attributes);
    for (const [name] of entries) if (!keeps(name)) this.removed.add(name);
    return Object.fromEntries(entries.filter(([name]) => keeps(name)));
  }
}
