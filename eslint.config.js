import js from '@eslint/js';
import { defineConfig } from 'eslint/config';
import tseslint from 'typescript-eslint';

/** What each package may import, besides helpers. Imports point toward core, and the two sources do not know each other. */
const MAY_IMPORT = {
  helpers: [],
  core: [],
  dialects: ['core'],
  effects: ['core'],
  exporter: ['core'],
  instrumentation: ['core', 'effects', 'dialects', 'exporter'],
  proxy: ['core', 'dialects', 'exporter', 'instrumentation'],
  agents: ['core', 'effects', 'dialects'],
  records: ['core', 'exporter', 'agents'],
  hook: ['core', 'effects', 'exporter', 'agents', 'records'],
  audit: ['core', 'effects', 'dialects', 'exporter', 'agents', 'records'],
  doctor: ['core', 'exporter', 'agents', 'records', 'hook', 'audit'],
  evidence: ['core', 'exporter', 'agents', 'records', 'audit'],
  stack: ['core', 'agents', 'audit'],
  cli: ['core', 'exporter', 'agents', 'records', 'hook', 'audit', 'doctor', 'evidence', 'stack', 'proxy'],
};

const layers = Object.entries(MAY_IMPORT).map(([name, allowed]) => ({
  files: [`packages/${name}/src/**`],
  rules: {
    'no-restricted-imports': [
      'error',
      {
        patterns: [
          {
            regex: `^@thinkspan/(?!(${['helpers', ...allowed].join('|')})(/|$))|^\\.\\./.*/src/|^thinkspan`,
            message: 'Imports point toward core.',
          },
          ...(['core', 'dialects', 'effects'].includes(name)
            ? [
                {
                  regex:
                    '^(?!\\.|node:(crypto|string_decoder)$|unbash$|(jsonc|eventsource)-parser$|@smithy/eventstream-codec$|@thinkspan/\\w+(/require)?$)',
                  message: 'This package is pure: no I/O, no SDK.',
                },
              ]
            : []),
        ],
      },
    ],
  },
}));

export default defineConfig(
  { ignores: ['dist', '.cache'] },
  js.configs.recommended,
  {
    files: ['**/*.ts'],
    extends: [tseslint.configs.strictTypeChecked, tseslint.configs.stylisticTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    rules: { '@typescript-eslint/no-unused-vars': ['error', { ignoreRestSiblings: true }] },
  },
  {
    // Tests carry no annotations, so the rules that need types do not apply to them.
    files: ['**/test/**/*.ts'],
    extends: [tseslint.configs.disableTypeChecked],
  },
  layers,
);
