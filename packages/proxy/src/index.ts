export { hostnameOf } from './admission.js';
export { atListener, readBaseUrls, type BaseUrl } from './base-urls.js';
export { Recording, type CallCounts } from './recording.js';
export { startProxy, type ProxyOptions } from './server.js';
export { publicPath } from './unrecorded.js';
