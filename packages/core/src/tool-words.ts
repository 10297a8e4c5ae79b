// Judges a tool that Thinkspan does not know, by the whole words of its name.

const setOf = (words: string) => new Set(words.trim().split(/\s+/));

const READS = setOf(`
  get list search read find show describe view lookup look query count check inspect retrieve preview
  validate verify estimate calculate compute is has can explain summarize analyze compare grep glob`);

const ACTS = setOf(`
  accept activate add append apply approve archive assign attach authorize ban buy cancel chmod chown clear
  click clone close configure copy cp create deactivate decline del delete deprovision destroy detach disable
  dispatch drain drop edit enable erase eval evict exec execute expire flush forward grant insert install
  invite invoke kick kill launch mkdir modify mount move mutate mv navigate notify overwrite pause pay press
  provision prune publish purchase purge push put reboot rebase redeploy reject remove rename replace reply
  reset resize restart restore resume revert revoke rm rmdir rollback rotate run save sell send set share
  shutdown spawn start stop submit subscribe suspend sync teardown terminate toggle trigger truncate
  unassign undo uninstall unlink unlock unpublish unsubscribe update upgrade upload upsert wipe withdraw write
  abort blacklist capture clean cleanup cordon demote deregister disconnect dismiss duplicate empty failover finalize
  flushall flushdb fork freeze hdel hset impersonate init interact lpush manage mark mutation promote reassign redeem reindex
  reload renew reopen rerun reschedule reserve resend resolve retry revise rpush sadd swap transition trash turn unblock unfreeze void zadd`);

/** These make a tool sensitive, unless a later word shows that it only reads: `refund` is, `refund_status` is not. */
const ACTS_UNLESS_READ = setOf(`
  bash block book browser call change charge checkout cmd command comment commit computer curl deploy deposit
  download email execution export fill http import interpreter kubectl lock mail merge migrate order patch
  payout place post process powershell python refund register release repl scale schedule sh shell sign sms sql ssh
  store sudo terminal trade transfer tweet webhook wget wire zsh
  aws az docker gcloud helm payment stash terraform`);

/** After a word that can also name a thing, as in `view_create` and `search_index_delete`. */
const ALWAYS_VERBS = setOf('create delete destroy drop execute remove replace truncate');
const THINGS_READ = setOf(
  'messages requests diffs status log logs diff history info details output snapshot screenshot schema stats',
);
const JOINS = setOf('and or then');
const OUTSIDE = setOf('url urls web webpage website page http html');

/** The words of the tool itself, without the server or namespace in front of it. */
function wordsOf(name: string): string[] {
  // Some agents join a server's name with one underscore.
  const own =
    name
      .replace(/^mcp_[^_]+_(?!_)/, '')
      .split('__')
      .findLast(Boolean) ?? '';
  return (own.match(/\p{Lu}+(?!\p{Ll})|\p{Lu}?\p{Ll}+/gu) ?? []).map((word) => word.toLowerCase());
}

/** The first word that says what the tool does decides. With no such word, it is `undefined`. */
export function soundsSensitive(name: string): boolean | undefined {
  const words = wordsOf(name);
  const acts = (word = '') => ACTS.has(word) || ACTS_UNLESS_READ.has(word);
  for (const [index, word] of words.entries()) {
    const rest = words.slice(index + 1);
    if (word !== 'get' && READS.has(word) && ALWAYS_VERBS.has(rest.at(-1) ?? '')) return true;
    // As in `find_and_replace`.
    if (READS.has(word)) return rest.some((each, at) => JOINS.has(each) && ACTS.has(rest[at + 1] ?? ''));
    if (word === 'fetch') return rest.length === 0 || words.some((each) => OUTSIDE.has(each));
    if (acts(word)) return ACTS.has(word) || !isRead(word, rest);
  }
  return THINGS_READ.has(words.at(-1) ?? '') ? false : undefined;
}

function isRead(word: string, rest: string[]): boolean {
  // A request sends data out, whatever its method.
  if (word === 'http' || word === 'curl' || word === 'sql' || rest.some((each) => ACTS.has(each)))
    return false;
  const last = rest.at(-1) ?? '';
  return READS.has(last) || THINGS_READ.has(last) || ['get', 'list', 'read'].includes(rest[0] ?? '');
}
