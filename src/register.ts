import './bundler-require.js';

export { register } from '@thinkspan/instrumentation/register';
