import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { installedBinary } from '../../scripts/stack/binaries.js';
import { url } from '../../scripts/stack/servers.js';
import { ROOT, scratch, writeFiles } from '../support/files.js';
import { eventually, run, start, thinkspan } from '../support/processes.js';
import { describeSpan, EXAMPLE_SPANS, freePorts, jaegerSpans, runExample } from '../support/stack.js';

test('Compose accepts the file, whose mounts exist, images are pinned and ports are local', async () => {
  const result = await run(installedBinary('docker-compose'), ['config', '--format', 'json']);
  expect(result).toMatchObject({ code: 0, stderr: '' });
  const services = Object.values(JSON.parse(result.stdout).services);
  const mounts = services.flatMap(({ volumes }) => volumes).filter(({ type }) => type === 'bind');

  expect(mounts.filter(({ source }) => !existsSync(source))).toEqual([]);
  expect(new Set(services.flatMap(({ ports = [] }) => ports.map((port) => port.host_ip)))).toEqual(
    new Set(['127.0.0.1']),
  );
  for (const { image, command, volumes } of services) {
    expect(image).toMatch(/:v?\d+\.\d+\.\d+$/);
    for (const path of command?.join(' ').match(/\/etc\/\S+/g) ?? []) {
      const { source, target } = volumes.find((volume) => path.startsWith(volume.target));
      expect(existsSync(path.replace(target, source)), path).toBe(true);
    }
  }
});

test("a second stack, set up as the manual says, shares no volume or port, and gets the Collector's variables", async () => {
  const [, override] = /```yaml\n(services:.*?)```/s.exec(
    readFileSync(join(ROOT, 'docs/collector.md'), 'utf8'),
  );
  const folder = writeFiles(scratch(), {
    'thinkspan.json': '{"projectName": "staging"}',
    'docker-compose.override.yml': override,
    '.env': 'THINKSPAN_TEAM_ATTRIBUTE=squad\nTHINKSPAN_MEMORY_LIMIT_MIB=512',
  });
  await thinkspan(['stack', folder]);
  const resolve = async (cwd) => {
    const { stdout } = await run(installedBinary('docker-compose'), ['config', '--format', 'json'], { cwd });
    const { services, volumes } = JSON.parse(stdout);
    const ports = Object.values(services).flatMap(({ ports = [] }) =>
      ports.map(({ published }) => published),
    );
    return {
      claimed: [...ports, ...Object.values(volumes).map(({ name }) => name)],
      env: services.collector.environment,
    };
  };
  const [first, second] = [await resolve(ROOT), await resolve(folder)];

  expect(first.claimed).toEqual(expect.arrayContaining(['4318', 'thinkspan_jaeger-data']));
  expect(second.claimed.filter((each) => first.claimed.includes(each))).toEqual([]);
  expect(second.env).toMatchObject({ THINKSPAN_TEAM_ATTRIBUTE: 'squad', THINKSPAN_MEMORY_LIMIT_MIB: '512' });
  // An empty value would hide the default in the Collector's file.
  expect(first.env).toMatchObject({ THINKSPAN_TEAM_ATTRIBUTE: null, THINKSPAN_MEMORY_LIMIT_MIB: null });
});

test('npm run stack serves traces and alerts, and leaves nothing running', async () => {
  const ports = await freePorts();
  const stack = start(process.execPath, [
    '--import',
    'tsx',
    'scripts/stack/main.ts',
    '--quick',
    '--data',
    scratch(),
    '--ports',
    JSON.stringify(ports),
  ]);
  try {
    await eventually(() => stack.output.stdout + stack.output.stderr).toContain('Ready.');
    const traceId = await runExample(url(ports.otlpHttp));
    await eventually(async () => (await jaegerSpans(ports, traceId)).map(describeSpan).sort()).toEqual(
      EXAMPLE_SPANS,
    );
    await eventually(async () => (await fetch(`${url(ports.prometheus)}/api/v1/alerts`)).text()).toContain(
      'ThinkspanReasoningMissing',
    );
  } finally {
    stack.child.kill('SIGINT');
    await stack.done;
  }
  expect(await stack.done).toMatchObject({ code: 0, stderr: '' });
  for (const port of [ports.otlpHttp, ports.jaegerUi, ports.prometheus])
    await expect(fetch(url(port))).rejects.toThrow();
});
