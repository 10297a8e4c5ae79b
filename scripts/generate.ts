// `npm run generate`: the repository's stack is the one that `thinkspan stack` writes by default.

import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { DEFAULT_SETTINGS, stackFiles } from '@thinkspan/stack';
import { RUNBOOK_PAGE, runbookPage } from './runbook-page.js';
import { ROOT } from './stack/binaries.js';

const files = { ...stackFiles(DEFAULT_SETTINGS, ROOT), [RUNBOOK_PAGE]: runbookPage() };
for (const [path, text] of Object.entries(files)) writeFileSync(join(ROOT, path), text);
