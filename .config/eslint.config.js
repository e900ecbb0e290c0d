import js from '@eslint/js';
import { defineConfig, globalIgnores } from 'eslint/config';
import typescript from 'typescript-eslint';

/** Which other folders of `bot/` each one may import. */
const LAYERS = {
  core: [],
  aws: ['core'],
  resources: ['core', 'aws'],
  blockers: ['core', 'aws', 'resources'],
  engine: ['core', 'aws', 'resources', 'blockers'],
  incident: ['core', 'aws', 'engine'],
  slack: ['core'],
  store: ['core'],
  handlers: ['core', 'aws', 'engine', 'incident', 'slack', 'store', 'cli'],
  cli: ['core', 'aws', 'blockers', 'engine', 'incident', 'slack', 'store', 'handlers'],
};

/** These parts of `bot/incident` are as pure as `bot/core`. Slack and the store may import them. */
const PURE_INCIDENT = ['ports', 'state'];

const barImports = (files, patterns) => ({ files, rules: { 'no-restricted-imports': ['error', { patterns }] } });

const layerRules = Object.entries(LAYERS).map(([layer, allowed]) => {
  const barred = [...Object.keys(LAYERS), 'infra', 'test'].filter((name) => ![layer, ...allowed].includes(name));
  const except = layer === 'slack' || layer === 'store' ? `(?!incident/(${PURE_INCIDENT.join('|')})/)` : '';
  const regex = `^(\\.\\./)+${except}(${barred.join('|')})/`;
  return barImports([`bot/${layer}/**`], [{ regex, message: `bot/${layer} may not import that folder.` }]);
});

const PURE = ['bot/core/**', ...PURE_INCIDENT.map((folder) => `bot/incident/${folder}/**`)];

const purityRules = [
  barImports(
    ['bot/core/**'],
    [
      {
        regex: '^[^.]|^(\\.\\./)+(?!rules/)[^./]+/',
        message: 'bot/core is pure: it imports no package and no other folder.',
      },
    ],
  ),
  barImports(PURE.slice(1), [
    {
      regex: `^(?!\\./|\\.\\./(${PURE_INCIDENT.join('|')})/|\\.\\./\\.\\./core/)`,
      message: 'This folder is pure: it imports only bot/core and the other pure folder.',
    },
  ]),
];

export default defineConfig(
  globalIgnores(['dist', 'cdk.out', 'coverage', '.cache']),
  js.configs.recommended,
  typescript.configs.recommended,
  { rules: { '@typescript-eslint/no-unused-vars': ['error', { ignoreRestSiblings: true, argsIgnorePattern: '^_' }] } },
  {
    files: ['bot/**/*.ts', 'infra/**/*.ts'],
    extends: [typescript.configs.recommendedTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    rules: { '@typescript-eslint/no-non-null-assertion': 'error' },
  },
  layerRules,
  purityRules,
  {
    files: PURE,
    rules: {
      'no-restricted-properties': ['error', { object: 'Date', property: 'now', message: 'Pure code has no clock.' }],
    },
  },
);
