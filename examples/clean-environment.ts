import { join } from 'node:path';

const MACHINE_SETTING =
  /^(ANTHROPIC_|CLAUDE|OTEL_|THINKSPAN_|XDG_|AWS_|GOOGLE_|GEMINI_|OPENAI_|AZURE_|CODEX_|COPILOT_|GH_|GITHUB_TOKEN|PI_|OPENCODE_|DEEPSEEK_|OLLAMA_|LANG(CHAIN|SMITH)_|AI_GATEWAY_|NO_COLOR|FORCE_COLOR)/;

/** This process's environment without the machine's own settings, and with `home` as its home. */
export function cleanEnvironment(home: string): NodeJS.ProcessEnv {
  return {
    ...Object.fromEntries(Object.entries(process.env).filter(([name]) => !MACHINE_SETTING.test(name))),
    HOME: home,
    USERPROFILE: home,
    CLAUDE_CONFIG_DIR: join(home, '.claude'),
    THINKSPAN_HOME: join(home, 'thinkspan'),
    THINKSPAN_MANAGED_SETTINGS: join(home, 'managed'),
    // A program that does nothing, so that `audit --open` starts no real browser.
    BROWSER: 'true',
    ANTHROPIC_API_KEY: 'dummy-key',
    OPENAI_API_KEY: 'dummy-key',
  };
}
