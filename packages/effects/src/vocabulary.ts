// What the words in tools' names mean.

import type { Effect } from '@thinkspan/core';
import { byWord, setOf } from './words.js';

export const VERBS = byWord<Effect>({
  [`get list search read find show describe view lookup look query count check inspect retrieve preview validate verify
    estimate calculate compute is has can explain summarize analyze compare grep glob think`]: 'read',
  'fetch download browse scrape crawl navigate clone pull': 'fetch',
  'write edit save append insert replace overwrite mkdir move mv copy cp rename chmod chown commit checkout stash store undo rebase draft increment decrement':
    'write',
  [`run exec execute eval evaluate invoke spawn launch start call click press fill interact bash sh zsh shell cmd command
    powershell python repl terminal computer interpreter execution sudo sql install process docker kubectl helm terraform aws
    gcloud az rebuild refresh generate regenerate`]: 'run',
  [`create update add set put patch modify upsert accept activate apply approve archive assign attach authorize ban blacklist
    block book buy cancel capture change charge close comment configure cordon deactivate decline demote deploy deposit
    deregister detach disable disconnect dismiss dispatch drain duplicate enable evict expire failover finalize fork freeze
    grant hset impersonate import invite kick lock lpush manage mark merge migrate mutate mutation order pause pay payment
    payout place post promote provision publish purchase push react reassign reboot redeem redeploy refund register reindex
    reject release reload renew reopen reply rerun reschedule reserve resize resolve restart restore resume retry revert revoke
    rollback rotate rpush sadd scale schedule sell shutdown sign stop submit subscribe suspend swap sync toggle trade transfer
    transition trigger turn tweet unassign unblock unfreeze unlock unpublish unsubscribe upgrade void wire withdraw zadd abort
    acknowledge ack snooze mute unmute silence escalate`]: 'publish',
  [`delete del hdel destroy drop remove rm rmdir unlink erase wipe purge prune truncate terminate kill teardown deprovision
    uninstall reset clear clean cleanup empty flush flushall flushdb trash`]: 'destroy',
  'send resend email mail sms upload forward share notify webhook http curl wget ssh scp': 'send',
});

/** These can also name a thing, so that a later word decides: `refund` acts, and `refund_status` does not. */
export const ALSO_THINGS = setOf(`
  bash shell command terminal execution process docker kubectl helm terraform aws gcloud az commit checkout stash store pull
  block book call change charge comment deploy deposit import lock merge order patch payment payout place post refund register
  release schedule sign sync trade transfer tweet wire email mail sms webhook http download
  compute search view query lookup check count preview`);
/** These are verbs wherever they stand, as in `compute_delete_instance` and `list_delete`. */
export const ALWAYS_VERBS = setOf(
  'create delete destroy drop execute remove replace truncate terminate purge update send upload',
);
/** As the last word, these act on what came before: `list_add`, `search_index_rebuild`. */
export const CLOSING_VERBS = setOf(
  'add append insert write clear reset wipe flush prune increment decrement rebuild reindex refresh',
);
export const THINGS_READ = setOf(
  'tree replies discussions messages requests diffs status log logs diff history info details output snapshot screenshot schema stats',
);
export const ON_THIS_MACHINE = setOf(
  'file files directory dir folder cell notebook memory memories todo todos note notes scratchpad plan entities relations observations git draft',
);
export const IN_A_SERVICE = setOf(
  'issue ticket comment pr request page post message event user customer order repo repository',
);
export const EASY_TO_REDO = setOf(
  'label labels tag tags reaction assignee reviewer watcher cart cache filter',
);
export const OUTSIDE = setOf('url urls web webpage website internet online http html');
export const GENERAL_CHANGES = setOf('create update add set put patch apply modify');
/** A tool about one of these stays within the conversation, or within a browser that the agent drives. */
export const IN_THE_SESSION = setOf(
  'browser puppeteer playwright tab tabs numbers answer chart plot diagram',
);
export const VERBS_THAT_SEND_THINGS = setOf('post patch email mail');

/** Well-known tools whose words mislead. */
export const KNOWN_NAMES = byWord<Effect>({
  'open_nodes sequentialthinking sequential_thinking whoami api_post_search api_post_database_query': 'read',
  'delete_entities delete_observations delete_relations delete_memory delete_lines check_in check_out':
    'write',
  'close_page resize_page': 'write',
  'request_copilot_review request_review request_reviewers': 'publish',
});
