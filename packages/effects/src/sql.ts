import { higherEffect, type Effect } from '@thinkspan/core';
import { byWord, setOf } from './words.js';

const MAX_SQL_CHARS = 256 * 1024;

/** By a statement's first word. */
const STATEMENTS = byWord<Effect>({
  'select with values table show describe desc explain use begin start commit rollback end savepoint from':
    'read',
  'insert update merge upsert replace create alter rename comment refresh reindex vacuum analyze cluster lock':
    'write',
  'grant revoke': 'publish',
  'drop truncate delete': 'destroy',
});

/** Any other function may be the user's own, and change anything. Keywords that a bracket can follow are here too. */
const ONLY_LOOKS = setOf(`
  select from where and or not in on as by join using exists any all some over filter within values union intersect except
  having when then else case between like is distinct partition lateral array row limit offset top materialized explain group
  rollup cube sets with count sum avg min max stddev variance median percentile_cont percentile_disc bool_and bool_or array_agg
  string_agg group_concat listagg json_agg jsonb_agg row_number rank dense_rank ntile lag lead first_value last_value coalesce
  nullif ifnull isnull nvl if iif greatest least cast convert abs ceil ceiling floor round trunc truncate mod power sqrt random length
  char_length len lower upper trim ltrim rtrim left right substr substring concat concat_ws replace position instr split_part
  format md5 regexp_replace regexp_matches now date time datetime strftime julianday extract date_trunc date_part date_add
  date_sub datediff dateadd date_format to_char to_date to_timestamp age year month day hour getdate unnest generate_series
  array_length json_extract to_json to_jsonb row_to_json json_build_object jsonb_build_object jsonb_pretty jsonb_array_length
  jsonb_array_elements version database current_database current_setting typeof pg_typeof pg_size_pretty pg_database_size
  pg_relation_size pg_total_relation_size varchar char numeric decimal`);

const OPAQUE = String.raw`"[^"]*"|\x60[^\x60]*\x60`;
/** Databases disagree on where a string or a comment ends, so a text is read both ways and the higher effect counts. */
const DIALECTS = [
  String.raw`--[^\n]*|/\*[^]*?(?:\*/|$)|'[^']*'|\$(\w{0,63})\$[^]*?(?:\$\1\$|$)|${OPAQUE}`,
  String.raw`(?:--\s|#)[^\n]*|/\*(?!!)[^]*?(?:\*/|$)|'(?:[^'\\]|\\[^])*(?:'|$)|${OPAQUE}`,
].map((pattern) => new RegExp(pattern, 'g'));

export function effectOfSql(text: string): Effect {
  if (text.length > MAX_SQL_CHARS) return 'run';
  // Without either mark, the second reading would only take a comment or a quoted body for code.
  const readings = /\\|#|\/\*!/.test(text) ? DIALECTS : DIALECTS.slice(0, 1);
  return readings
    .flatMap((literals) => text.replace(literals, (found) => (/^["`]/.test(found) ? '_' : ' ')).split(';'))
    .map((statement) => effectOfStatement(statement.toLowerCase().replace(/\s+/g, ' ')))
    .reduce(higherEffect, 'read');
}

function effectOfStatement(statement: string): Effect {
  const words: string[] = statement.match(/[a-z_]\w*/g) ?? [];
  const [first] = words;
  if (first === undefined) return 'read';
  if (first === 'pragma')
    return /^\W*pragma\s+(table|index|foreign_key|database)_(x?info|list)\b/.test(statement) ? 'read' : 'run';
  if (/\balter\b/.test(statement) && /\bdrop\s+(?!constraint|default|not|index|key)/.test(statement))
    return 'destroy';
  const effect = STATEMENTS.get(first) ?? 'run';
  // SQL Server needs no semicolon between statements, and a WITH can hold any of these.
  if (
    /\b(drop\s+(table|database|schema)|delete\s+from|truncate\s+table)\b/.test(statement) &&
    !/^(create|grant|revoke)$/.test(first)
  )
    return 'destroy';
  if (effect !== 'read') return effect;
  const called = [...statement.matchAll(/(\bas |\bwith (?:recursive )?)?\b([a-z_]\w*) ?\(/g)];
  if (
    statement.includes("'") ||
    words.some((word) => /^(exec|execute|shutdown|dbcc)$/.test(word)) ||
    called.some(([, named, name = '']) => !named && !ONLY_LOOKS.has(name))
  )
    return 'run';
  return first !== 'show' && /\b(into|(?<!for\s)update|create|alter)\b/.test(statement) ? 'write' : 'read';
}
