import {
  EFFECTS,
  higherEffect,
  statedChars,
  type CommandField,
  type Effect,
  type JudgedCall,
  type Settings,
  type ToolCall,
  type ToolTable,
} from '@thinkspan/core';
import {
  asName,
  asObject,
  asString,
  matchesWildcard,
  MAX_NAME_CHARS,
  type JsonObject,
} from '@thinkspan/helpers';
import { Findings, hostOf } from './findings.js';
import { effectsInName, wordsOfName } from './names.js';
import { judgeArguments, judgeScript } from './shell/script.js';
import { effectOfSql } from './sql.js';

/** A tool whose name says no more than that it runs a command, or SQL. */
const SHELL_TOOL =
  /^((run|exec|execute|local|shell|terminal|bash|in) )*(bash|sh|zsh|shell|terminal|exec|cmd|commands?)( tool| call)?$/;
const SQL_TOOL =
  /^(\w+ )?((run|exec|execute) )?(sql|query|statement)( query| statement| db| database| sql)?$/;
const OF_A_DATABASE =
  /sql|postgres|(^|[^a-z])(pg|db|d1)([^a-z]|$)|database|supabase|snowflake|bigquery|clickhouse|duckdb|neon|oracle/i;
const LOOKS_LIKE_SQL =
  /^\W*(select\b[^]*\bfrom|with\b[^]*\bselect|insert\s+into|update\s+\S+\s+set|delete\s+from|(drop|create|alter|truncate)\s+(table|database|schema|index|view))\b/i;
const ANY_COMMAND: CommandField = { command: ['command', 'cmd', 'commands', 'script'] };
const PATH_FIELDS = ['file_path', 'filePath', 'path', 'notebook_path', 'dir_path'];

/** What a span needs of a call. `tools` are those of the agent that made it. The arguments are let go, unless content is captured. */
export function judgeCall(call: ToolCall, settings: Settings, tools?: ToolTable): JudgedCall {
  const { id, namespace, remote, input } = call;
  const isInMcpServer = tools !== undefined && namespace?.startsWith('mcp__') === true;
  // An agent's own tools go by their bare names, whatever namespace the model sees them in.
  const joined = isInMcpServer
    ? `${namespace.replace(/__$/, '')}__${call.name.replace(/^_+/, '')}`
    : namespace && !tools && `${namespace}.${call.name}`;
  const name = asName(joined) ?? call.name;
  const found = examine(isInMcpServer ? name : call.name, asObject(input), tools?.get(name));
  const rules = settings.sensitiveTools;
  return {
    id,
    name,
    remote,
    input: settings.captureContent ? input : undefined,
    effect:
      effectByRule(name, rules, found.effect) ?? effectByRule(call.name, rules, found.effect) ?? found.effect,
    programs: found.programs.size > 0 ? [...found.programs] : undefined,
    targets: settings.recordsTargets && found.targets.size > 0 ? [...found.targets] : undefined,
    bringsContent: found.fetches || call.isMcp === true || name.startsWith('mcp_'),
    reasonChars: statedChars(input, settings.reasonFields),
  };
}

/** What the rules of `THINKSPAN_SENSITIVE_TOOLS` make of a call. The rule with the most literal characters wins, or on a tie the last. */
export function effectByRule(name: string, rules: readonly string[], found: Effect): Effect | undefined {
  let winner: { spelled: number; effect: Effect } | undefined;
  for (const rule of rules) {
    const [pattern = '', named] = rule.replace(/^!/, '').split('=');
    const spelled = pattern.replaceAll('*', '').length;
    if (spelled < (winner?.spelled ?? 0) || !matchesWildcard(pattern, name.slice(0, MAX_NAME_CHARS)))
      continue;
    // A mistyped effect must not make a tool harmless.
    const effect = EFFECTS.find((each) => each === named?.toLowerCase()) ?? higherEffect(found, 'publish');
    winner = { spelled, effect: rule.startsWith('!') ? 'read' : effect };
  }
  return winner?.effect;
}

function examine(name: string, input: JsonObject, own: Effect | CommandField | undefined): Findings {
  const found = new Findings();
  if (typeof own === 'object') {
    if (!examineCommand(input, own, found)) found.add('run');
    return found;
  }
  for (const field of PATH_FIELDS) found.addPath(asString(input[field]) ?? '');
  const url = asString(input.url);
  for (const effect of own ? [own] : effectsOfUnknownTool(name, input, found))
    if (url !== undefined && (effect === 'fetch' || effect === 'send')) found.reach(hostOf(url), effect);
    else found.add(effect);
  return found;
}

/** The effects that its name adds to what its arguments show, which go into `found`. */
function effectsOfUnknownTool(name: string, input: JsonObject, found: Findings): Effect[] {
  const words = wordsOfName(name).join(' ');
  const named = effectsInName(name);
  const onlyLooks = named.length > 0 && named.every((effect) => effect === 'read' || effect === 'fetch');
  const isOfDatabase = OF_A_DATABASE.test(name);
  const query = asString(input.query);
  // A search can be for the words DROP TABLE.
  const queryIsSql = /\b(search|docs)\b/.test(words)
    ? false
    : (isOfDatabase && SQL_TOOL.test(words)) ||
      ((isOfDatabase || !onlyLooks || words.includes('query')) &&
        LOOKS_LIKE_SQL.test(query?.slice(0, 2000) ?? ''));
  const sql = [input.sql, input.statements, isOfDatabase && input.statement, queryIsSql && query]
    .flat()
    .filter((each) => typeof each === 'string');
  for (const text of sql) found.add(effectOfSql(text));
  if (sql.length > 0 && SQL_TOOL.test(words)) return [];
  if (/^\s*mutation\s*(\w+\s*)?[({]/.test(query ?? '')) found.add('publish');

  // The text editor tool of Anthropic's API takes what to do as its `command`.
  if (input.command === 'view' && /\b(edit|editor|memory)\b/.test(words)) return ['read'];
  if (
    !onlyLooks &&
    (named.length === 0 || named.includes('run')) &&
    examineCommand(input, ANY_COMMAND, found) &&
    SHELL_TOOL.test(words)
  )
    return [];

  const method = asString(input.method)?.toUpperCase();
  const isRequest = typeof input.url === 'string' && /\b(http|request|fetch|curl)\b/.test(words);
  if (isRequest && (input.body ?? input.data ?? (method && method !== 'GET' && method !== 'HEAD')))
    return ['send'];
  if (isRequest && (method ?? onlyLooks)) return ['fetch'];
  if (onlyLooks && typeof input.url === 'string') return ['fetch'];
  return named.length > 0 ? named : ['run'];
}

/** Returns whether there was a command. OpenAI's shell tools put it under `action`. */
function examineCommand(input: JsonObject, { command: fields }: CommandField, found: Findings): boolean {
  const all = { ...asObject(input.action), ...input };
  const given = fields.filter((field) => typeof all[field] === 'string' || Array.isArray(all[field]));
  for (const field of given) {
    const value = all[field];
    const parts = [value].flat().map((part) => asString(part) ?? '$UNKNOWN');
    if (Array.isArray(value) && field !== 'commands') judgeArguments(parts, found);
    else for (const script of parts) judgeScript(script, found);
  }
  return given.length > 0;
}
