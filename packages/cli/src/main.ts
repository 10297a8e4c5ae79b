#!/usr/bin/env node
import { GUARD_FLOORS } from '@thinkspan/hook/guard-setting';
import { REPORTS } from '@thinkspan/audit';
import { checkSettings, SCOPE, SUMMARIES_MODES } from '@thinkspan/core';
import { messageOf, UsageError } from '@thinkspan/helpers';
import { AGENT_NAMES, DEFAULT_AGENT } from '@thinkspan/agents';
import { Command, CommanderError, Option } from 'commander';
import { parseEffects, parsePercent, parsePort, parseWhen, WHEN } from './arguments.js';
import { addFilterOptions } from './filters.js';
import { warn } from './terminal.js';

const PATHS =
  "agents' logs, OTLP/JSON files or sealed bags, or folders of them (default: the folders of --agent)";
const JOURNAL = "read the journal, which holds your own apps' spans";
const ENDPOINT = 'the OTLP/HTTP endpoint (default: OTEL_EXPORTER_OTLP_ENDPOINT, or http://localhost:4318)';
const summariesOption = () =>
  new Option(
    '--summaries <mode>',
    'ask for reasoning summaries; always also overrides a request for less',
  ).choices(SUMMARIES_MODES);
const agentOption = (byDefault: string = DEFAULT_AGENT) =>
  new Option('--agent <name>', `the coding agent (default: ${byDefault})`).choices([...AGENT_NAMES, 'all']);

const examples = (...commands: string[]) =>
  `\nExamples:\n${commands.map((each) => `  thinkspan ${each}`).join('\n')}`;

/** An action that loads its command only when it runs, and exits with the status that the command returns. */
function lazily<Args extends unknown[]>(load: () => Promise<(...args: Args) => number | Promise<number>>) {
  return async (...args: Args) => {
    process.exitCode = await (await load())(...args);
  };
}

const program = new Command('thinkspan')
  .description(
    "Shows how much of a model's reasoning your records really hold: for your own apps and your coding agents.",
  )
  .version(SCOPE.version)
  .addHelpText('after', examples('audit', 'doctor', 'hook install --endpoint http://localhost:4318'))
  .showHelpAfterError('Add --help for the usage.')
  .enablePositionalOptions()
  .exitOverride()
  .hook('preAction', (_program, command) => {
    if (!['audit', 'export', 'seal', 'proxy', 'install'].includes(command.name())) return;
    for (const { message, isMistake } of checkSettings(process.env)) {
      if (isMistake) throw new UsageError(message);
      if (['export', 'install'].includes(command.name())) warn(message);
    }
  });

const readingCommand = (name: string) =>
  addFilterOptions(program.command(name)).argument('[path...]', PATHS).addOption(agentOption());

readingCommand('audit')
  .description('report how much reasoning a record holds, and how to get more')
  .addOption(
    new Option('--format <format>', 'the kind of report').choices(Object.keys(REPORTS)).default('table'),
  )
  .option('--out <file>', 'write the report to a file')
  .addOption(
    new Option('--open', 'write the HTML report to a private file, and open it').implies({ format: 'html' }),
  )
  .option(
    '--max-missing <percent>',
    'exit with 1 if more than this percent of the turns that reasoned have no readable reasoning',
    parsePercent,
  )
  .option(
    '--max-unexplained <percent>',
    'exit with 1 if more than this percent of the sensitive tool calls have no readable reasoning',
    parsePercent,
  )
  .option('--effect <name,...>', 'count only the tool calls with these effects', parseEffects)
  .option('--by <attribute>', 'also break down by this resource or span attribute')
  .option('--content', 'put prompts, summaries, arguments and results in the HTML or CSV report')
  .option('--journal', JOURNAL)
  .option('--no-cache', 'read every log again, and keep nothing for the next audit')
  .addHelpText(
    'after',
    examples(
      'audit --agent all --since 7d',
      'audit --open --content',
      'audit --day 2026-01-31 --format html --out day.html',
      'audit spans.jsonl --by team',
      'audit --journal --max-missing 5',
    ),
  )
  .action(lazily(async () => (await import('./commands/audit.js')).auditCommand));

readingCommand('export')
  .description("send agents' logs or stored spans to a backend, as traces")
  .option('--endpoint <url>', ENDPOINT)
  .addOption(
    new Option(
      '--out <file>',
      'append OTLP/JSON lines to a file instead, or - for standard output',
    ).conflicts('endpoint'),
  )
  .option('--follow', 'keep up with running and new sessions')
  .option('--resend', 'also send what this destination already has')
  .option('--journal', JOURNAL)
  .addHelpText(
    'after',
    examples('export --since 7d --project shop', 'export --agent all --follow', 'export --out spans.jsonl'),
  )
  .action(lazily(async () => (await import('./commands/export.js')).exportCommand));

readingCommand('seal')
  .description('write a signed folder (a bag) of spans and findings, which anyone can check later')
  .requiredOption('--out <dir>', 'the new folder for the bag')
  .requiredOption('--key <file>', 'the SSH key to sign with, or the public half of one that ssh-agent holds')
  .option('--with-logs', 'add the whole logs, with their prompts, results and any secrets')
  .option('--journal', JOURNAL)
  .addHelpText('after', examples('seal --day 2026-01-31 --out bags/2026-01-31 --key ~/.ssh/id_ed25519'))
  .action(lazily(async () => (await import('./commands/seal.js')).sealCommand));

program
  .command('verify')
  .description('check bags and the periods that they cover, or check logs against bags or exported spans')
  .argument('<path...>', 'a bag, a folder of bags, or a file or folder of OTLP/JSON spans')
  .option('--signers <file>', "who may have signed a bag, in ssh-keygen's allowed_signers format")
  .addOption(
    new Option('--logs [path]', "logs to check, by default the agents' own folders. It can be repeated")
      .preset([])
      .argParser((path: string | [], earlier?: string[]) => [earlier ?? [], path].flat()),
  )
  .option('--since <when>', `with --logs, check only logs that were active since ${WHEN}`, parseWhen)
  .addHelpText(
    'after',
    examples('verify bags --signers allowed_signers --logs --since 30d', 'verify traces.json --logs logs/'),
  )
  .action(lazily(async () => (await import('./commands/verify.js')).verifyCommand));

program
  .command('run')
  .description('run a program, in any language, and record its calls to Anthropic, OpenAI, Gemini and Ollama')
  .argument('<command>', 'the program')
  .argument('[argument...]', 'its arguments')
  .addOption(summariesOption())
  .passThroughOptions()
  .addHelpText('after', examples('run -- python agent.py', 'run --summaries always -- claude'))
  .action(lazily(async () => (await import('./commands/run.js')).runCommand));

program
  .command('proxy')
  .description('record the model calls of any app that can be given a base URL')
  .requiredOption('--upstream <url>', "the model's API, with or without a path")
  .option('--port <number>', 'the port to listen on, or 0 for any free one', parsePort, 4319)
  .option('--host <address>', 'the address to listen on', '127.0.0.1')
  .option(
    '--allow-host <name>',
    "a further name to accept in a request's Host or Origin. Can be repeated",
    (name: string, earlier?: string[]) => [...(earlier ?? []), name],
  )
  .addOption(summariesOption())
  .addHelpText('after', examples('proxy --upstream https://api.anthropic.com'))
  .action(lazily(async () => (await import('./commands/proxy.js')).proxyCommand));

program
  .command('stack')
  .description('write the Compose, Collector, Prometheus and Grafana files into a folder')
  .argument('<dir>', 'the folder, whose thinkspan.json holds the settings. A new folder gets the defaults')
  .option('--force', 'replace files that you changed and that need an update, and keep a copy of each')
  .action(lazily(async () => (await import('./commands/stack.js')).stackCommand));

program
  .command('flush')
  .description('deliver the spans that wait in the journal')
  .option('--retry <id>', "send only this destination's spans, including those that it refused")
  .addOption(new Option('--adopt <id>', "as --retry, but with this shell's headers").conflicts('retry'))
  .option('--endpoint <url>', "the OTLP/HTTP endpoint, in place of this shell's")
  .action(lazily(async () => (await import('./commands/flush.js')).flushCommand));

const hook = program.command('hook').description("export a coding agent's sessions as they run");
hook
  .command('install')
  .description("add the hook to the agent's settings, with this shell's OTEL_* variables")
  .addOption(agentOption())
  .option('--endpoint <url>', ENDPOINT)
  .addOption(
    new Option(
      '--guard <mode>',
      'ask about or deny calls whose reasoning is missing, and a send after a fetch',
    ).choices(['ask', 'deny', 'off']),
  )
  .addOption(
    new Option('--guard-from <effect>', 'the lowest effect that the guard holds').choices(GUARD_FLOORS),
  )
  .action(lazily(async () => (await import('./commands/hook.js')).installCommand));
hook
  .command('plugin')
  .description('write a plugin that installs the hook for a whole team')
  .argument('<dir>', 'the folder to write it to')
  .action(lazily(async () => (await import('./commands/hook.js')).pluginCommand));
hook
  .command('uninstall')
  .description('remove the hook and its stored settings')
  .addOption(agentOption())
  .action(lazily(async () => (await import('./commands/hook.js')).uninstallCommand));

program
  .command('doctor')
  .description('check your set-up, and say what to change')
  .addOption(agentOption('each that is on this machine'))
  .option(
    '--fix',
    'first change the settings that are safe to change: ask for summaries, and keep logs for a year',
  )
  .action(lazily(async () => (await import('./commands/doctor.js')).doctorCommand));

// A reader such as `head` closes the pipe when it has enough.
process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  if (error.code !== 'EPIPE') throw error;
  process.exit();
});

try {
  await program.parseAsync();
} catch (error) {
  // A system error, such as a folder that cannot be written, names its own cause and path.
  const isExpected = error instanceof UsageError || (error instanceof Error && 'syscall' in error);
  if (isExpected) warn(messageOf(error));
  else if (!(error instanceof CommanderError)) console.error(error);
  process.exitCode = error instanceof CommanderError && error.exitCode === 0 ? 0 : 2;
}
