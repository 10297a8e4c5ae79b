import { expect, test } from 'vitest';
import { refusalOf } from '../src/admission.js';

test.each([
  [[], { host: 'thinkspan:4319' }, undefined],
  [[], { host: 'page.invalid', origin: 'http://page.invalid' }, 403],
  [['thinkspan'], { host: 'thinkspan:4319' }, undefined],
  [['thinkspan'], { host: '192.0.2.7:4319' }, undefined],
  [['thinkspan'], { host: '[2001:db8::7]' }, undefined],
  [['thinkspan'], { host: 'page.invalid' }, 403],
  [['thinkspan'], { host: 'thinkspan', origin: 'http://192.0.2.7' }, 403],
])(
  'on every interface, with the names %j, the headers %j are refused with %s',
  (allowed, headers, status) => {
    const admission = { allowed, listensOn: '0.0.0.0', isOnLoopback: false };
    expect(refusalOf({ url: '/v1/messages', headers }, admission)?.status).toBe(status);
  },
);
