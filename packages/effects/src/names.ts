// Judges a tool that Thinkspan does not know, by the whole words of its name.

import type { Effect } from '@thinkspan/core';
import { MAX_NAME_CHARS } from '@thinkspan/helpers';
import {
  ALSO_THINGS,
  ALWAYS_VERBS,
  CLOSING_VERBS,
  EASY_TO_REDO,
  GENERAL_CHANGES,
  IN_A_SERVICE,
  IN_THE_SESSION,
  KNOWN_NAMES,
  ON_THIS_MACHINE,
  OUTSIDE,
  THINGS_READ,
  VERBS,
  VERBS_THAT_SEND_THINGS,
} from './vocabulary.js';

const JOINS = /\b(?:and|or|then)\b|(?<=^read) (?=write\b)/;
/** How agent frameworks name the tool that passes a conversation to another agent. */
const HANDOFF = /^transfer (back )?to .*\b(agent|assistant|supervisor)$/;

/** The words of the tool itself, without the server or namespace in front of it. Some agents join those with one underscore. */
export function wordsOfName(name: string): string[] {
  const own =
    name
      .slice(0, MAX_NAME_CHARS)
      .replace(/^mcp_[^_]+_(?!_)/, '')
      .split('__')
      .findLast(Boolean) ?? '';
  return (own.match(/\p{Lu}+(?!\p{Ll})|\p{Lu}?\p{Ll}+/gu) ?? []).map((word) => word.toLowerCase());
}

/** The effect of each thing that a name says it does. A name that says nothing gives none. */
export function effectsInName(name: string): Effect[] {
  const words = wordsOfName(name);
  const known = KNOWN_NAMES.get(words.join('_'));
  if (known) return [known];
  const phrase = words.join(' ');
  if (HANDOFF.test(phrase)) return ['run'];
  return phrase.split(JOINS).flatMap((text, index) => {
    const clause = text.split(' ').filter(Boolean);
    return effectOfClause(clause) ?? (index > 0 && mayBeUnknownVerb(clause) ? 'run' : []);
  });
}

/** The end of `read_and_frobnicate` may act. That of `get_terms_and_conditions` names things. */
function mayBeUnknownVerb([first = '']: string[]): boolean {
  return !first.endsWith('s') && !IN_A_SERVICE.has(first) && !THINGS_READ.has(first);
}

/** The first word that is used as a verb decides. */
function effectOfClause(words: string[]): Effect | undefined {
  const at = words.findIndex((word) => VERBS.has(word));
  const [verb = '', ...rest] = words.slice(at);
  const effect = VERBS.get(verb);
  if (!effect) return THINGS_READ.has(words.at(-1) ?? '') ? 'read' : undefined;
  if (verb === 'http') return rest.includes('get') ? 'fetch' : 'send';

  const later = indexOfRealVerb(verb, rest);
  if (later !== -1) return effectOfClause(rest.slice(later));
  if (namesWhatItReads(verb, rest)) return 'read';
  // Alone, `query` can be any statement, and `add` can be arithmetic.
  if (words.length === 1 && (verb === 'query' || verb === 'add')) return undefined;
  return adjustedForObject(effect, verb, words);
}

/** Where the verb is, if `first` turns out to name a thing, as in `compute_delete_instance`. */
function indexOfRealVerb(first: string, rest: string[]): number {
  const isThing = ALSO_THINGS.has(first);
  if (VERBS.get(first) !== 'read')
    return isThing ? rest.findIndex((word) => VERBS.has(word) && !ALSO_THINGS.has(word)) : -1;
  const last = rest.at(-1) ?? '';
  if (THINGS_READ.has(last) || (first === 'get' && last !== 'delete')) return -1;
  if (CLOSING_VERBS.has(last)) return rest.length - 1;
  return rest.findIndex((word) => ALWAYS_VERBS.has(word) && (isThing || word === last));
}

/** As in `order_status`, `deploy_list` and `resolve_library_id`. */
function namesWhatItReads(first: string, rest: string[]): boolean {
  const last = rest.at(-1) ?? '';
  if (!ALSO_THINGS.has(first) && first !== 'resolve') return false;
  return (
    !VERBS_THAT_SEND_THINGS.has(first) &&
    (last === 'id' || THINGS_READ.has(last) || VERBS.get(last) === 'read')
  );
}

/** What a verb acts on matters too: `edit_file` writes, and `edit_issue` publishes. */
function adjustedForObject(effect: Effect, verb: string, words: string[]): Effect {
  const mentions = (things: ReadonlySet<string>) => words.some((word) => things.has(word));
  const staysInSession = mentions(IN_THE_SESSION) && !mentions(IN_A_SERVICE);
  switch (effect) {
    case 'read':
      return mentions(OUTSIDE) ? 'fetch' : 'read';
    case 'fetch': {
      // `fetch_user` looks at the app's own data.
      const isOwnData =
        verb === 'fetch' && !mentions(OUTSIDE) && !['fetch', 'page'].includes(words.at(-1) ?? '');
      return isOwnData ? 'read' : 'fetch';
    }
    case 'write':
      return verb !== 'draft' && mentions(IN_A_SERVICE) ? 'publish' : 'write';
    case 'publish':
      if (GENERAL_CHANGES.has(verb) && mentions(ON_THIS_MACHINE)) return 'write';
      return staysInSession && (GENERAL_CHANGES.has(verb) || verb === 'submit' || words[0] !== verb)
        ? 'run'
        : 'publish';
    case 'destroy':
      if (words[0] === 'browser') return 'run';
      return mentions(EASY_TO_REDO) ? 'write' : 'destroy';
    default:
      return effect;
  }
}
