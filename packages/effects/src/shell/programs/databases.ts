import { effectOfSql } from '../../sql.js';
import { valuesOf, type Argument, type Invocation, type Program, type Programs } from '../invocation.js';

/** The clients' own commands that only describe. */
const DESCRIBES =
  /^(\\(d\w*\+?|l\+?|x|conninfo)|\.(tables|schema|indexes|databases|headers|mode))( [\w. *"]*)?;?$/;

export const DATABASES: Programs = {
  psql: {
    ...sqlClient('-c --command', '-h -p -U -d -v -F -P'),
    options: { '-f --file': 'run', '-o --output -L --log-file': 'write' },
  },
  'mysql mariadb': {
    ...sqlClient('-e --execute', '-h -P -u -D'),
    options: { '--init-command --pager --tee': 'run' },
  },
  'sqlite3 duckdb': {
    effect: 'read',
    hasWordOptions: true,
    valued: '-cmd -c -separator',
    options: { '-init': 'run' },
    also: (invocation) => {
      judgeStatements(invocation, [...valuesOf(invocation, '-cmd -c'), ...invocation.operands.slice(1)]);
    },
  },
  'pg_dump mysqldump pg_isready': { effect: 'read', options: { '-f --file -r --result-file': 'write' } },
  'createdb pg_restore': 'write',
  'dropdb dropuser': 'destroy',
  'redis-cli valkey-cli': {
    effect: 'run',
    valued: '-h -p -a -n -u',
    subcommands: Object.fromEntries(
      Object.entries({
        'ping info get mget keys scan ttl type exists dbsize hget hgetall lrange llen smembers zrange':
          'read',
        'set hset lpush rpush sadd zadd incr expire': 'write',
        'del unlink flushall flushdb': 'destroy',
      } as const).map(([names, effect]) => [`${names} ${names.toUpperCase()}`, effect]),
    ),
  },
  'mongosh mongo': {
    effect: 'run',
    also: ({ all, found }) => {
      if (all.some(({ text }) => /\.(drop\w*|delete(One|Many))\(/.test(text))) found.add('destroy');
    },
  },
  prisma: {
    effect: 'run',
    subcommands: { migrate: { effect: 'run', subcommands: { reset: 'destroy', deploy: 'publish' } } },
  },
};

/** `option` gives it a statement. */
function sqlClient(option: string, valued: string): Program {
  return {
    effect: 'read',
    valued: `${option} ${valued}`,
    also: (invocation) => {
      judgeStatements(invocation, valuesOf(invocation, option));
    },
  };
}

function judgeStatements({ input, found }: Invocation, given: Argument[]): void {
  const statements =
    given.length > 0 || input === undefined ? given : [{ text: input, unknown: /\$[a-z_{(]|`/i.test(input) }];
  if (statements.length === 0) found.add('run');
  for (const { text, unknown } of statements) {
    if (DESCRIBES.test(text.trim())) continue;
    found.add(effectOfSql(text));
    // A client's own command, such as `\!`, can run anything.
    if (unknown || /\\[!a-z]|^[ \t]*\./m.test(text)) found.add('run');
  }
}
