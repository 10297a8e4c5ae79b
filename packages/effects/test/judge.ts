import { readSettings } from '@thinkspan/core';
import { judgeCall } from '../src/index.js';

export const judge = (name, input = {}, env = {}) => judgeCall({ name, input }, readSettings(env));
export const judgeCommand = (command, env) => judge('bash', { command }, env);
export const linesOf = (text) => text.trim().split(/\n\s*/);
