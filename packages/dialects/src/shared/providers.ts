/** The vendors that the GenAI conventions name, by their hosts. Many speak another vendor's format. */
const PROVIDERS: [host: RegExp, name: string][] = [
  [/^api\.openai\.com$/, 'openai'],
  [/^api\.anthropic\.com$/, 'anthropic'],
  [/\.(openai|cognitiveservices)\.azure\.com$/, 'azure.ai.openai'],
  [/\.ai\.azure\.com$/, 'azure.ai.inference'],
  [/^generativelanguage\.googleapis\.com$/, 'gcp.gemini'],
  [/aiplatform(\.[\w-]+\.rep)?\.googleapis\.com$/, 'gcp.vertex_ai'],
  [/^bedrock-.*\.(amazonaws\.com|api\.aws)$/, 'aws.bedrock'],
  [/^api\.deepseek\.com$/, 'deepseek'],
  [/^api\.groq\.com$/, 'groq'],
  [/^api\.mistral\.ai$/, 'mistral_ai'],
  [/^api\.perplexity\.ai$/, 'perplexity'],
  [/^api\.x\.ai$/, 'x_ai'],
];

export function providerAt(hostname: string): string | undefined {
  return PROVIDERS.find(([host]) => host.test(hostname))?.[1];
}
