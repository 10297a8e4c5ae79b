// The program that Claude Code runs, with the state folder as its argument.

import { readFileSync } from 'node:fs';
import { hookSettingsPath, launchWorker, type HookInput } from './launch.js';

try {
  const home = process.argv[2] ?? '';
  const input = JSON.parse(readFileSync(0, 'utf8')) as HookInput;
  const stored = JSON.parse(readFileSync(hookSettingsPath(home), 'utf8')) as Record<string, string>;
  // Any OTEL_* setting that did get through would add its headers to the stored destination's.
  const inherited = Object.entries(process.env).filter(([name]) => !name.startsWith('OTEL_'));
  launchWorker(__dirname, input, { ...Object.fromEntries(inherited), ...stored, THINKSPAN_HOME: home });
} catch {
  // Whatever is wrong, it must not reach the user's session. `thinkspan doctor` finds it.
}
