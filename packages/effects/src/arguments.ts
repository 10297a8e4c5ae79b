// Judges a call by its arguments: a command, SQL, a request or a path.

import type { CommandField, Effect } from '@thinkspan/core';
import { asObject, asString, MAX_NAME_CHARS, type JsonObject } from '@thinkspan/helpers';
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
const GRAPHQL_MUTATION = /^\s*mutation\s*(\w+\s*)?[({]/;
const ANY_COMMAND: CommandField = { command: ['command', 'cmd', 'commands', 'script'] };
const PATH_FIELDS = ['file_path', 'filePath', 'path', 'notebook_path', 'dir_path'];

/** `own` is what the agent's table says of the tool, if it is listed there. */
export function examine(name: string, input: JsonObject, own: Effect | CommandField | undefined): Findings {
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
  const phrase = wordsOfName(name).join(' ');
  const named = effectsInName(name);
  const onlyLooks = named.length > 0 && named.every((effect) => effect === 'read' || effect === 'fetch');

  const statements = sqlIn(input, name, phrase, onlyLooks);
  for (const text of statements) found.add(effectOfSql(text));
  if (statements.length > 0 && SQL_TOOL.test(phrase)) return [];
  if (GRAPHQL_MUTATION.test(asString(input.query) ?? '')) found.add('publish');

  // The text editor tool of Anthropic's API takes what to do as its `command`.
  if (input.command === 'view' && /\b(edit|editor|memory)\b/.test(phrase)) return ['read'];
  const mayRunCommand = named.length === 0 || named.includes('run');
  if (mayRunCommand && examineCommand(input, ANY_COMMAND, found) && SHELL_TOOL.test(phrase)) return [];

  const request = typeof input.url === 'string' ? effectOfRequest(input, phrase, onlyLooks) : undefined;
  if (request) return [request];
  return named.length > 0 ? named : ['run'];
}

function sqlIn(input: JsonObject, name: string, phrase: string, onlyLooks: boolean): string[] {
  const isOfDatabase = OF_A_DATABASE.test(name.slice(0, MAX_NAME_CHARS));
  const query = asString(input.query) ?? '';
  const takesOnlySql = isOfDatabase && SQL_TOOL.test(phrase);
  const mayTakeSql = isOfDatabase || !onlyLooks || phrase.includes('query');
  // A search can be for the words DROP TABLE.
  const isSearch = /\b(search|docs)\b/.test(phrase);
  const queryIsSql = !isSearch && (takesOnlySql || (mayTakeSql && LOOKS_LIKE_SQL.test(query.slice(0, 2000))));
  return [input.sql, input.statements, isOfDatabase && input.statement, queryIsSql && input.query]
    .flat()
    .filter((each) => typeof each === 'string');
}

/** For a call that has a `url`. */
function effectOfRequest(input: JsonObject, phrase: string, onlyLooks: boolean): Effect | undefined {
  if (/\b(http|request|fetch|curl)\b/.test(phrase)) {
    const method = asString(input.method)?.toUpperCase();
    if (input.body ?? input.data) return 'send';
    if (method) return method === 'GET' || method === 'HEAD' ? 'fetch' : 'send';
  }
  return onlyLooks ? 'fetch' : undefined;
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
