import { expect, test } from 'vitest';
import { startJaeger, url } from '../../scripts/stack/servers.js';
import { scratch } from '../support/files.js';
import {
  describeSpan,
  EXAMPLE_SPANS,
  forThisTest,
  freePorts,
  jaegerSpans,
  runExample,
} from '../support/stack.js';

test("the example's trace, sent by the one import, is read back from Jaeger", async () => {
  const ports = await freePorts();
  await forThisTest(startJaeger(ports, scratch()));
  const spans = await jaegerSpans(ports, await runExample(url(ports.jaegerOtlpHttp)));

  expect(spans.map(describeSpan).sort()).toEqual(EXAMPLE_SPANS);
  expect(spans.filter(({ references }) => references.length === 0)).toHaveLength(1);
  expect(spans.flatMap(({ warnings }) => warnings ?? []).join()).not.toMatch(
    /invalid parent|negative duration/i,
  );
});
