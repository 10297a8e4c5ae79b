import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { startJaeger, url } from '../../scripts/stack/servers.js';
import { scratch, writeFiles } from '../support/files.js';
import { opencode, opencodeEnvironment } from '../support/opencode.js';
import { onNode24 } from '../support/peers.js';
import { CLI, eventually } from '../support/processes.js';
import { spansOfLines } from '../support/servers.js';
import { describeSpan, forThisTest, freePorts, jaegerSpans } from '../support/stack.js';

// The peers have only these builds.
test.runIf(process.platform === 'linux' && process.arch === 'x64').each([
  [1, 'bash'],
  [2, 'shell'],
])(
  'the real opencode %i.x reaches Jaeger through its plugin, and its hidden rm -r is stopped',
  async (major, name) => {
    const project = writeFiles(scratch(), { 'old/kept': '' });
    const shell = (reasoning, command) => ({
      reasoning,
      calls: [{ name, input: { command, description: 'Run it' } }],
    });
    const turns = [
      shell('The file is needed.', `touch '${join(project, 'explained')}'`),
      shell('', `rm -r '${join(project, 'old')}'`),
    ];
    const env = await opencodeEnvironment(() => turns.shift() ?? { text: 'All done.' });
    const ports = await freePorts();
    await forThisTest(startJaeger(ports, scratch()));
    // The agent is not given the endpoint, so its plugin must use the one that was stored.
    const options = { env: { ...env, OTEL_EXPORTER_OTLP_ENDPOINT: url(ports.jaegerOtlpHttp) }, cwd: project };
    const command = (...args) => onNode24([CLI, ...args, '--agent', 'opencode'], options);

    expect((await command('hook', 'install', '--guard', 'ask')).stdout).toContain('New opencode sessions');
    expect(await opencode(major, env, project)).toMatchObject({
      code: 0,
      stdout: expect.stringContaining('All done.'),
    });
    expect(['explained', 'old/kept'].filter((file) => !existsSync(join(project, file)))).toEqual([]);

    const [{ traceId }] = spansOfLines((await command('export', '--out', '-')).stdout);
    const described = (span) =>
      [describeSpan(span), span.attributes['thinkspan.tool.outcome'] ?? []].flat().join(' ');
    await eventually(async () => (await jaegerSpans(ports, traceId)).map(described).sort()).toEqual(
      [
        `${name} encrypted unrecorded denied`,
        `${name} summarized ok`,
        'chat encrypted unrecorded',
        'chat none',
        'chat summarized',
        'invoke_agent',
      ].sort(),
    );
    expect(await command('doctor')).toMatchObject({
      code: 0,
      stdout: expect.stringContaining('The guard is on'),
    });
  },
);
