export { hostnameOf } from './admission.js';
export { Recording } from './recording.js';
export { startProxy, type ProxyOptions } from './server.js';
export { publicPath } from './unrecorded.js';
