import { readFileSync } from 'node:fs';
import { asObject, messageOf, UsageError } from '@thinkspan/helpers';
import { visit } from 'jsonc-parser';
import { parseSettings, type StackSettings } from './settings.js';

/** `JSON.parse` keeps the last of two equal keys, so an edit to the first would do nothing. */
function refuseRepeatedKeys(text: string, path: string): void {
  const seen = new Set<string>();
  visit(text, {
    onObjectProperty(name, _offset, _length, _line, _column, parents) {
      const key = [...parents(), name].join('.');
      if (seen.has(key)) throw new UsageError(`${path}: ${key} is set twice. Keep one.`);
      seen.add(key);
    },
  });
}

/** Takes out the key that version 0.1 wrote into every file, and says what replaces it. */
function dropSensitiveTools(value: unknown, path: string): string[] {
  const thresholds = asObject(asObject(value).thresholds);
  if (!('sensitiveTools' in thresholds)) return [];
  Reflect.deleteProperty(thresholds, 'sensitiveTools');
  return [
    `${path}: thresholds.sensitiveTools is no longer used, so delete it. Alerts now go by each call's effect. To give a tool one, set THINKSPAN_SENSITIVE_TOOLS=NAME=EFFECT where its spans are made.`,
  ];
}

export function readSettings(path: string): { settings: StackSettings; warnings: string[] } {
  const bytes = readFileSync(path);
  // JSON in UTF-8 has no zero byte, and in UTF-16 each brace has one.
  if (bytes.includes(0))
    throw new UsageError(`${path} looks like UTF-16, which Windows PowerShell writes. Save it as UTF-8.`);
  // The decoder drops the byte order mark that some Windows editors write.
  const text = new TextDecoder().decode(bytes);
  let value: unknown;
  try {
    value = JSON.parse(text);
  } catch (error) {
    throw new UsageError(`${path} is not valid JSON: ${messageOf(error)}`);
  }
  refuseRepeatedKeys(text, path);
  const warnings = dropSensitiveTools(value, path);
  return { settings: parseSettings(value, path), warnings };
}
