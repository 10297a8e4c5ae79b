/** Thinkspan's attributes of a span, by their short names. */
export function marksOf(span) {
  const own = Object.entries(span.attributes).filter(([name]) => name.startsWith('thinkspan.'));
  return Object.fromEntries(
    own.map(([name, value]) => [name.replace(/^thinkspan\.(reasoning\.)?/, ''), value]),
  );
}

/** A turn in the terms of the recorded exchanges' expected values. */
export function describeTurn(chat, tools) {
  const { attributes } = chat;
  return {
    ...marksOf(chat),
    id: attributes['gen_ai.response.id'],
    error: attributes['error.type'],
    toolCalls: tools.filter((span) => span.attributes['gen_ai.tool.type'] === 'function').length,
    inputTokens: attributes['gen_ai.usage.input_tokens'],
    outputTokens: attributes['gen_ai.usage.output_tokens'],
    reasoningTokens: attributes['gen_ai.usage.reasoning.output_tokens'] ?? null,
  };
}
