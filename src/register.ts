import { takeBackRequire } from './bundler-require.js';
import { register } from '@thinkspan/instrumentation/register';

try {
  register();
} finally {
  takeBackRequire();
}
