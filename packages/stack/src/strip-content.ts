import { agentsOf } from '@thinkspan/agents';
import { CONTENT_ATTRIBUTES, QUOTING_SCOPES } from '@thinkspan/core';

/** Removes content from spans after their visibility is worked out, and before any backend gets them. */
export function stripContent(): object {
  const quotes = `IsMatch(scope.name, ${JSON.stringify(QUOTING_SCOPES)})`;
  const ofSpans = [
    ...[
      ...CONTENT_ATTRIBUTES.map(({ pattern }) => pattern),
      ...agentsOf('all').flatMap(({ ownTelemetry }) => ownTelemetry?.content ?? []),
    ].map((pattern) => `delete_matching_keys(span.attributes, ${JSON.stringify(pattern)})`),
    `delete_key(span.attributes, "error") where ${quotes}`,
    `set(span.status.message, "") where ${quotes}`,
  ];
  const ofEvents = [
    `set(spanevent.attributes, {}) where ${quotes} or IsMatch(spanevent.name, "^gen_ai\\\\.")`,
  ];
  return {
    processors: {
      'transform/thinkspan_content': {
        trace_statements: [
          { context: 'span', statements: ofSpans },
          { context: 'spanevent', statements: ofEvents },
        ],
      },
    },
  };
}
