// The plugin is not installed from a shell, and an agent can hide `OTEL_*` from it, so it has variables of its own.

import { existsSync, mkdirSync, rmSync, utimesSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { recordedBy, type Environment } from '@thinkspan/core';
import { readDestination, thinkspanHome } from '@thinkspan/exporter';
import { messageOf } from '@thinkspan/helpers';
import { PRIVATE_FILE, PRIVATE_FOLDER } from '@thinkspan/helpers/files';
import { hookFile, hookSettingsPath } from './hook-home.js';
import { mergeVariables, writePrivateJson } from './stored-variables.js';

const STARTUP_MS = 5000;

/** Says why the plugin's last run exported nothing, for `doctor`. */
export const pluginProblemPath = (home: string) => hookFile(home, 'plugin-problem.txt');

/** Its time tells `doctor` since when sessions should have been exported. */
export const pluginFirstRunPath = (home: string) => hookFile(home, 'plugin-first-run.txt');

/** The variables in OpenTelemetry's terms. It throws if they name no usable destination. */
export function pluginSettings(env: Environment): Environment {
  if (!env.THINKSPAN_ENDPOINT?.trim()) throw new Error('THINKSPAN_ENDPOINT is not set.');
  const settings = {
    OTEL_EXPORTER_OTLP_ENDPOINT: env.THINKSPAN_ENDPOINT,
    OTEL_EXPORTER_OTLP_HEADERS: env.THINKSPAN_HEADERS ?? '',
    OTEL_RESOURCE_ATTRIBUTES: env.THINKSPAN_RESOURCE_ATTRIBUTES ?? '',
    OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT: recordedBy(env).includes('content') ? 'true' : '',
  };
  readDestination(settings);
  return settings;
}

/** The variables of its last run, for `flush`. */
export const pluginVariablesPath = (home: string) => hookSettingsPath(home, 'plugin');

/** The environment for a worker that the plugin started, if there is somewhere to export to. */
export function startPlugin(env: Environment): Environment | undefined {
  const [path, firstRun] = [pluginProblemPath(thinkspanHome(env)), pluginFirstRunPath(thinkspanHome(env))];
  mkdirSync(dirname(path), PRIVATE_FOLDER);
  if (!existsSync(firstRun)) {
    writeFileSync(firstRun, '', PRIVATE_FILE);
    // The first prompt can be stamped before this process has started.
    const startedAt = new Date(Date.now() - STARTUP_MS);
    utimesSync(firstRun, startedAt, startedAt);
  }
  try {
    const { variables } = mergeVariables(undefined, { ...env, ...pluginSettings(env) }, undefined);
    writePrivateJson(pluginVariablesPath(thinkspanHome(env)), variables);
    rmSync(path, { force: true });
    return { ...env, ...variables };
  } catch (error) {
    writeFileSync(path, messageOf(error), PRIVATE_FILE);
    return undefined;
  }
}
