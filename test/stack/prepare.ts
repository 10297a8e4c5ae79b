import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { collectorBinary, jaegerBinary, prometheusBinary, ROOT } from '../../scripts/stack/binaries.js';

// Go and npm need the real home for their caches, so this runs before the tests are isolated.
export default function prepare() {
  jaegerBinary();
  collectorBinary();
  prometheusBinary();
  prometheusBinary('promtool');
  const cwd = join(ROOT, 'test/peers');
  if (!existsSync(join(cwd, 'node_modules')))
    execFileSync('npm', ['ci', '--no-audit', '--no-fund'], { cwd, stdio: 'inherit' });
}
