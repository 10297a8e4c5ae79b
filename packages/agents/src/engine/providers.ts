/** What agents that call many vendors name them, where the GenAI conventions have another name. */
const CONVENTIONAL = new Map([
  ['openai-codex', 'openai'],
  ['azure', 'azure.ai.openai'],
  ['azure-openai-responses', 'azure.ai.openai'],
  ['google', 'gcp.gemini'],
  ['google-vertex', 'gcp.vertex_ai'],
  ['amazon-bedrock', 'aws.bedrock'],
  ['github-copilot', 'github'],
  ['mistral', 'mistral_ai'],
  ['xai', 'x_ai'],
]);

export const providerNamed = (name: string | undefined) => name && (CONVENTIONAL.get(name) ?? name);
