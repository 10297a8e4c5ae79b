import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import manifest from '../../package.json';
import { collectorBinary, jaegerBinary, prometheusBinary, ROOT } from '../../scripts/stack/binaries.js';

// Go and npm need the real home for their caches, so this runs before the tests are isolated.
export default function prepare(project) {
  jaegerBinary();
  collectorBinary();
  prometheusBinary();
  prometheusBinary('promtool');
  const cwd = join(ROOT, 'test/peers');
  if (!existsSync(join(cwd, 'node_modules')))
    execFileSync('npm', ['ci', '--no-audit', '--no-fund'], { cwd, stdio: 'inherit' });
  // Some versions of npm rebuild dist/ to pack it, which must not happen under running tests.
  const cache = join(ROOT, '.cache');
  execFileSync('npm', ['pack', '--ignore-scripts', '--pack-destination', cache], {
    cwd: ROOT,
    stdio: 'pipe',
  });
  project.provide('tarball', join(cache, `thinkspan-${manifest.version}.tgz`));
}
