// The proxy's library with nothing added.

import { Agent, createServer } from 'node:http';
import { createProxyServer } from 'httpxy';
import { listen } from '../../../examples/scripted-api.js';

const proxy = createProxyServer({
  target: process.argv[2],
  changeOrigin: true,
  agent: new Agent({ keepAlive: true }),
});
const { url } = await listen(createServer((request, response) => void proxy.web(request, response)));
console.error(`Listening on ${url} `);
