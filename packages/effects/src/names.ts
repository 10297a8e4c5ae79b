// Judges a tool that Thinkspan does not know, by the whole words of its name.

import { higherEffect, type Effect } from '@thinkspan/core';
import { MAX_NAME_CHARS } from '@thinkspan/helpers';
import { byWord, setOf } from './words.js';

const VERBS = byWord<Effect>({
  [`get list search read find show describe view lookup look query count check inspect retrieve preview validate verify
    estimate calculate compute is has can explain summarize analyze compare grep glob think`]: 'read',
  'fetch download browse scrape crawl navigate clone pull': 'fetch',
  'write edit save append insert replace overwrite mkdir move mv copy cp rename chmod chown commit checkout stash store undo rebase':
    'write',
  [`run exec execute eval evaluate invoke spawn launch start call click press fill interact bash sh zsh shell cmd command
    powershell python repl terminal computer interpreter execution sudo sql install process docker kubectl helm terraform aws
    gcloud az`]: 'run',
  [`create update add set put patch modify upsert accept activate apply approve archive assign attach authorize ban blacklist
    block book buy cancel capture change charge close comment configure cordon deactivate decline demote deploy deposit
    deregister detach disable disconnect dismiss dispatch drain duplicate enable evict expire failover finalize fork freeze
    grant hset impersonate import invite kick lock lpush manage mark merge migrate mutate mutation order pause pay payment
    payout place post promote provision publish purchase push react reassign reboot redeem redeploy refund register reindex
    reject release reload renew reopen reply rerun reschedule reserve resize resolve restart restore resume retry revert revoke
    rollback rotate rpush sadd scale schedule sell shutdown sign stop submit subscribe suspend swap sync toggle trade transfer
    transition trigger turn tweet unassign unblock unfreeze unlock unpublish unsubscribe upgrade void wire withdraw zadd abort`]:
    'publish',
  [`delete del hdel destroy drop remove rm rmdir unlink erase wipe purge prune truncate terminate kill teardown deprovision
    uninstall reset clear clean cleanup empty flush flushall flushdb trash`]: 'destroy',
  'send resend email mail sms upload forward share notify webhook http curl wget ssh scp': 'send',
});

/** These can also name a thing, so that a later word decides: `refund` acts, and `refund_status` does not. */
const ALSO_THINGS = setOf(`
  bash shell command terminal execution process docker kubectl helm terraform aws gcloud az commit checkout stash store pull
  block book call change charge comment deploy deposit import lock merge order patch payment payout place post refund register
  release schedule sign sync trade transfer tweet wire email mail sms webhook http download
  compute search view query lookup check count preview`);
/** These are verbs wherever they stand, as in `compute_delete_instance` and `list_delete`. */
const ALWAYS_VERBS = setOf(
  'create delete destroy drop execute remove replace truncate terminate purge update send upload',
);
const THINGS_READ = setOf(
  'messages requests diffs status log logs diff history info details output snapshot screenshot schema stats id',
);
const ON_THIS_MACHINE = setOf(
  'file files directory dir folder cell notebook memory memories todo todos note notes scratchpad plan entities relations observations git',
);
const IN_A_SERVICE = setOf(
  'issue ticket comment pr request page post message event user customer order repo repository',
);
const EASY_TO_REDO = setOf('label labels tag tags reaction assignee reviewer watcher cart cache filter');
const OUTSIDE = setOf('url urls web webpage website internet online http html');
const JOINS = /\b(?:and|or|then)\b/;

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
  const clauses = wordsOfName(name).join(' ').split(JOINS);
  return clauses.flatMap((clause, index) => {
    const words = clause.split(' ').filter(Boolean);
    // In `get_terms_and_conditions`, the second part only names a thing.
    return (
      effectOfClause(words) ?? (index > 0 && words.length === 1 && !words[0]?.endsWith('s') ? 'run' : [])
    );
  });
}

export function effectOfName(name: string): Effect | undefined {
  const effects = effectsInName(name);
  return effects.length > 0 ? effects.reduce(higherEffect) : undefined;
}

/** The first verb decides. */
function effectOfClause(words: string[]): Effect | undefined {
  const has = (set: ReadonlySet<string>) => words.some((word) => set.has(word));
  const at = words.findIndex((word) => VERBS.has(word));
  const [verb = '', ...rest] = at === -1 ? [] : words.slice(at);
  const last = words.at(-1) ?? '';
  const effect = VERBS.get(verb);
  if (!effect) return THINGS_READ.has(last) && last !== 'id' ? 'read' : undefined;

  const isThing = ALSO_THINGS.has(verb);
  const later = rest.findIndex((word) =>
    effect === 'read'
      ? ALWAYS_VERBS.has(word) && (isThing || (verb !== 'get' && word === last))
      : isThing && VERBS.has(word) && !ALSO_THINGS.has(word),
  );
  if (verb === 'http') return rest.includes('get') ? 'fetch' : 'send';
  if (later !== -1 && !(effect === 'read' && THINGS_READ.has(last))) return effectOfClause(rest.slice(later));
  const namesWhatItReads = rest.length > 0 && (THINGS_READ.has(last) || VERBS.get(last) === 'read');
  if (namesWhatItReads && ((isThing && !/^(post|patch|email|mail)$/.test(verb)) || verb === 'resolve'))
    return 'read';

  if (effect === 'read')
    return has(OUTSIDE) ? 'fetch' : verb === 'query' && rest.length === 0 ? undefined : 'read';
  // `fetch_user` looks at the app's own data.
  if (verb === 'fetch') return rest.length === 0 || has(OUTSIDE) || last === 'page' ? 'fetch' : 'read';
  if (effect === 'write' && has(IN_A_SERVICE)) return 'publish';
  if (
    effect === 'publish' &&
    /^(create|update|add|set|put|patch|apply|modify)$/.test(verb) &&
    has(ON_THIS_MACHINE)
  )
    return 'write';
  return effect === 'destroy' && has(EASY_TO_REDO) ? 'write' : effect;
}
