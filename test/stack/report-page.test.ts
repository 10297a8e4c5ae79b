import { expect, test } from 'vitest';
import { text, thinking, toolUse } from '../../examples/scripted-api.js';
import { eventually } from '../support/processes.js';
import { openReport, printedPages, status, steps } from '../support/report-page.js';
import { HOSTILE, hostileTranscript, LONG_AGO, Transcript, upgradeStory } from '../support/transcripts.js';

test('the page has the findings, a chart, and timelines with subagents nested', async () => {
  const page = await openReport(upgradeStory().files);
  expect(await page.locator('h1').innerText()).toContain('coverage is 40%');
  expect(await page.locator('main').innerText()).toContain('What this record can and cannot prove');
  expect(await page.locator('svg g title').allTextContents()).toEqual([
    '2026-03-01 10:00: 100% of 2 turns',
    '2026-03-02 10:00: 0% of 3 turns',
  ]);
  await eventually(async () => (await steps(page)).slice(6)).toEqual([
    'Turn opus-5-6 none',
    'read Tool Agent none',
    '  Subagent helper',
    '    Turn haiku-5 encrypted',
    '    run Tool Bash encrypted',
    '    Turn haiku-5 none',
  ]);
});

test('the filter and the details work by keyboard', async () => {
  const page = await openReport(upgradeStory().files);
  const press = async (...keys) => {
    for (const key of keys) await page.keyboard.press(key);
  };
  // By the link to the sessions, to the last filter.
  await press('Tab', 'Enter', 'Tab', 'Tab', 'Tab', 'Tab', 'Tab', 'ArrowDown', 'ArrowDown');
  expect(await page.getByRole('status').innerText()).toContain('1 of 2 sessions');
  await eventually(async () => (await steps(page)).slice(4)).toEqual([
    'read Tool Agent none',
    '  Subagent helper',
    '    Turn haiku-5 encrypted',
    '    run Tool Bash encrypted',
  ]);

  await press('Tab', 'Tab', 'Tab', 'Enter');
  const facts = await page.locator('.facts').innerText();
  expect(facts).toMatch(/Remedy\s.*showThinkingSummaries/);
  expect(facts).toMatch(/reasoning 40.*Response id\smsg_\w+\sSignature digests\s[0-9a-f]{64}/s);
});

test('hostile names and content show as text, and a summary is labelled as one', async () => {
  const page = await openReport({ 'session.jsonl': hostileTranscript().text }, '--content');
  await eventually(() => page.locator('.step').count()).toBe(4);
  for (const step of await page.locator('.step > summary').all()) await step.click();
  await eventually(() => page.locator('.facts').count()).toBe(4);
  const markup = HOSTILE.slice(0, HOSTILE.indexOf('\u001b'));
  expect(await page.locator('.facts').last().innerText()).toContain(
    `Summary, written by another model\n${markup}\\u001b`,
  );
  expect(await page.locator('td', { hasText: markup }).count()).toBe(3);
  await page.locator('td a', { hasText: markup }).first().click();
  await eventually(() => status(page)).toContain(
    `1 step in 1 of 1 session: 1 tool call. Filtered by calls: All that ran; tool: ${markup}`,
  );
  await page.goto(
    `${page.url()}&${new URLSearchParams({ search: HOSTILE, model: HOSTILE, open: HOSTILE, visibility: HOSTILE })}`,
  );
  await eventually(() => status(page)).toContain(`model: ${markup}`);
  expect(await page.locator('img').count()).toBe(0);
});

test.each([
  ['light', 'screen', 255],
  ['dark', 'screen', 20],
  ['dark', 'print', 255],
])('in a %s scheme on %s, all text has a contrast of 4.5 or more', async (colorScheme, media, red) => {
  const page = await openReport(upgradeStory().files);
  await page.emulateMedia({ colorScheme, media });
  const [background, ...colours] = await page.evaluate(() => [
    getComputedStyle(document.body).backgroundColor,
    getComputedStyle(document.querySelector('#search'), '::placeholder').color,
    ...new Set([...document.querySelectorAll('main *')].map((node) => getComputedStyle(node).color)),
  ]);
  const luminance = (colour) =>
    colour
      .match(/\d+/g)
      .slice(0, 3)
      .reduce(
        (sum, value, index) => sum + [0.2126, 0.7152, 0.0722][index] * ((value / 255 + 0.055) / 1.055) ** 2.4,
        0.05,
      );
  expect(background).toMatch(`rgb(${red},`);
  expect(
    colours.filter((colour) => Math.abs(Math.log(luminance(colour) / luminance(background))) < Math.log(4.5)),
  ).toEqual([]);
});

test('at 100,000 turns the page stays small, and pages through sessions and steps', async () => {
  const files = {};
  for (let index = 0; index < 100; index++) {
    const session = new Transcript({ start: LONG_AGO + index * 86_400_000 });
    for (let count = 0; count < 500; count++) session.exchange({ summary: index < 70 ? 'Hm.' : '' });
    files[`${session.id}.jsonl`] = session.text;
  }
  const page = await openReport(files);
  expect(await page.locator('main').innerText()).toContain('100,000 turns');
  await page.getByRole('button', { name: 'Show more (50 left)' }).click();
  await page.locator('.session > summary').last().click();
  await page.getByRole('button', { name: 'Show more (1,300 left)' }).click();
  expect([await page.locator('.session').count(), await page.locator('.step').count()]).toEqual([100, 400]);
  expect(await page.locator('*').count()).toBeLessThan(8000);
  await page.getByLabel('Visibility').selectOption('missing');
  expect(await page.locator('.session').count()).toBe(30);

  // A link to a late step draws only the rows before it on its page.
  const late = Object.values(files)
    .at(0)
    .match(/toolu_\w+/g)
    .at(-1);
  await page.getByLabel('Visibility').selectOption('');
  await page.getByLabel('Search').fill(late);
  await eventually(() => status(page)).toMatch(/^1 step /);
  for (let clicks = 0; clicks < 2; clicks++) await page.locator('.step > summary').click();
  await page.getByLabel('Search').fill('');
  await page.getByRole('button', { name: 'Show earlier (1,298 before)' }).click();
  expect(await page.locator('.step[open]').innerText()).toContain(late);
});

/** Sixty sessions, newest first. The oldest is long, and ends in calls with hidden reasoning and with none. */
function investigation() {
  const [hidden, bare] = [toolUse('Write', { file_path: 'ARGUMENT' }), toolUse('Monitor')];
  const sessions = Array.from({ length: 60 }, (_, day) =>
    new Transcript({ start: LONG_AGO + day * 86_400_000, cwd: `/srv/project-${day}` }).exchange({
      summary: 'Hm.',
      tool: 'Read',
      model: `claude-sonnet-4-5-2025092${day % 2}`,
    }),
  );
  for (let count = 0; count < 80; count++) sessions[0].exchange({ summary: 'Hm.' });
  sessions[0].prompt('PROMPT').turn([thinking(), hidden]);
  const askedAt = sessions[0].now;
  sessions[0].now += 5_633_000;
  sessions[0]
    .result(hidden, { content: 'RESULT'.repeat(1000) })
    .turn([bare])
    .result(bare)
    .turn([text('Done.')]);
  return {
    hidden,
    askedAt,
    oldest: sessions[0].id,
    files: Object.fromEntries(sessions.map((each) => [`${each.id}.jsonl`, each.text])),
  };
}
const { hidden, askedAt, oldest, files } = investigation();

test('a search for an id, a tool, a model or a date opens the matching rows', async () => {
  const page = await openReport(files);
  const search = async (words) => {
    await page.getByLabel('Search').fill(words);
    return [await status(page), await page.locator('.step').count()];
  };
  expect(await search('monitor')).toEqual([expect.stringMatching(/^1 step in 1 of 60 sessions/), 1]);
  expect(await search('20250921')).toEqual([expect.stringMatching(/^90 steps in 30 of 60/), 90]);
  expect(await search('2026-03-05')).toEqual([expect.stringMatching(/^3 steps in 1 of 60/), 3]);
  await search(hidden.id);
  const facts = await page.locator('.facts').innerText();
  expect(facts).toMatch(/--content.*1 h 34 min/s);
  expect((await search(/Response id\s(\w+)/.exec(facts)[1]))[1]).toBe(2);
  expect((await search(/Span id\s(\w+)/.exec(facts)[1]))[1]).toBe(1);
  expect(await page.locator('.step > summary').innerText()).toMatch(/\d\d:\d\d:\d\d.*[0-9a-f]{16}/s);
  expect(
    await page.locator('.step > summary').evaluate((row) => getComputedStyle(row, '::before').content),
  ).toContain('▾');
});

test('filters have counts, and tables lead to their rows', async () => {
  const page = await openReport(files);
  await page.getByRole('link', { name: '2 sensitive calls with no readable reasoning' }).click();
  await eventually(() => steps(page)).toEqual(['write Tool Write encrypted', 'run Tool Monitor none']);
  await page.getByRole('link', { name: 'Only this session' }).click();
  await page.getByRole('button', { name: `Session: ${oldest}` }).waitFor();
  expect(await page.locator('#visibility option').allTextContents()).toEqual(
    expect.arrayContaining(['summarized (80)', 'encrypted (1)', 'none (1)']),
  );
  expect(await page.locator('#tool option').allTextContents()).toEqual(['Any', 'Write (1)', 'Monitor (1)']);
  await page.getByRole('link', { name: 'claude-sonnet-4-5-20250921' }).click();
  await eventually(() => status(page)).toContain('in 30 of 60 sessions');
});

test('the view survives a link, a reload, Back and a change of filter', async () => {
  const page = await openReport(files);
  await page.locator('#tool').selectOption('Write');
  await page.locator('.step > summary').click();
  await page.locator('#tool').selectOption('');
  const open = page.locator('.step[open]', { hasText: hidden.id });
  expect(await open.count()).toBe(1);

  const link = page.url();
  await page.goBack();
  await eventually(() => page.locator('#tool').inputValue()).toBe('Write');
  await page.reload();
  expect([await page.locator('#tool').inputValue(), await page.locator('.step').count()]).toEqual([
    'Write',
    1,
  ]);
  await page.goto('about:blank');
  await page.goto(link);
  const { y } = await open.boundingBox();
  expect(y > 0 && y < page.viewportSize().height).toBe(true);
});

test('the first screen has the filters, the finding, the remedy and the way to the sessions', async () => {
  const page = await openReport(files, '--model', 'opus');
  await page.setViewportSize({ width: 1366, height: 657 });
  for (const words of [
    'with only --model opus',
    'coverage is',
    'showThinkingSummaries',
    'Go to the sessions',
  ]) {
    const { y, height } = await page.getByText(words).first().boundingBox();
    expect(y + height).toBeLessThan(657);
  }
  expect(await page.locator('.marks .mark').allTextContents()).toEqual(['summarized', 'encrypted', 'none']);
});

test.each([360, 390])(
  'at %i px nothing scrolls sideways, names are whole and totals keep their rows',
  async (width) => {
    const page = await openReport(files);
    await page.setViewportSize({ width, height: 700 });
    await page.locator('#effect').selectOption('read');
    await page.locator('.step > summary').first().click();
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(width);
    expect(
      (await page.getByRole('link', { name: 'claude-sonnet-4-5-20250921' }).boundingBox()).height,
    ).toBeLessThan(30);
    const strays = await page
      .locator('.totals')
      .evaluateAll((all) =>
        all.filter(
          (totals) =>
            totals.getBoundingClientRect().bottom >
            totals.closest('summary').getBoundingClientRect().bottom + 1,
        ),
      );
    expect(strays).toEqual([]);
  },
);

test('a print is whole, or says what it leaves out', async () => {
  const page = await openReport(files);
  const printed = async () => (await printedPages(page)).join(' ');
  const all = await printed();
  for (const words of [
    'project-9 ',
    'Left out of this print: 10 more sessions.',
    '(closed, and so left out)',
  ])
    expect(all).toContain(words);
  await page.getByLabel('Search').fill(oldest);
  const filtered = await printed();
  for (const words of [`Filtered by search: ${oldest.slice(0, 8)}`, 'Left out of this print: 48 more rows.'])
    expect(filtered).toContain(words);
});

test('with --content a step has its prompt and result, cut at the stated size', async () => {
  const page = await openReport(files, '--content', '--session', oldest);
  await page.getByLabel('Search').fill('argument');
  expect((await steps(page))[0]).toBe('Prompt PROMPT');
  expect(await page.locator('.facts').innerText()).toMatch(
    /ARGUMENT.*RESULT.*\[cut after 4,000 characters\]/s,
  );
});

test('a call whose turn is before --since is still found, and the counts of sessions agree', async () => {
  const page = await openReport(files, '--since', new Date(askedAt + 1000).toISOString());
  await page.getByLabel('Visibility').selectOption('missing');
  expect(await steps(page)).toEqual(['write Tool Write encrypted']);
  expect(await status(page)).toContain('of 60 sessions');
  const scope = await page.locator('h1 + p').innerText();
  expect(scope).toContain('60 sessions');
  for (const label of await page.locator('.axis-x span').allTextContents())
    expect(scope).toContain(label.slice(0, 10));
});

test('every change of coverage is listed', async () => {
  const versions = [1, 2, 3, 4, 5, 6].map((step) =>
    new Transcript({ version: `2.1.${step}` }).answers(10, { summary: step % 2 ? 'Hm.' : '' }),
  );
  const page = await openReport(Object.fromEntries(versions.map((each) => [`${each.id}.jsonl`, each.text])));
  expect(await page.getByText(/^Summaries (stop|start) at version/).count()).toBe(5);
});
