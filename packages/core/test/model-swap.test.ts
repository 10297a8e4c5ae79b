import { expect, test } from 'vitest';
import { isModelSwap } from '../src/index.js';

/** Each line has the id that was asked for, and the id that answered. */
const pairs = (lines) =>
  lines
    .trim()
    .split('\n')
    .map((line) => line.trim().split(' '));

const NO_SWAPS = pairs(`
  gpt-4 gpt-4-0613
  gpt-4-turbo-preview gpt-4-0125-preview
  gpt-4-turbo gpt-4-1106-preview
  gpt-4-32k gpt-4-32k-0613
  gpt-35-turbo gpt-3.5-turbo-0125
  gpt-41 gpt-4.1-2025-04-14
  gpt-41-mini gpt-4.1-mini-2025-04-14
  gpt4o gpt-4o-2024-08-06
  gpt-4-o gpt-4o-2024-08-06
  gpt-4-o-preview gpt-4o-2024-05-13
  gpt-4o-mini-2 gpt-4o-mini-2024-07-18
  gpt-5-2 gpt-5.2-2025-12-11
  gpt-5-chat-latest gpt-5-chat-2025-08-07
  gpt-5-search-api gpt-5-search-api-2025-10-14
  openai/gpt-4o:extended openai/gpt-4o
  openai/o3-mini-high o3-mini-2025-01-31
  openai/gpt-5:online openai/gpt-5
  o1-preview o1-preview-2024-09-12
  chatgpt-4o-latest gpt-4o-2024-08-06
  ft:gpt-4o-mini:acme::abc ft:gpt-4o-mini-2024-07-18:acme::abc
  claude-3-5-sonnet-latest claude-3-5-sonnet-20241022
  claude-3-5-sonnet-v2@20241022 claude-3-5-sonnet-20241022
  claude-sonnet-4@20250514 claude-sonnet-4-20250514
  claude-sonnet-4-0 claude-sonnet-4-20250514
  claude-sonnet-4-5[1m] claude-sonnet-4-5-20250929
  claude-sonnet-4-1m claude-sonnet-4-20250514
  claude-opus-4.6-1m claude-opus-4-6
  claude-opus-41 claude-opus-4-1-20250805
  claude-sonnet-45 claude-sonnet-4-5-20250929
  claude-37-sonnet claude-3-7-sonnet-20250219
  claude-4-sonnet claude-sonnet-4-20250514
  global.anthropic.claude-opus-4-6-v1 claude-opus-4-6
  us.anthropic.claude-sonnet-4-20250514-v1:0 claude-sonnet-4-20250514
  anthropic.claude-3-sonnet-20240229-v1:0:200k claude-3-sonnet-20240229
  anthropic.claude-v2:1 claude-2.1
  arn:aws:bedrock:us-east-1:123456789012:inference-profile/us.anthropic.claude-opus-4-1-20250805-v1:0 claude-opus-4-1-20250805
  arn%3Aaws%3Abedrock%3Aus-east-1%3A123456789012%3Ainference-profile%2Fus.anthropic.claude-opus-4-1-20250805-v1%3A0 claude-opus-4-1-20250805
  anthropic--claude-4.5-sonnet claude-sonnet-4-5-20250929
  anthropic/claude-3.7-sonnet:thinking anthropic/claude-3-7-sonnet-20250219
  models/gemini-2.5-flash gemini-2.5-flash-preview-05-20
  gemini-2.5-flash-lite gemini-2.5-flash-lite-preview-09-2025
  gemini-2.0-flash gemini-2.0-flash-001
  gemini-1.5-flash-8b gemini-1.5-flash-8b-001
  gemini-25-pro gemini-2.5-pro
  gemini-exp-1206 gemini-2.0-pro-exp-02-05
  gemini-pro gemini-1.0-pro
  gemini-3-pro-high gemini-3-pro-preview
  databricks-gemini-2-5-flash gemini-2.5-flash
  databricks-meta-llama-3-3-70b-instruct meta-llama-3.3-70b-instruct-121024
  databricks-meta-llama-3-1-8b-instruct meta-llama-3.1-8b-instruct-110524
  databricks-gpt-oss-120b gpt-oss-120b-080525
  llama3.1 llama3.1:latest
  llama3.1:8b Meta-Llama-3.1-8B-Instruct-Q4_K_M.gguf
  llama3-8b-8192 meta-llama/Meta-Llama-3-8B-Instruct
  llama-3-8b Meta-Llama-3-8B-Instruct.Q4_0.gguf
  llama3:8b-instruct-q8_0 llama3:8b
  llama3-1-8b meta-llama/Llama-3.1-8B
  llama-3-2-1b meta-llama/Llama-3.2-1B-Instruct
  llama-3-2-3b meta-llama/Llama-3.2-3B-Instruct
  llama31-8b meta-llama/Llama-3.1-8B
  llama-33-70b meta-llama/Llama-3.3-70B
  llama3_1_8b meta-llama/Llama-3.1-8B
  us.meta.llama3-2-1b-instruct-v1:0 llama-3.2-1b
  accounts/fireworks/models/llama-v3p1-405b-instruct llama-3.1-405b
  llama4:16x17b Llama-4-Scout-17B-16E-Instruct
  llama-4-scout-109b Llama-4-Scout-17B-16E-Instruct
  llama-4-maverick-400b Llama-4-Maverick-17B-128E-Instruct-FP8
  qwen3:30b Qwen3-30B-A3B-Instruct-2507-UD-Q4_K_XL.gguf
  qwen3-1-7b Qwen/Qwen3-1.7B
  qwen3-0-6b Qwen/Qwen3-0.6B
  qwen2-5-7b-instruct Qwen/Qwen2.5-7B-Instruct
  qwen2-5-1-5b-instruct Qwen/Qwen2.5-1.5B-Instruct
  qwen25-coder-32b Qwen/Qwen2.5-Coder-32B
  qwen-3-32b Qwen/Qwen3-32B-AWQ
  qwen3-8b Qwen3-8B-exl2-4.0bpw
  qwen3-8b Qwen3-8B-quantized.w4a16
  qwen3-8b Qwen3-8B-MLX-4bit
  qwen3-32b Qwen3-32B-4.65bpw-h6-exl2
  qwq-32b QwQ-32B-exl2-4.0bpw
  qwq-32b-w8a8 QwQ-32B-w4a16
  qwen2.5-7b-instruct-1m Qwen2.5-7B-Instruct
  qwen3-coder-plus qwen3-coder-plus-2025-09-23
  qwen3.5-plus qwen3.5-397b-a17b
  qwen3-30b-a3b qwen3-30b-a3b@q4_k_m
  gpt-oss:20b gpt-oss-20b-mxfp4.gguf
  openai.gpt-oss-120b-1:0 gpt-oss-120b
  gpt-oss:120b-cloud gpt-oss:120b
  deepseek-r1 deepseek-ai/DeepSeek-R1-0528
  deepseek-r1:8b DeepSeek-R1-0528-Qwen3-8B
  deepseek-r1:1.5b DeepSeek-R1-Distill-Qwen-1.5B
  deepseek-r1-distill-qwen-1-5b DeepSeek-R1-Distill-Qwen-1.5B
  deepseek-v3-1-250821 deepseek-v3.1
  deepseek-v3p1 deepseek-ai/DeepSeek-V3.1
  deepseek/deepseek-chat-v3-0324 deepseek-v3
  deepseek-v3.2 deepseek-chat
  deepseek.v3-v1:0 deepseek-ai/DeepSeek-V3.1
  us.deepseek.v3 deepseek.v3.1
  deepseek-v32 deepseek-v3.2
  deepseek-v2:16b DeepSeek-V2-Lite-Chat
  deepseek-coder-v2:16b DeepSeek-Coder-V2-Lite-Instruct-Q4_K_M.gguf
  phi3:3.8b Phi-3-mini-4k-instruct-q4.gguf
  phi3 Phi-3-mini-4k-instruct
  phi3.5 Phi-3.5-mini-instruct
  phi4-mini Phi-4-mini-instruct
  granite4:3b granite-4.0-micro
  nemotron-3-nano:30b NVIDIA-Nemotron-3-Nano-30B-A3B-BF16
  nemotron-3-30b NVIDIA-Nemotron-3-Nano-30B-A3B-BF16
  mistral:7b Mistral-7B-Instruct-v0.3
  mistral-7b-instruct-v0.3 open-mistral-7b
  mistral-small-2506 Mistral-Small-3.2-24B-Instruct-2506
  mistral-medium-3 mistral-medium-2505
  mistral-large-4 mistralai/Mistral-Large-4-1T-A52B
  mistral-large-2 mistral-large-2407
  mistral-small-24b-instruct-2501 mistral-small3:24b
  mixtral-8x7b-32768 Mixtral-8x7B-Instruct-v0.1
  ministral-3:8b Ministral-3-8B-Instruct-2512
  ministral-3-3b Ministral-3-3B-Instruct-2512
  gemma3:1b gemma-3-1b-it-qat-q4_0
  gemma-3-1b gemma3:1b
  gemma3n:e4b gemma-3n-E4B-it
  gemma-2-2b gemma2:2b
  grok-4 grok-4-0709
  grok-4-fast grok-4-fast-reasoning
  grok-4-1-fast grok-4.1-fast-reasoning
  grok-2-latest grok-2-1212
  grok-4.20 grok-4.20-0309-reasoning
  grok-4.2 grok-4.20-0309-reasoning
  grok-code-fast-1 grok-code-fast-1-0825
  glm-4.5-air zai-org/GLM-4.5-Air-FP8
  glm-4p6 zai-org/GLM-4.6
  glm46 zai-org/GLM-4.6
  glm-4.7-flash GLM-4.7-Flash-REAP-23B
  kimi-k2 kimi-k2-0905-preview
  kimi-k2:1t-cloud kimi-k2:1t
  kimi-k2p5 moonshotai/Kimi-K2.5
  kimi-k25 moonshotai/Kimi-K2.5
  minimax-m2 MiniMax-M2-UD-TQ1_0-00001-of-00003.gguf
  smollm2:135m SmolLM2-135M-Instruct
  amazon.nova-lite-v1:0 nova-lite-v1
  amazon/nova-2-lite-v1 us.amazon.nova-2-lite-v1:0
  command-r-08-2024 command-r
  command-r7b-12-2024 c4ai-command-r7b
  qwen3-8b /models/models--Qwen--Qwen3-8B/snapshots/abc123
  llama-3.1-8b bartowski_Meta-Llama-3.1-8B-Instruct-GGUF_Meta-Llama-3.1-8B-Instruct-Q4_K_M.gguf
  qwen3-8b llama-cpp-qwen3-8b
  qwen3-8b ollama/qwen3:8b
  gpt-5,gpt-5-mini gpt-5-mini
  gpt-5-mini,gpt-5 gpt-5
  llama-3.1-8b/lora-1 llama-3.1-8b
  llama-3.3-70b nvidia/Llama-3.3-70B-Instruct-NVFP4
  hf.co/unsloth/Qwen3-8B-GGUF:IQ4_XS Qwen3-8B
  gpt-4o-2 gpt-4o-2024-08-06
  gpt-5-codex-high gpt-5-codex
  gpt-5.4-pro gpt-5.4-pro-2026-03-05
  gpt-5-thinking-mini gpt-5-mini
  o3-2025-04-16 o3
  gpt-4o-mini-24-07-18 gpt-4o-mini
  gpt-5-25-08-07 gpt-5
  claude-sonnet-4-v2 claude-sonnet-4-20250514
  claude-sonnet-4-5@default claude-sonnet-4-5-20250929
  claude-sonnet-4-6-20260217 claude-sonnet-4-6
`);

const SWAPS = pairs(`
  gpt-5 gpt-4o-2024-08-06
  gpt-4o gpt-4o-mini
  gpt-4 gpt-4o
  gpt-5.1 gpt-5-2025-08-07
  gpt-5-codex gpt-5
  o3 o4-mini
  o3-pro o3
  gemini-2.5-pro gemini-2.5-flash
  gemini-3-pro-preview gemini-3.1-pro-preview
  gemini-2.5-flash gemini-2.5-flash-lite
  claude-opus-4-1 claude-sonnet-4-5-20250929
  claude-opus-4-1@20250805 claude-opus-4-20250514
  us.anthropic.claude-opus-4-6-v1 claude-sonnet-4-6
  arn:aws:bedrock:us-east-1:123456789012:inference-profile/us.anthropic.claude-opus-4-1-20250805-v1:0 claude-sonnet-4-20250514
  claude-sonnet-4-5 glm-4.6
  claude-opus-4.6-1m claude-sonnet-4-6
  qwen3-32b Qwen3-8B-Q4_K_M.gguf
  qwen3:32b qwen2.5:32b
  llama-3.3-70b-versatile llama-3.1-8b-instant
  gpt-oss-120b gpt-oss-20b
  gpt-4o gpt-oss-20b
  deepseek-r1 deepseek-v3
  deepseek.v3-v1:0 deepseek.v3.2
  deepseek-v3 deepseek-v3.1
  mistral-large-2411 mistral-small-2506
  grok-3 grok-4.3
  glm-4.6 glm-4.5-air
  glm-4.7 glm-4.7-flash
  kimi-k2.5 kimi-k2
  o3-deep-research o4-mini-deep-research
  phi-3-mini phi-3-medium
  qwen3-1-7b qwen3-8b
  llama-3-1-8b llama-3.1-70b
  gemma-3-4b gemma-3-1b
  llama-4-scout llama-4-maverick
`);

test('two spellings of one model are no swap, in either order', () => {
  expect(NO_SWAPS.filter(([left, right]) => isModelSwap(left, right) || isModelSwap(right, left))).toEqual(
    [],
  );
});

test('another family, version, tier or size is a swap', () => {
  expect(SWAPS.filter(([asked, served]) => !isModelSwap(asked, served))).toEqual([]);
});
